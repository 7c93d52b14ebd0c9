test('support-json',
  executable('test-support-json', 'test_json.c', dependencies: unit_test_dependencies),
  suite: 'unit')
test('support-sort',
  executable('test-support-sort', 'test_sort.c', dependencies: unit_test_dependencies),
  suite: 'unit')
test('support-cursor',
  executable('test-support-cursor', 'test_cursor.c', dependencies: unit_test_dependencies),
  suite: 'unit')
test('support-threads',
  executable('test-support-threads', 'test_threads.c', dependencies: unit_test_dependencies),
  suite: ['unit', 'threads'])

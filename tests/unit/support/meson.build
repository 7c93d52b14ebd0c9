test('support-json',
  executable('test-support-json', 'test_json.c', dependencies: unit_test_dependencies),
  suite: 'unit')
test('support-sort',
  executable('test-support-sort', 'test_sort.c', dependencies: unit_test_dependencies),
  suite: 'unit')

dedup_tests = {
  'cases': ['notation.c'],
  'properties': ['programs.c', 'reference.c'],
  'sizes': ['programs.c'],
}
foreach name, helpers : dedup_tests
  test('dedup-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), helpers,
      dependencies: unit_test_dependencies),
    suite: 'unit', timeout: 120)
endforeach

object_samples = static_library('object-samples', 'sample.c', dependencies: unit_test_dependencies)
foreach name : ['object', 'relocate', 'write']
  test('object-' + name,
    executable('test-object-' + name, 'test_' + name + '.c',
      link_with: object_samples,
      dependencies: unit_test_dependencies),
    suite: name == 'relocate' ? ['unit', 'threads'] : 'unit')
endforeach

# libbpf judges what is written.
foreach topic : ['read', 'rules'] + (libbpf.found() ? ['write'] : [])
  test('btf-' + topic,
    executable('test-btf-' + topic, 'test_' + topic + '.c', dependencies: unit_test_dependencies),
    suite: 'unit')
endforeach

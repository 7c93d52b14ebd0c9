foreach topic : ['read', 'write']
  test('ctf-' + topic,
    executable('test-ctf-' + topic, 'test_' + topic + '.c', dependencies: unit_test_dependencies),
    suite: 'unit')
endforeach

test('graph',
  executable('test-graph', 'test_graph.c', dependencies: unit_test_dependencies),
  suite: 'unit')

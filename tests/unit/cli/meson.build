test('cli-command',
  executable('test-cli-command', 'test_command.c', dependencies: [unit_test_dependencies, cli]),
  suite: 'unit')

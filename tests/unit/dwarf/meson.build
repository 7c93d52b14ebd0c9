test('dwarf-memo',
  executable('test-dwarf-memo', 'test_memo.c', dependencies: unit_test_dependencies),
  suite: 'unit')

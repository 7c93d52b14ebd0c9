# A folder here tests the source folder of the same name.
unit_test_dependencies = [core, cmocka]
subdir('support')
subdir('graph')
subdir('object')
subdir('dwarf')
subdir('dedup')
subdir('ctf')
subdir('btf')
subdir('cli')

# The targets call the commands, whose objects come with a main(); libFuzzer's is linked first.
foreach name : ['elf', 'dwarf', 'ctf', 'btf']
  executable('fuzz-' + name, name + '.c', 'container.c', 'fuzz.c',
    objects: dwarf2ctf.extract_all_objects(recursive: false),
    dependencies: cli,
    link_args: ['-fsanitize=fuzzer', '-Wl,--allow-multiple-definition'])
endforeach

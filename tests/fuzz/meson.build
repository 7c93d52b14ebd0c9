foreach name : ['elf', 'dwarf', 'ctf', 'btf']
  executable('fuzz-' + name, name + '.c', 'container.c', 'fuzz.c',
    objects: dwarf2ctf.extract_objects(command_sources),
    dependencies: cli,
    link_args: '-fsanitize=fuzzer')
endforeach

foreach name : ['elf', 'dwarf', 'ctf', 'btf', 'gnu-ctf']
  executable('fuzz-' + name, name.underscorify() + '.c', 'container.c', 'fuzz.c',
    objects: dwarf2ctf.extract_objects(command_sources),
    dependencies: cli,
    link_args: '-fsanitize=fuzzer')
endforeach

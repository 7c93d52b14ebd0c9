cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
  # dwarf2ctf as it is where only POSIX is at hand: this os.c is linked in place of the library's.
  executable('dwarf2ctf-posix', '../support/os.c',
    objects: dwarf2ctf.extract_all_objects(recursive: false),
    c_args: '-U__linux__',
    dependencies: cli)
endif
if get_option('fuzzers')
  subdir('fuzz')
endif

core_sources += files(
  'ctf_dump.c',
  'ctf_names.c',
  'ctf_statistics.c',
)

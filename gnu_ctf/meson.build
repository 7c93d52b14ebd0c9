core_sources += files(
  'archive.c',
  'encode.c',
  'format.c',
  'lower.c',
  'read.c',
  'view.c',
)

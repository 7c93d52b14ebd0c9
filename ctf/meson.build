core_sources += files(
  'encode.c',
  'format.c',
  'read.c',
  'view.c',
)

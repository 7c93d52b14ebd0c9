core_sources += files(
  'encode.c',
  'format.c',
  'kinds.c',
  'lower.c',
  'raise.c',
  'read.c',
  'view.c',
)

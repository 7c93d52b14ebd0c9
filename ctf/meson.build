core_sources += files(
  'encode.c',
  'format.c',
  'kinds.c',
  'lower.c',
  'raise.c',
  'read.c',
  'version.c',
  'view.c',
)

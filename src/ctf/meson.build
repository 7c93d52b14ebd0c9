core_sources += files(
  'check.c',
  'encode.c',
  'lower.c',
  'raise.c',
  'read.c',
  'terms.c',
  'view.c',
)

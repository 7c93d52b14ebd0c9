core_sources += files(
  'check.c',
  'encode.c',
  'kinds.c',
  'lower.c',
  'raise.c',
  'read.c',
  'records.c',
  'version.c',
  'view.c',
)

core_sources += files(
  'check.c',
  'encode.c',
  'lower.c',
  'raise.c',
  'read.c',
  'records.c',
  'terms.c',
  'version.c',
  'view.c',
)

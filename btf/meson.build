core_sources += files(
  'distill.c',
  'embedded.c',
  'encode.c',
  'format.c',
  'identifiers.c',
  'join.c',
  'lower.c',
  'raise.c',
  'read.c',
  'rules.c',
  'string_map.c',
  'view.c',
)

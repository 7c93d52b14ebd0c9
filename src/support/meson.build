core_sources += files(
  'arena.c',
  'array.c',
  'buffer.c',
  'error.c',
  'json.c',
  'map.c',
  'table.c',
  'threads.c',
)

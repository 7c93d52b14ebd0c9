core_sources += files(
  'arena.c',
  'array.c',
  'buffer.c',
  'distance.c',
  'error.c',
  'json.c',
  'map.c',
  'options.c',
  'os.c',
  'sort.c',
  'table.c',
  'threads.c',
)

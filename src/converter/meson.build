core_sources += files(
  'analysis.c',
  'batch.c',
  'converter.c',
  'emit.c',
  'image.c',
  'load.c',
  'result.c',
  'stored.c',
  'walk.c',
)

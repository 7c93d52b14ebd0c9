core_sources += files(
  'analysis.c',
  'batch.c',
  'converter.c',
  'ctfconvert.c',
  'emit.c',
  'file.c',
  'image.c',
  'indexer.c',
  'load.c',
  'load_symbols.c',
  'merge.c',
  'offers.c',
  'options.c',
  'result.c',
  'sources.c',
  'stored.c',
  'walk.c',
)

library_sources = files(
  'library.c',
  'library_options.c',
  'library_types.c',
)

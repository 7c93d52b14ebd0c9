core_sources += files(
  'analysis.c',
  'batch.c',
  'converter.c',
  'ctftools/c_files.c',
  'ctftools/ctfconvert.c',
  'ctftools/link_symbols.c',
  'ctftools/merge.c',
  'emit.c',
  'file.c',
  'image.c',
  'indexer.c',
  'load.c',
  'load_symbols.c',
  'options.c',
  'result.c',
  'stored.c',
)

library_sources = files(
  'api/library.c',
  'api/library_options.c',
  'api/library_types.c',
)

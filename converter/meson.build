core_sources += files(
  'batch.c',
  'converter.c',
  'ctftools/c_files.c',
  'ctftools/counterparts.c',
  'ctftools/ctfconvert.c',
  'ctftools/link_symbols.c',
  'ctftools/merge.c',
  'emit.c',
  'file.c',
  'keep.c',
  'load/by_symbol.c',
  'load/dwarf.c',
  'load/formats.c',
  'load/source.c',
  'load/sources.c',
  'load/stored.c',
  'load/types.c',
  'merge.c',
  'options.c',
  'result.c',
)

library_sources = files('api/library.c')

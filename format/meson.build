core_sources += files(
  'container.c',
  'symbol_types.c',
)

core_sources += files(
  'check.c',
  'declare.c',
  'definitions.c',
  'graph.c',
  'losses.c',
  'names.c',
  'shapes.c',
)

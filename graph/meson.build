core_sources += files(
  'chains.c',
  'check.c',
  'declare.c',
  'definitions.c',
  'graph.c',
  'id_map.c',
  'integers.c',
  'losses.c',
  'misfits.c',
  'names.c',
  'shapes.c',
  'sites.c',
)

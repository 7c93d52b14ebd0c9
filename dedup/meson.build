core_sources += files(
  'clashes.c',
  'classes.c',
  'clusters.c',
  'dedup.c',
  'instances.c',
  'merge.c',
  'minimise.c',
  'namesakes.c',
  'partition.c',
  'rows.c',
  'shape_units.c',
  'subtract.c',
)

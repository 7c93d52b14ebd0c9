core_sources += files(
  'bounds.c',
  'functions.c',
  'index.c',
  'kfuncs.c',
  'match.c',
  'records.c',
  'slots.c',
  'stem.c',
  'trust.c',
  'variables.c',
)

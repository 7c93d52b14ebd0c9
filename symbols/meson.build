core_sources += files(
  'bounds.c',
  'functions.c',
  'index.c',
  'kfuncs.c',
  'look_up.c',
  'match.c',
  'records.c',
  'slots.c',
  'stem.c',
  'trust.c',
  'variables.c',
)

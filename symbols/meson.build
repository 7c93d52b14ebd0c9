core_sources += files(
  'abi_check.c',
  'avr.c',
  'index.c',
  'kfuncs.c',
  'ledger.c',
  'match.c',
  'records.c',
  'sites.c',
  'slots.c',
)

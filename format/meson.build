core_sources += files(
  'container.c',
  'ctf_family/body.c',
  'ctf_family/kinds.c',
  'ctf_family/lower.c',
  'ctf_family/raise.c',
  'symbol_types.c',
)

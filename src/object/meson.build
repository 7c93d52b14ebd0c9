core_sources += files(
  'compression.c',
  'contents.c',
  'facts.c',
  'machines.c',
  'object.c',
  'relocate.c',
  'relocations.c',
  'sections.c',
  'symtab.c',
)

core_sources += files(
  'distill.c',
  'encode.c',
  'identifiers.c',
  'lower.c',
  'lower_members.c',
  'lower_plan.c',
  'lower_scalars.c',
  'raise.c',
  'read.c',
  'rules.c',
  'rules_strict.c',
  'view.c',
)

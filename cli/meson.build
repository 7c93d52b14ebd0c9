# What dwarf2ctf and the front ends share.
cli_library = static_library('d2c-cli',
  'cli.c',
  'command.c',
  'conversion.c',
  'ctf_tools.c',
  'heap.c',
  'jobserver.c',
  'progress.c',
  'report.c',
  'source_options.c',
  'summary.c',
  dependencies: core)
cli = declare_dependency(link_with: cli_library, dependencies: core)

command_sources = files(
  'commands/convert.c',
  'commands/diff.c',
  'commands/dump.c',
  'commands/fdpic.c',
  'commands/labels.c',
  'commands/merge.c',
  'commands/show.c',
  'commands/symmeta.c',
  'commands/verify.c',
)
dwarf2ctf = executable('dwarf2ctf', 'commands/main.c', command_sources,
  dependencies: cli,
  install: true)

foreach tool : ['ctfconvert', 'ctfdiff', 'ctfdump', 'ctfmerge', 'pahole']
  executable('dwarf2ctf-' + tool, 'frontends' / tool + '.c', dependencies: cli, install: true)
endforeach

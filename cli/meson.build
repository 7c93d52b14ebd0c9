# What dwarf2ctf and the front ends share.
cli_library = static_library('d2c-cli',
  'cli.c',
  'conversion.c',
  'convert_arguments.c',
  'ctf_tools.c',
  'heap.c',
  'jobserver.c',
  'options.c',
  'progress.c',
  'summary.c',
  dependencies: core)
cli = declare_dependency(link_with: cli_library, dependencies: core)

dwarf2ctf = executable('dwarf2ctf',
  'commands/convert.c',
  'commands/diff.c',
  'commands/dump.c',
  'commands/fdpic.c',
  'commands/labels.c',
  'commands/main.c',
  'report.c',
  'commands/show.c',
  'source_options.c',
  'subcommand.c',
  'commands/symmeta.c',
  'commands/verify.c',
  dependencies: cli,
  install: true)

foreach tool : ['ctfconvert', 'ctfmerge', 'ctfdump']
  executable('dwarf2ctf-' + tool, 'frontends' / tool + '.c', dependencies: cli, install: true)
endforeach

executable('dwarf2ctf-pahole',
  'frontends/pahole.c',
  dependencies: cli,
  install: true)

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
  'summary_json.c',
  'summary_messages.c',
  'summary_text.c',
  dependencies: core)
cli = declare_dependency(link_with: cli_library, dependencies: core)

dwarf2ctf = executable('dwarf2ctf',
  'commands/convert.c',
  'commands/diff.c',
  'commands/dump.c',
  'commands/fdpic.c',
  'fdpic_resolve.c',
  'fdpic_show.c',
  'commands/labels.c',
  'labels_read.c',
  'commands/main.c',
  'report.c',
  'commands/show.c',
  'source_options.c',
  'subcommand.c',
  'commands/symmeta.c',
  'symmeta_link.c',
  'symmeta_report.c',
  'commands/verify.c',
  dependencies: cli,
  install: true)

foreach tool : ['ctfconvert', 'ctfmerge', 'ctfdump']
  executable('dwarf2ctf-' + tool, 'frontends' / tool + '.c', dependencies: cli, install: true)
endforeach

executable('dwarf2ctf-pahole',
  'frontends/pahole.c',
  'pahole_flags.c',
  dependencies: cli,
  install: true)

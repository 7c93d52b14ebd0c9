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
  'convert.c',
  'diff.c',
  'dump.c',
  'fdpic.c',
  'fdpic_resolve.c',
  'fdpic_show.c',
  'labels.c',
  'labels_read.c',
  'main.c',
  'report.c',
  'show.c',
  'source_options.c',
  'subcommand.c',
  'symmeta.c',
  'symmeta_link.c',
  'symmeta_report.c',
  'verify.c',
  dependencies: cli,
  install: true)

foreach tool : ['ctfconvert', 'ctfmerge', 'ctfdump']
  executable('dwarf2ctf-' + tool, tool + '.c', dependencies: cli, install: true)
endforeach

executable('dwarf2ctf-pahole',
  'pahole.c',
  'pahole_flags.c',
  dependencies: cli,
  install: true)

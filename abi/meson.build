core_sources += files(
  'fdpic/check.c',
  'fdpic/code.c',
  'fdpic/load_map.c',
  'fdpic/memory.c',
  'fdpic/module.c',
  'fdpic/process.c',
  'fdpic/resolve.c',
  'fdpic/symbols.c',
  'findings.c',
  'image.c',
  'labels/layout.c',
  'labels/provider.c',
  'symmeta/command/scratch.c',
  'symmeta/command/words.c',
  'symmeta/driver.c',
  'symmeta/edit.c',
  'symmeta/link/copy.c',
  'symmeta/link/copy_table.c',
  'symmeta/link/inputs.c',
  'symmeta/link/link.c',
  'symmeta/link/noinit.c',
  'symmeta/link/output.c',
  'symmeta/link/placement.c',
  'symmeta/link/printf_calls.c',
  'symmeta/link/script.c',
  'symmeta/rules.c',
  'symmeta/specifiers.c',
  'symmeta/table.c',
)

if host_machine.system() == 'linux'
  core_sources += files('labels/locate.c', 'labels/read.c')
else
  core_sources += files('labels/not_linux.c')
endif

install_headers('../include/dwarf2ctf/sym_meta_info.h', subdir: 'dwarf2ctf')

# The ABI needs TLS descriptors, and exists for two processors.
tls_dialect = {'x86_64': '-mtls-dialect=gnu2', 'aarch64': '-mtls-dialect=desc'}.get(
  host_machine.cpu_family(), '')
if tls_dialect != '' and cc.has_argument(tls_dialect)
  # No version in the name, which the ABI fixes. No sanitizer, since any program may load it.
  # Never unloaded, since threads that exit call into it.
  customlabels = both_libraries('customlabels', 'labels/customlabels.c',
    include_directories: '../include',
    c_args: ['-ftls-model=global-dynamic', tls_dialect],
    link_args: '-Wl,-z,nodelete',
    dependencies: dependency('threads'),
    override_options: ['b_sanitize=none'],
    install: get_option('install_customlabels'))
  if get_option('install_customlabels')
    install_headers('../include/customlabels.h')
    import('pkgconfig').generate(customlabels,
      description: 'Labels on threads, for profilers',
      libraries_private: [
        '-Wl,--export-dynamic-symbol=custom_labels_abi_version',
        '-Wl,--export-dynamic-symbol=custom_labels_thread_local_data',
      ])
  endif
endif

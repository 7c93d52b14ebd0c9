# rpm looks in lib, whatever the directory of libraries is.
rpm_dir = get_option('prefix') / 'lib' / 'rpm'
debhelper_commands = ['dh_dwarf2ctf', 'dh_dwarf2ctf_save']

install_data('dwarf2ctf-buildroot', install_dir: get_option('bindir'))

pod2man = find_program('pod2man', required: false)
foreach command : debhelper_commands
  install_data('debhelper' / command, install_dir: get_option('bindir'))
  if pod2man.found()
    custom_target(input: 'debhelper' / command,
      output: command + '.1',
      command: [pod2man, '--center=Debhelper', '--release=dwarf2ctf', '@INPUT@', '@OUTPUT@'],
      install: true,
      install_dir: get_option('mandir') / 'man1')
  endif
endforeach
install_data('debhelper/dwarf2ctf.pm',
  install_dir: get_option('datadir') / 'perl5/Debian/Debhelper/Sequence')

install_data('rpm/brp-dwarf2ctf', install_dir: rpm_dir)
configure_file(input: 'rpm/macros.dwarf2ctf.in',
  output: 'macros.dwarf2ctf',
  configuration: {'rpmdir': rpm_dir},
  install_dir: rpm_dir / 'macros.d')

subdir('completion')

# bash-completion loads the file that is named after the command.
completion_dir = get_option('datadir') / 'bash-completion' / 'completions'
install_data('dwarf2ctf.bash', rename: 'dwarf2ctf', install_dir: completion_dir)
foreach front_end : ['pahole', 'ctfconvert', 'ctfmerge', 'ctfdump', 'ctfdiff']
  install_symlink('dwarf2ctf-' + front_end, pointing_to: 'dwarf2ctf', install_dir: completion_dir)
endforeach

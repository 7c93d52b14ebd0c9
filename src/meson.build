source_root = include_directories('.')

# Each folder adds its files to core_sources.
core_sources = []
subdir('support')
subdir('graph')
subdir('object')
subdir('dwarf')
subdir('symbols')
subdir('dedup')
subdir('ctf')
subdir('btf')
subdir('converter')
subdir('inspect')
subdir('abi')

core_library = static_library('d2c-core', core_sources,
  include_directories: source_root,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core = declare_dependency(
  link_with: core_library,
  include_directories: source_root,
  dependencies: libraries)

subdir('cli')

# Unlike the rest, these files keep their symbols visible; the version script picks among them.
public_root = include_directories('../include')
version_script = meson.current_source_dir() / 'converter' / 'library.map'
libdwarf2ctf = both_libraries('dwarf2ctf', library_sources,
  include_directories: public_root,
  dependencies: core,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: '0.1.0',
  install: true)
install_headers('../include/dwarf2ctf/dwarf2ctf.h', subdir: 'dwarf2ctf')
import('pkgconfig').generate(libdwarf2ctf,
  name: 'libdwarf2ctf',
  description: 'Converts DWARF to CTF and BTF, and reads the types of all three')

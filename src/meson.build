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

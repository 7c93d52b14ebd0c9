project('dwarf2ctf', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DD2C_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla'),
  language: 'c')
if get_option('constant_hash')
  add_project_arguments('-DD2C_CONSTANT_HASH', language: 'c')
endif
if get_option('fuzzers')
  add_project_arguments('-DD2C_FUZZING', language: 'c')
endif

libraries = [
  dependency('threads'),
  dependency('libelf'),
  dependency('libdeflate'),
  dependency('libmd'),
  dependency('libzstd'),
  dependency('zlib'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
]

# Each of these serves one feature, which says so in a build without it.
libbpf = dependency('libbpf', required: get_option('libbpf'))
liblz4 = dependency('liblz4', required: get_option('liblz4'))
liblzma = dependency('liblzma', required: get_option('liblzma'))
libdwarf = dependency(get_option('libdwarf').allowed() ? 'libdwarf' : '', required: false)
if not libdwarf.found()
  # Debian's libdwarf 20210528 has no pkg-config file.
  libdwarf = cc.find_library('dwarf', required: get_option('libdwarf'))
endif
# Without this one, zlib inflates sections, at half the speed.
libisal = dependency('libisal', required: get_option('libisal'))
foreach name, library : {'LIBBPF': libbpf, 'LIBDWARF': libdwarf, 'LIBISAL': libisal,
                         'LIBLZ4': liblz4, 'LIBLZMA': liblzma}
  libraries += library
  add_project_arguments('-DD2C_HAVE_@0@=@1@'.format(name, library.found().to_int()), language: 'c')
endforeach
has_new_split = libbpf.found() and cc.has_function('btf__new_split', dependencies: libbpf)
add_project_arguments('-DD2C_HAVE_BTF_NEW_SPLIT=@0@'.format(has_new_split.to_int()), language: 'c')

source_root = include_directories('.')

# Each folder adds its files to core_sources.
core_sources = []
subdir('support')
subdir('graph')
subdir('object')
subdir('dwarf')
subdir('symbols')
subdir('dedup')
subdir('format')
subdir('ctf')
subdir('btf')
subdir('gnu_ctf')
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
# Scripts written for earlier releases find the programs in src/cli.
meson.add_postconf_script('sh', '-c',
  'cd "$MESON_BUILD_ROOT" && rm -rf src/cli && mkdir -p src && ln -s ../cli src/cli')

# Unlike the rest, these files keep their symbols visible; the version script picks among them.
public_root = include_directories('include')
version_script = meson.current_source_dir() / 'converter/api/library.map'
libdwarf2ctf = both_libraries('dwarf2ctf', library_sources,
  include_directories: public_root,
  dependencies: core,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: '0.1.0',
  install: true)
install_headers('include/dwarf2ctf/dwarf2ctf.h', subdir: 'dwarf2ctf')
import('pkgconfig').generate(libdwarf2ctf,
  name: 'libdwarf2ctf',
  description: 'Converts DWARF to CTF and BTF, and reads the types of all three')

subdir('docs/man')
subdir('packaging')
subdir('tests')

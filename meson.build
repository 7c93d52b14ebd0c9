project('dwarf2ctf', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'])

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

# Debian's libdwarf 20210528 has no pkg-config file.
libdwarf = dependency('libdwarf', required: false)
if not libdwarf.found()
  libdwarf = cc.find_library('dwarf')
endif

libraries = [
  dependency('threads'),
  dependency('libelf'),
  dependency('libbpf'),
  dependency('libdeflate'),
  dependency('libmd'),
  dependency('libzstd'),
  dependency('liblzma'),
  dependency('zlib'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  libdwarf,
]

subdir('src')
subdir('man')
subdir('completion')
subdir('packaging')
subdir('tests')

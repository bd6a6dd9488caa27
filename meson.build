project('descant', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu2x', 'buildtype=release', 'warning_level=2'],
)

app_id = 'io.github.descant.Descant'
cc = meson.get_compiler('c')
# clang builds only the fuzzers.
required_compiler_version = {'gcc': '>= 16', 'clang': '>= 22'}.get(cc.get_id(), '< 0')
if not cc.version().version_compare(required_compiler_version)
  error('Descant needs GCC 16 or later; found @0@ @1@. Set CC to choose the compiler.'.format(cc.get_id(), cc.version()))
endif
gnome = import('gnome')
i18n = import('i18n')

config = configuration_data()
config.set_quoted('DESCANT_APP_ID', app_id)
config.set_quoted('DESCANT_VERSION', meson.project_version())
config.set_quoted('DESCANT_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-DGETTEXT_PACKAGE="descant"',
  '-DG_LOG_DOMAIN="descant"',
  '-DG_LOG_USE_STRUCTURED',
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  cc.get_supported_arguments(
    '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wformat-security', '-Wvla',
    # These let loops vectorise, and unlike -ffast-math keep NaN and the order of sums.
    '-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd',
  ),
  language: 'c',
)

subdir('resources')
subdir('core')
subdir('ui')
subdir('app')
subdir('resources/desktop')
if get_option('tests')
  subdir('tests')
endif

project('placeviz', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')

add_project_arguments(
  '-D_DEFAULT_SOURCE',
  '-DG_LOG_DOMAIN="placeviz"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-fno-plt',
    '-Wconversion',
    '-Wdouble-promotion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
    # Callbacks and table rows have to take the parameters of their type.
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.72', include_type: 'system')
gio_unix_dep = dependency('gio-unix-2.0', include_type: 'system')
gmodule_dep = dependency('gmodule-no-export-2.0', include_type: 'system')
jansson_dep = dependency('jansson', version: '>= 2.11', include_type: 'system')
openblas_dep = dependency('openblas', include_type: 'system')
math_dep = cc.find_library('m', required: false)

has_gui = get_option('gui')
wants_pictures = has_gui ? true : get_option('pictures')
pangocairo_dep = dependency('pangocairo', version: '>= 1.44', include_type: 'system', required: wants_pictures)
gvc_dep = dependency('libgvc', include_type: 'system', required: wants_pictures)
cgraph_dep = dependency('libcgraph', include_type: 'system', required: wants_pictures)
has_pictures = pangocairo_dep.found() and gvc_dep.found()

# The programs and their helpers are installed into a folder of their own, laid out like the build folder, and
# find each other by relative paths. So does the link to each in bindir, and a prefix can be moved.
own_folder = get_option('prefix') / get_option('libdir') / 'placeviz'
docs_folder = get_option('prefix') / get_option('datadir') / 'doc/placeviz'
find_way = [find_program('realpath'), '--canonicalize-missing', '--no-symlinks', '--relative-to']
locales = run_command(find_way, own_folder, get_option('prefix') / get_option('localedir'), check: true)

config = configuration_data()
config.set_quoted('PV_DOCS_FOLDER', docs_folder)
config.set_quoted('PV_VERSION', meson.project_version())
config.set_quoted('PV_TEXT_DOMAIN', meson.project_name())
config.set_quoted('PV_LOCALES_FROM_OWN_FOLDER', locales.stdout().strip())
configure_file(output: 'config.h', configuration: config)
top_include = include_directories('.')

subdir('data')
subdir('core')
subdir('kernels')
if has_pictures
  subdir('ui/scene')
endif
if has_gui
  subdir('ui')
endif
subdir('app')
subdir('tests')

install_data('README.md', 'LICENSE', install_dir: docs_folder)
install_subdir('docs', install_dir: docs_folder)
install_data('data/catalogue/README.md', install_dir: docs_folder / 'data/catalogue')
install_data('data/onnx/README.md', install_dir: docs_folder / 'data/onnx')

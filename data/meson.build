table_helpers = files('../build-aux/c_tables.py')

catalogue_source = custom_target('catalogue',
  input: ['catalogue/ops.tsv', 'catalogue/kernels.tsv', 'catalogue/roles.tsv'],
  output: 'pv-catalogue-tables.c',
  command: [find_program('../build-aux/gen_catalogue.py'), '@INPUT@', '@OUTPUT@'],
  depend_files: table_helpers,
  env: {'PYTHONDONTWRITEBYTECODE': '1'},
)

onnx_tables_source = custom_target('onnx-tables',
  input: ['onnx/release.txt', 'onnx/ops.tsv', 'onnx/kernels.tsv'],
  output: 'pv-onnx-table-rows.c',
  command: [find_program('../build-aux/gen_onnx_tables.py'), '@INPUT@', '@OUTPUT@'],
  depend_files: table_helpers,
  env: {'PYTHONDONTWRITEBYTECODE': '1'},
)

completions_folder = get_option('datadir') / 'bash-completion/completions'
install_subdir('examples', install_dir: get_option('datadir') / 'placeviz')
install_data('placeviz.bash', rename: 'placeviz-cli', install_dir: completions_folder)
subdir('po')

if has_gui
  app_id = 'org.placeviz.Placeviz'
  share = get_option('datadir')
  install_symlink('placeviz', pointing_to: 'placeviz-cli', install_dir: completions_folder)
  install_data(app_id + '.desktop', install_dir: share / 'applications')
  install_data(app_id + '.metainfo.xml', install_dir: share / 'metainfo')
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: share / 'mime/packages')
  install_data(app_id + '.svg', install_dir: share / 'icons/hicolor/scalable/apps')
  install_data(app_id + '.gschema.xml', install_dir: share / 'glib-2.0/schemas')

  # The program has a copy of its own, since GLib looks for schemas under only a few prefixes.
  schemas = custom_target('schemas',
    input: app_id + '.gschema.xml',
    output: 'gschemas.compiled',
    command: ['glib-compile-schemas', '--strict', '--targetdir', '@OUTDIR@', meson.current_source_dir()],
    install: true,
    install_dir: own_folder / 'data',
  )
  meson.add_install_script('../build-aux/update-caches', get_option('prefix') / share)
endif

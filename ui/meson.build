subdir('scene')

ui_sources = files(
  'pv-application.c',
  'pv-canvas-keys.c',
  'pv-canvas-pointer.c',
  'pv-canvas.c',
  'pv-chooser.c',
  'pv-log-pane.c',
  'pv-prompt.c',
  'pv-rows.c',
  'pv-runner.c',
  'pv-session.c',
  'pv-stage.c',
  'pv-style.c',
  'pv-window-devices.c',
  'pv-window-files.c',
  'pv-window-menu.c',
  'pv-window-view.c',
  'pv-window.c',
)

ui_resources = gnome.compile_resources('pv-resources', 'placeviz.gresource.xml', source_dir: ['.', '../data'])

# Whole, because nothing refers to the resources by name.
ui_dep = declare_dependency(
  link_whole: static_library('ui', ui_sources, ui_resources,
    c_args: ['-Wno-overlength-strings'],
    dependencies: [scene_dep, gtk_dep],
  ),
  dependencies: [scene_dep, gtk_dep],
)

gtk_dep = dependency('gtk+-3.0', version: '>= 3.24', include_type: 'system')

ui_sources = []
subdir('canvas')
subdir('dialogs')
subdir('inspector')
subdir('panes')
subdir('state')
subdir('widgets')
subdir('window')

ui_resources = gnome.compile_resources('pv-resources', 'placeviz.gresource.xml',
  source_dir: ['dialogs', 'panes', 'widgets', 'window', '../data'],
)

# Whole, because nothing refers to the resources by name.
ui_dep = declare_dependency(
  link_whole: static_library('ui', ui_sources, ui_resources,
    c_args: ['-Wno-overlength-strings'],
    dependencies: [scene_dep, gtk_dep],
  ),
  dependencies: [scene_dep, gtk_dep],
)

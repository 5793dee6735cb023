ui_sources += files(
  'pv-chooser.c',
  'pv-heat-map.c',
  'pv-menu.c',
  'pv-palette.c',
  'pv-progress-bar.c',
  'pv-prompt.c',
  'pv-rows.c',
  'pv-setting-controls.c',
  'pv-shortcuts.c',
  'pv-style.c',
  'pv-widget.c',
)

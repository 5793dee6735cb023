scene_sources += files(
  'pv-export-dot.c',
  'pv-export.c',
  'pv-page.c',
)

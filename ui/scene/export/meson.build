scene_sources += files(
  'pv-export-dot.c',
  'pv-export.c',
)

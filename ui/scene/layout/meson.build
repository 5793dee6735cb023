scene_sources += files(
  'pv-arrange-by-hand.c',
  'pv-arrange.c',
  'pv-connect.c',
  'pv-layers-builtin.c',
  'pv-layers.c',
  'pv-layout.c',
  'pv-viewport.c',
)

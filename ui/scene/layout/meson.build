scene_sources += files(
  'pv-arrange-by-hand.c',
  'pv-arrange.c',
  'pv-blocks.c',
  'pv-connect.c',
  'pv-curve.c',
  'pv-layers-builtin.c',
  'pv-layers.c',
  'pv-layout-fitted.c',
  'pv-layout.c',
  'pv-viewport.c',
)

ui_sources += files(
  'pv-canvas-draw.c',
  'pv-canvas-keys.c',
  'pv-canvas-pointer.c',
  'pv-canvas-tooltip.c',
  'pv-canvas-wires.c',
  'pv-canvas.c',
  'pv-lens-bar.c',
  'pv-minimap.c',
)

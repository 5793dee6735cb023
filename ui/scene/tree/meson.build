scene_sources += files(
  'pv-bin-order.c',
  'pv-bins-by-links.c',
  'pv-bins-by-name.c',
  'pv-parts.c',
  'pv-tree-crowds.c',
  'pv-tree-links.c',
  'pv-tree.c',
)

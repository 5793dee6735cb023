scene_sources += files(
  'pv-fold-blocks.c',
  'pv-fold-chips.c',
  'pv-fold-layers.c',
  'pv-fold-repeats.c',
  'pv-fold-wrappers.c',
  'pv-folded-tree.c',
  'pv-regrouping.c',
)

core_sources += files(
  'pv-calibrate.c',
  'pv-pin-choice.c',
  'pv-pin-cover.c',
  'pv-pin-packing.c',
  'pv-pin-search.c',
  'pv-pin-space.c',
  'pv-placer-options.c',
  'pv-proposal-text.c',
  'pv-proposal.c',
  'pv-scope-tree.c',
)

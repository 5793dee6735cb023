core_sources += files(
  'pv-layer-chain.c',
  'pv-layer-flow.c',
  'pv-layer-map.c',
  'pv-layer-members.c',
  'pv-layer-names.c',
  'pv-layer-patterns.c',
  'pv-layer-pins.c',
  'pv-layer-runs.c',
  'pv-layer-scopes.c',
)

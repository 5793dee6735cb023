core_sources += files(
  'pv-patterns.c',
  'pv-rewrite-chains.c',
  'pv-rewrite-patterns.c',
  'pv-rewrite-precision.c',
  'pv-rewrite-strides.c',
  'pv-rewriter.c',
)

core_sources += files(
  'pv-conformance-cases.c',
  'pv-conformance-products.c',
  'pv-conformance-windows.c',
  'pv-conformance.c',
)

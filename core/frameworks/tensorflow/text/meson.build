core_sources += files(
  'pv-fingerprint.c',
  'pv-ops-sparse.c',
  'pv-ops-string.c',
  'pv-ops-table.c',
  'pv-pattern.c',
)

core_sources += files(
  'pv-copy-facts.c',
  'pv-copy-table.c',
  'pv-csv.c',
  'pv-difference.c',
  'pv-evidence-table.c',
  'pv-filter.c',
  'pv-guard.c',
  'pv-highlight.c',
  'pv-log.c',
  'pv-query.c',
  'pv-scope-facts.c',
)

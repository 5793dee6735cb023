core_sources += files(
  'pv-proto-lexer.c',
  'pv-proto-print.c',
  'pv-proto-skim.c',
  'pv-proto-text.c',
  'pv-proto.c',
)

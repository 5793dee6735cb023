core_sources += files(
  'pv-channel.c',
  'pv-message-answers.c',
  'pv-message-parts.c',
  'pv-message-study.c',
  'pv-service.c',
  'pv-worker.c',
)

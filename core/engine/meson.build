core_sources += files(
  'analysis.c',
  'experiment.c',
  'live.c',
  'live_rehearsal.c',
  'passage_store.c',
  'performance.c',
  'queued_analyzer.c',
  'rehearsal.c',
  'rehearsal_summary.c',
)

core_sources += files(
  'biquad.c',
  'echo_canceller.c',
  'echo_delay.c',
  'echo_filter.c',
  'echo_suppressor.c',
  'fft.c',
  'filter_bank.c',
  'framer.c',
  'vector.c',
)

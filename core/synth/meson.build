core_sources += files(
  'piano_synth.c',
  'piece_schedule.c',
  'soundfont_synth.c',
  'voice_synth.c',
)

core_sources += files(
  'note_names.c',
)

core_sources += files(
  'atomic_file.c',
  'csv.c',
  'error.c',
  'file.c',
  'json.c',
  'json_line.c',
  'parallel.c',
  'ring_buffer.c',
)

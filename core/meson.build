core_deps = [
  # First, because the loader searches in this order, and most symbols that it looks up at a start are in
  # the libraries that these two load.
  dependency('libavcodec', version: '>= 59.37'),
  dependency('libavformat'),
  cc.find_library('m'),
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('threads'),
  dependency('alsa'),
  dependency('fftw3f'),
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('gsl'),
  dependency('json-glib-1.0'),
  dependency('libarchive'),
  dependency('libavutil'),
  dependency('libpulse'),
  dependency('libswresample'),
  dependency('libxml-2.0'),
  dependency('pangocairo'),
  dependency('portaudio-2.0'),
  dependency('sqlite3'),
]
# Headers only: synth/soundfont_synth.c loads the library on first use.
cc.has_header('fluidsynth.h', required: true)
core_headers_dep = declare_dependency(dependencies: core_deps, include_directories: include_directories('.', '..'))

core_sources = []
foreach layer : ['base', 'dsp', 'nn', 'music', 'synth', 'audio', 'analysis', 'engine', 'library', 'practice',
                 'train', 'report']
  subdir(layer)
endforeach

core_lib = static_library('descant-core', core_sources, dependencies: core_headers_dep)
# Nothing refers to a resource by symbol, so the linker must be told to keep them.
core_resource_lib = static_library('descant-core-resources', core_resources, dependencies: core_headers_dep)
core_dep = declare_dependency(link_with: core_lib, link_whole: core_resource_lib, dependencies: core_headers_dep)

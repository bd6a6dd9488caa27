# DIRECTORY/NAME is built from tests/DIRECTORY/test_NAME.c, and run as the test DIRECTORY-NAME.
tests = [
  'analysis/analyzer',
  'analysis/bayes/classifier',
  'analysis/bayes/model',
  'analysis/bayes/prediction_mean',
  'analysis/bayes/predictor',
  'analysis/bayes/voice_predictions',
  'analysis/clipping',
  'analysis/detect/cepstra',
  'analysis/detect/gate',
  'analysis/detect/hmm',
  'analysis/detect/label_track',
  'analysis/detect/song_adaptation',
  'analysis/detect/song_map',
  'analysis/ensemble/chord',
  'analysis/pitch/pitch_interference',
  'analysis/pitch/pitch_tracker',
  'analysis/stages',
  'analysis/voice/note_boundaries',
  'analysis/voice/notes',
  'analysis/voice/sound_check',
  'analysis/voice/tuner',
  'analysis/voice/voice_meter',
  'audio/containers',
  'audio/downmix',
  'audio/effects',
  'audio/files',
  'audio/piece_player',
  'base/json',
  'base/ring_buffer',
  'base/text',
  'cli/accuracy',
  'cli/analyze',
  'cli/contract',
  'cli/listen',
  'cli/pitch_voices',
  'cli/songs',
  'dsp/echo',
  'dsp/signals',
  'engine/file_cache',
  'engine/aligned_buffer',
  'engine/duplex',
  'engine/live',
  'engine/real_choirs',
  'engine/rehearsal',
  'engine/transport',
  'fuzz/parsers',
  'library/compatibility',
  'library/durability',
  'library/library',
  'library/prediction_policy',
  'library/recorder',
  'library/take_links',
  'library/take_audio',
  'library/trend',
  'library/worker',
  'music/midi',
  'music/musicxml',
  'music/note_names',
  'music/piece_file',
  'nn/gradients',
  'nn/trainer',
  'practice/assessment',
  'practice/assessment_summary',
  'practice/exercise',
  'practice/exercise_runner',
  'practice/piece_assessment',
  'practice/voice_map',
  'report/live_plots',
  'report/piece_plot',
  'report/take_report',
  'train/chord_trainer',
  'train/data',
  'train/gate_training',
  'train/corpus',
  'train/pitch_training',
  'train/scores',
  'ui/choir_page',
  'ui/input',
  'ui/library',
  'ui/live_page',
  'ui/pieces',
  'ui/practice',
  'ui/teach',
  'ui/timeline',
  'ui/window',
]
# These are also run under ThreadSanitizer.
threaded = [
  'analysis-analyzer',
  'base-ring_buffer',
  'engine-duplex',
  'engine-file_cache',
  'engine-live',
  'library-recorder',
  'library-worker',
]
# These are also run against other sound servers; see support/microphone.h.
extra_servers = {
  'cli-listen': ['pipewire'],
  'engine-duplex': ['pipewire', 'pipewire-alsa'],
  'engine-live': ['pipewire'],
}
# These, and the window's tests, exchange audio with a sound server in real time. They form the suite `realtime`, which
# tests/run-suites keeps apart from the tests that load the processor.
realtime = ['analysis-voice-sound_check', 'cli-contract', 'cli-listen', 'engine-duplex', 'engine-live']
# These start first, so that no core waits for them at the end.
longest = ['analysis-detect-gate', 'analysis-voice-sound_check', 'cli-songs', 'train-chord_trainer',
           'train-gate_training', 'train-pitch_training', 'train-scores']
benchmarks = ['endurance', 'latency', 'library', 'window']

support_lib = static_library('test-support',
  'support/call_response.c',
  'support/choir.c',
  'support/frames.c',
  'support/history.c',
  'support/microphone.c',
  'support/pieces.c',
  'support/support.c',
  'support/training_corpus.c',
  dependencies: core_headers_dep,
)
support_dep = declare_dependency(link_with: support_lib, dependencies: core_dep)

screen_lib = static_library('test-screen',
  'ui/support/ui_driver.c',
  dependencies: [core_headers_dep, ui_deps],
)
screen_dep = declare_dependency(link_with: screen_lib, dependencies: [ui_dep, support_dep])
on_virtual_screen = find_program('on-virtual-screen')

test_env = environment({
  'DESCANT_CLI': cli.full_path(),
  'G_SLICE': 'always-malloc',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'GSETTINGS_BACKEND': 'memory',
  'GSETTINGS_SCHEMA_DIR': meson.project_build_root() / 'resources',
  'LC_ALL': 'C.UTF-8',
})

fs = import('fs')
foreach path : tests
  suite = path.split('/')[0]
  name = path.replace('/', '-')
  source = fs.parent(path) / 'test_' + fs.name(path) + '.c'
  options = {'env': test_env, 'protocol': 'tap', 'timeout': 300, 'priority': name in longest ? 1 : 0}
  if suite == 'ui'
    program = executable(name, source, dependencies: screen_dep)
    options += {'suite': [suite, 'realtime'], 'depends': [cli, window, schemas]}
    if name == 'ui-teach'
      # GTK's file dialog leaks on several threads, so the case that opens it is not checked for leaks.
      test(name, on_virtual_screen, args: [program, '-s', '/teach/exports'], kwargs: options)
      test('ui-exports', find_program('env'), kwargs: options,
        args: ['ASAN_OPTIONS=detect_leaks=0', on_virtual_screen.full_path(), program, '-p', '/teach/exports'])
    else
      test(name, on_virtual_screen, args: program, kwargs: options)
    endif
  else
    program = executable(name, source, suite == 'fuzz' ? ['fuzz/targets.c'] : [], dependencies: support_dep)
    suites = [suite] + (name in realtime ? ['realtime'] : [])
    test(name, program, suite: suites + (name in threaded ? ['threads'] : []), depends: cli, kwargs: options)
    foreach server : extra_servers.get(name, [])
      # ALSA's PipeWire plug-in leaks and is then unloaded, so no suppression can name it.
      leak_options = server == 'pipewire-alsa' ? ['ASAN_OPTIONS=detect_leaks=0'] : []
      test(name + '-' + server, find_program('env'), args: [leak_options, 'DESCANT_TEST_SERVER=' + server, program],
        suite: suites, depends: cli, kwargs: options)
    endforeach
  endif
endforeach

foreach name : benchmarks
  executable('bench-' + name, 'bench/bench_' + name + '.c', dependencies: screen_dep)
endforeach

if get_option('fuzzers')
  executable('fuzzer', 'fuzz/fuzzer.c', 'fuzz/targets.c', dependencies: core_dep, link_args: '-fsanitize=fuzzer')
endif

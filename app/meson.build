cli = executable('descant-cli',
  run_command(list, 'cli', '-name', '*.c', check: true).stdout().split(),
  dependencies: core_dep,
  install: true,
)

programs = [cli]
ui_sources = run_command(list, '../ui', '-name', '*.c', check: true).stdout().split()
if ui_sources.length() > 0
  ui_deps = [core_headers_dep, dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')]
  ui_lib = static_library('descant-ui', ui_sources, ui_resources, dependencies: ui_deps)
  ui_dep = declare_dependency(link_whole: ui_lib, dependencies: [core_dep, ui_deps])
  programs += executable('descant',
    run_command(list, '.', '-maxdepth', '1', '-name', '*.c', check: true).stdout().split(),
    dependencies: ui_dep,
    install: true,
  )
endif

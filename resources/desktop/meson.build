datadir = get_option('datadir')

i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)
i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

install_subdir('../icons/hicolor', install_dir: datadir / 'icons')
install_data('../completion/descant-cli', install_dir: datadir / 'bash-completion/completions')
install_data('../completion/_descant-cli', install_dir: datadir / 'zsh/site-functions')

install_man('descant.1')
custom_target(
  input: 'descant-cli.1.in',
  output: 'descant-cli.1',
  command: [find_program('../../build-aux/make-cli-manual'), cli, '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

gnome.post_install(glib_compile_schemas: true)

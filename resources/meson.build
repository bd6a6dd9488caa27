core_resources = gnome.compile_resources('core-resources', 'core.gresource.xml', c_name: 'descant_core')
ui_resources = gnome.compile_resources('ui-resources', 'ui.gresource.xml', c_name: 'descant_ui')

schema_files = files(
  'io.github.descant.Descant.Choir.gschema.xml',
  'io.github.descant.Descant.Library.gschema.xml',
  'io.github.descant.Descant.Practice.gschema.xml',
  'io.github.descant.Descant.gschema.xml',
)
install_data(schema_files, install_dir: get_option('datadir') / 'glib-2.0/schemas')
# For running from the build folder.
schemas = gnome.compile_schemas(build_by_default: true, depend_files: schema_files)

subdir('po')

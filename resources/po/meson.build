i18n.gettext('descant', preset: 'glib')

/* The application's GSettings, and typed values derived from them.
 *
 * Signal: notation-changed, when the A4 frequency, the tonic or the note naming changes. */
#pragma once

#include <gio/gio.h>

#include "analysis/pipeline/analyzer.h"
#include "music/note_names.h"

#define DESCANT_TYPE_SETTINGS (descant_settings_get_type())
G_DECLARE_FINAL_TYPE(DescantSettings, descant_settings, DESCANT, SETTINGS, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantSettings *descant_settings_new(void);

/* Returns: (transfer none) */
GSettings *descant_settings_get_gsettings(DescantSettings *self);

DescantNotation descant_settings_get_notation(DescantSettings *self);
DescantTuning descant_settings_get_tuning(DescantSettings *self);
/* The key "headphones". */
bool descant_settings_get_headphones(DescantSettings *self);

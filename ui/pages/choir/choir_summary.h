/* Lists the rehearsal's run-throughs, each followed by its flagged passages. Activating a passage plays
 * it. */
#pragma once

#include "ui/pages/choir/choir_model.h"

#define DESCANT_TYPE_CHOIR_SUMMARY (descant_choir_summary_get_type())
G_DECLARE_FINAL_TYPE(DescantChoirSummary, descant_choir_summary, DESCANT, CHOIR_SUMMARY, GtkBox)

/* Stores unowned pointers to @settings and @model, which must outlive @self. */
void descant_choir_summary_update(DescantChoirSummary *self, DescantSettings *settings,
                                  DescantChoirModel *model, DescantTemperament temperament);

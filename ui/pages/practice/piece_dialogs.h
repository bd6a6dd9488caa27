/* The dialogs that edit the selected entry of the repertoire. */
#pragma once

#include "ui/pages/practice/repertoire_model.h"

/* Returns: (transfer none): the dialog. Handlers of its `response` signal run after the edit. */
GtkWidget *descant_show_annotation_dialog(GtkWidget *parent, DescantRepertoireModel *model,
                                          guint measure_index);
void descant_show_part_correction_dialog(GtkWidget *parent, DescantRepertoireModel *model, guint part_index);
void descant_show_piece_removal_dialog(GtkWidget *parent, DescantRepertoireModel *model);

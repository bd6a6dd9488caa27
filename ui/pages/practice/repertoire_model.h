/* The current singer's pieces and the selected one. A worker does the disk I/O; errors become toasts.
 * Signal: changed (), when the list or the selected piece has loaded. */
#pragma once

#include "library/repertoire.h"
#include "ui/services/services.h"

#define DESCANT_TYPE_REPERTOIRE_MODEL (descant_repertoire_model_get_type())
G_DECLARE_FINAL_TYPE(DescantRepertoireModel, descant_repertoire_model, DESCANT, REPERTOIRE_MODEL, GObject)

/* Valid until the next `changed`. Every pointer is (nullable). */
typedef struct {
    GPtrArray *entries; /* (element-type DescantRepertoireEntry): the singer's own, then the built-in ones */
    /* The selected entry. After editing it, call descant_repertoire_model_save_entry(). */
    DescantRepertoireEntry *entry;
    DescantPiece *piece; /* with the corrections applied */
    char *audio_path;
    char *load_error; /* plain text: why @entry has no @piece */
    char *directory;
} DescantRepertoireState;

/* Loads nothing until a piece is selected or imported. Returns: (transfer full) */
[[nodiscard]] DescantRepertoireModel *descant_repertoire_model_new(const DescantServices *services);
/* Returns: (transfer none) */
const DescantRepertoireState *descant_repertoire_model_get_state(DescantRepertoireModel *self);

/* Selects the first piece if there is no @id. */
void descant_repertoire_model_select_piece(DescantRepertoireModel *self, const char *id);
/* Also selects the piece. */
void descant_repertoire_model_import_piece(DescantRepertoireModel *self, const char *path);

/* Each applies to the selected entry. */
void descant_repertoire_model_save_entry(DescantRepertoireModel *self);
void descant_repertoire_model_import_audio(DescantRepertoireModel *self, const char *path);
void descant_repertoire_model_remove_entry(DescantRepertoireModel *self);

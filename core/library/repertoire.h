/* A singer's pieces: a copy of each file, with the singer's choices and annotations. Functions that take a
 * @directory block on disk I/O; error messages omit the file name. */
#pragma once

#include "library/library.h"
#include "music/measure_annotation.h"
#include "music/piece.h"

#define DESCANT_REPERTOIRE_DIRECTORY "repertoire"
constexpr int DESCANT_MAX_ANNOTATION_CHARS = 80;
constexpr int DESCANT_MAX_OCTAVE_CORRECTION = 2;

typedef struct {
    guint part_index;
    char *name; /* (owned) (nullable): nullptr keeps the file's name */
    int octave_offset;
} DescantPartCorrection;

/* The latest result of one printed measure. */
typedef struct {
    guint part_index, printed_index;
    float error; /* 0 to 1 */
} DescantMeasureProgress;

typedef struct {
    char *id;       /* (owned): the directory name */
    char *title;    /* (owned) (nullable) */
    bool has_score; /* false for a built-in piece */
    int part_index; /* -1 until the singer chooses one */
    int tempo_percent, transposition;
    GArray *corrections; /* (owned) (element-type DescantPartCorrection) */
    GArray *annotations; /* (owned) (element-type DescantMeasureAnnotation) */
    GArray *progress;    /* (owned) (element-type DescantMeasureProgress) */
} DescantRepertoireEntry;

/* Each returns: (transfer full) */
[[nodiscard]] DescantRepertoireEntry *descant_repertoire_entry_new(const char *id);
[[nodiscard]] DescantRepertoireEntry *descant_repertoire_entry_copy(const DescantRepertoireEntry *entry);
void descant_repertoire_entry_free(DescantRepertoireEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantRepertoireEntry, descant_repertoire_entry_free)

/* Each getter returns an empty value if none is set. Each setter copies the text. */
DescantPartCorrection descant_repertoire_entry_get_correction(const DescantRepertoireEntry *entry,
                                                              guint part_index);
void descant_repertoire_entry_set_correction(DescantRepertoireEntry *entry, guint part_index,
                                             const char *name, int octave_offset);
DescantMeasureAnnotation descant_repertoire_entry_get_annotation(const DescantRepertoireEntry *entry,
                                                                 guint printed_index);
void descant_repertoire_entry_set_annotation(DescantRepertoireEntry *entry, guint printed_index,
                                             bool has_breath, const char *remark);

/* Adds the measure with an error of 0 if it is absent. Returns: (transfer none): valid until the next call.
 */
DescantMeasureProgress *descant_repertoire_entry_ensure_progress(DescantRepertoireEntry *entry,
                                                                 guint part_index, guint printed_index);
/* Those with an error, worst first. Returns: (transfer full) (element-type DescantMeasureProgress) */
[[nodiscard]] GArray *descant_repertoire_entry_list_weak_measures(const DescantRepertoireEntry *entry,
                                                                  guint part_index);

/* The current singer's @directory. Returns: (transfer full) (nullable): nullptr until @library has loaded. */
[[nodiscard]] char *descant_library_dup_repertoire_directory(DescantLibrary *library);

/* Never fails: a missing or damaged record yields the defaults. Returns: (transfer full) */
[[nodiscard]] DescantRepertoireEntry *descant_repertoire_load_entry(const char *directory, const char *id);
/* The entries that have a score, by title.
 * Returns: (transfer full) (nullable) (element-type DescantRepertoireEntry) */
[[nodiscard]] GPtrArray *descant_repertoire_list_entries(const char *directory, GError **error);
[[nodiscard]] bool descant_repertoire_save_entry(const char *directory, const DescantRepertoireEntry *entry,
                                                 GError **error);
[[nodiscard]] bool descant_repertoire_remove_entry(const char *directory, const char *id, GError **error);

/* Copies the piece at @path, a file or a song's directory, and the recording that it names if that is beside
 * it. The same content always gets the same id, and keeps its annotations.
 * Returns: (transfer full) (nullable): the id. */
[[nodiscard]] char *descant_repertoire_import_piece(const char *directory, const char *path, GError **error);
/* Copies the recording @path, which must be decodable. */
[[nodiscard]] bool descant_repertoire_import_audio(const char *directory, const char *id, const char *path,
                                                   GError **error);

/* Without the corrections. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantPiece *
descant_repertoire_load_piece(const char *directory, const DescantRepertoireEntry *entry, GError **error);
/* Returns: (transfer full) (nullable): the path of the piece's recording. */
[[nodiscard]] char *descant_repertoire_find_audio(const char *directory, const char *id);

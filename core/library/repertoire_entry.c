/* The in-memory entries of library/repertoire.h. */
#include "library/record.h"
#include "library/repertoire.h"

static void clear_correction(void *correction)
{
    g_free(((DescantPartCorrection *)correction)->name);
}

static void clear_annotation(void *annotation)
{
    g_free(((DescantMeasureAnnotation *)annotation)->remark);
}

DescantRepertoireEntry *descant_repertoire_entry_new(const char *id)
{
    g_return_val_if_fail(id != nullptr, nullptr);
    DescantRepertoireEntry *entry = g_new(DescantRepertoireEntry, 1);
    *entry = (DescantRepertoireEntry){
        .id = g_strdup(id),
        .part_index = -1,
        .tempo_percent = 100,
        .corrections = g_array_new(FALSE, FALSE, sizeof(DescantPartCorrection)),
        .annotations = g_array_new(FALSE, FALSE, sizeof(DescantMeasureAnnotation)),
        .progress = g_array_new(FALSE, FALSE, sizeof(DescantMeasureProgress)),
    };
    g_array_set_clear_func(entry->corrections, clear_correction);
    g_array_set_clear_func(entry->annotations, clear_annotation);
    return entry;
}

DescantRepertoireEntry *descant_repertoire_entry_copy(const DescantRepertoireEntry *entry)
{
    g_return_val_if_fail(entry != nullptr, nullptr);
    DescantRepertoireEntry *copy = descant_repertoire_entry_new(entry->id);
    copy->title = g_strdup(entry->title);
    copy->has_score = entry->has_score;
    copy->part_index = entry->part_index;
    copy->tempo_percent = entry->tempo_percent;
    copy->transposition = entry->transposition;
    for (guint i = 0; i < entry->corrections->len; i++) {
        DescantPartCorrection correction = g_array_index(entry->corrections, DescantPartCorrection, i);
        correction.name = g_strdup(correction.name);
        g_array_append_val(copy->corrections, correction);
    }
    for (guint i = 0; i < entry->annotations->len; i++) {
        DescantMeasureAnnotation annotation = g_array_index(entry->annotations, DescantMeasureAnnotation, i);
        annotation.remark = g_strdup(annotation.remark);
        g_array_append_val(copy->annotations, annotation);
    }
    g_array_append_vals(copy->progress, entry->progress->data, entry->progress->len);
    return copy;
}

void descant_repertoire_entry_free(DescantRepertoireEntry *entry)
{
    g_return_if_fail(entry != nullptr);
    g_free(entry->id);
    g_free(entry->title);
    g_array_unref(entry->corrections);
    g_array_unref(entry->annotations);
    g_array_unref(entry->progress);
    g_free(entry);
}

static char *sanitize_text(const char *text)
{
    return text ? descant_sanitize_text(text, DESCANT_MAX_ANNOTATION_CHARS) : nullptr;
}

DescantPartCorrection descant_repertoire_entry_get_correction(const DescantRepertoireEntry *entry,
                                                              guint part_index)
{
    g_return_val_if_fail(entry != nullptr, (DescantPartCorrection){});
    for (guint i = 0; i < entry->corrections->len; i++)
        if (g_array_index(entry->corrections, DescantPartCorrection, i).part_index == part_index)
            return g_array_index(entry->corrections, DescantPartCorrection, i);
    return (DescantPartCorrection){.part_index = part_index};
}

void descant_repertoire_entry_set_correction(DescantRepertoireEntry *entry, guint part_index,
                                             const char *name, int octave_offset)
{
    g_return_if_fail(entry != nullptr && abs(octave_offset) <= DESCANT_MAX_OCTAVE_CORRECTION);
    const DescantPartCorrection correction = {part_index, sanitize_text(name), octave_offset};
    for (guint i = entry->corrections->len; i-- > 0;)
        if (g_array_index(entry->corrections, DescantPartCorrection, i).part_index == part_index)
            g_array_remove_index(entry->corrections, i);
    if (correction.name || octave_offset != 0)
        g_array_append_vals(entry->corrections, &correction, 1);
}

DescantMeasureAnnotation descant_repertoire_entry_get_annotation(const DescantRepertoireEntry *entry,
                                                                 guint printed_index)
{
    g_return_val_if_fail(entry != nullptr, (DescantMeasureAnnotation){});
    for (guint i = 0; i < entry->annotations->len; i++)
        if (g_array_index(entry->annotations, DescantMeasureAnnotation, i).printed_index == printed_index)
            return g_array_index(entry->annotations, DescantMeasureAnnotation, i);
    return (DescantMeasureAnnotation){.printed_index = printed_index};
}

void descant_repertoire_entry_set_annotation(DescantRepertoireEntry *entry, guint printed_index,
                                             bool has_breath, const char *remark)
{
    g_return_if_fail(entry != nullptr);
    const DescantMeasureAnnotation annotation = {printed_index, has_breath, sanitize_text(remark)};
    for (guint i = entry->annotations->len; i-- > 0;)
        if (g_array_index(entry->annotations, DescantMeasureAnnotation, i).printed_index == printed_index)
            g_array_remove_index(entry->annotations, i);
    if (annotation.remark || has_breath)
        g_array_append_vals(entry->annotations, &annotation, 1);
}

DescantMeasureProgress *descant_repertoire_entry_ensure_progress(DescantRepertoireEntry *entry,
                                                                 guint part_index, guint printed_index)
{
    g_return_val_if_fail(entry != nullptr, nullptr);
    for (guint i = 0; i < entry->progress->len; i++) {
        DescantMeasureProgress *progress = &g_array_index(entry->progress, DescantMeasureProgress, i);
        if (progress->part_index == part_index && progress->printed_index == printed_index)
            return progress;
    }
    g_array_append_vals(entry->progress, &(DescantMeasureProgress){part_index, printed_index, 0}, 1);
    return &g_array_index(entry->progress, DescantMeasureProgress, entry->progress->len - 1);
}

static int compare_errors_descending(const void *first, const void *second)
{
    const DescantMeasureProgress *a = first, *b = second;
    return (a->error < b->error) - (a->error > b->error);
}

GArray *descant_repertoire_entry_list_weak_measures(const DescantRepertoireEntry *entry, guint part_index)
{
    g_return_val_if_fail(entry != nullptr, nullptr);
    GArray *measures = g_array_new(FALSE, FALSE, sizeof(DescantMeasureProgress));
    for (guint i = 0; i < entry->progress->len; i++) {
        const DescantMeasureProgress *progress = &g_array_index(entry->progress, DescantMeasureProgress, i);
        if (progress->part_index == part_index && progress->error > 0)
            g_array_append_vals(measures, progress, 1);
    }
    g_array_sort(measures, compare_errors_descending);
    return measures;
}

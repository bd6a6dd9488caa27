#include "engine/file_products.h"

#include "analysis/bayes/model_private.h"

static size_t get_array_bytes(GArray *array)
{
    return (size_t)array->len * g_array_get_element_size(array);
}

static void *copy_song_map(const void *value)
{
    const DescantSongMap *map = value;
    const DescantSongMap copy = {map->length_s, g_array_copy(map->sung), g_array_copy(map->levels_db)};
    return g_memdup2(&copy, sizeof copy);
}

static void free_song_map(void *map)
{
    descant_song_map_free(map);
}

static size_t get_song_map_bytes(const void *value)
{
    const DescantSongMap *map = value;
    return sizeof *map + get_array_bytes(map->sung) + get_array_bytes(map->levels_db);
}

static void append_a4(GString *key, const DescantAnalysisOptions *options)
{
    g_string_append_printf(key, " a4=%a", options->tuning.a4_hz);
}

static void *copy_rehearsal(const void *summary)
{
    return descant_rehearsal_summary_copy(summary);
}

static void free_rehearsal(void *summary)
{
    descant_rehearsal_summary_free(summary);
}

static size_t get_rehearsal_bytes(const void *value)
{
    const DescantRehearsalSummary *summary = value;
    size_t size = sizeof *summary + get_array_bytes(summary->run_throughs) +
                  get_array_bytes(summary->chords) + get_array_bytes(summary->blends);
    for (guint i = 0; i < summary->run_throughs->len; i++)
        size += get_array_bytes(g_array_index(summary->run_throughs, DescantRunThrough, i).points);
    return size;
}

/* A user model is identified by its parameters, because callers pass copies. */
static void append_performance_settings(GString *key, const DescantAnalysisOptions *options)
{
    append_a4(key, options);
    g_autofree char *model_checksum =
        options->user_model
            ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)&options->user_model->classifier,
                                          sizeof options->user_model->classifier)
            : g_strdup("none");
    g_string_append_printf(key, " tonic=%d model=%s", options->tuning.tonic, model_checksum);
}

static void *ref_performance(const void *performance)
{
    return descant_performance_ref((DescantPerformance *)performance);
}

static void unref_performance(void *performance)
{
    descant_performance_unref(performance);
}

static size_t get_performance_bytes(const void *value)
{
    const DescantPerformance *performance = value;
    /* The analysis also holds two sums of spectra in double precision. */
    return sizeof *performance + sizeof *performance->analysis + 4 * sizeof(DescantSpectrum) +
           get_array_bytes(performance->f0_hz) + get_array_bytes(performance->analysis->notes) +
           get_array_bytes(performance->analysis->sung_spans);
}

const DescantProductType *descant_product_get_type(DescantProduct product)
{
    static const DescantProductType types[DESCANT_PRODUCT_COUNT] = {
        [DESCANT_PRODUCT_SONG_MAP] = {nullptr, copy_song_map, free_song_map, get_song_map_bytes},
        [DESCANT_PRODUCT_REHEARSAL] = {append_a4, copy_rehearsal, free_rehearsal, get_rehearsal_bytes},
        [DESCANT_PRODUCT_PERFORMANCE] = {append_performance_settings, ref_performance, unref_performance,
                                         get_performance_bytes},
    };
    g_return_val_if_fail(product < DESCANT_PRODUCT_COUNT, nullptr);
    return &types[product];
}

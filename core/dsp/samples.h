/* In-memory mono audio at DESCANT_RATE_HZ: a GArray of float. */
#pragma once

#include <glib.h>

/* Returns: (transfer full) (element-type float): @count samples of silence. */
static inline GArray *descant_samples_new(size_t count)
{
    return g_array_set_size(g_array_sized_new(FALSE, TRUE, sizeof(float), (guint)count), (guint)count);
}

/* Returns: (transfer none) */
static inline float *descant_samples_get_data(const GArray *samples)
{
    return (float *)(void *)samples->data;
}

/* Appends @count zero samples. Returns: (transfer none): a pointer to the first appended sample. */
static inline float *descant_samples_extend(GArray *samples, size_t count)
{
    const guint old_length = samples->len;
    return descant_samples_get_data(g_array_set_size(samples, old_length + (guint)count)) + old_length;
}

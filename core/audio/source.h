/* Interface for pull-based mono audio at DESCANT_RATE_HZ: a file, the synthesizer, or an effect on another
 * source. Implementations embed this struct as their first member. Use from one thread at a time. */
#pragma once

#include <glib.h>

typedef struct DescantSource DescantSource;

struct DescantSource {
    /* Returns the number of samples written; less than @count only at end of stream. */
    size_t (*read)(DescantSource *source, float *samples, size_t count);
    void (*seek)(DescantSource *source, double time_s); /* (nullable) */
    void (*free)(DescantSource *source);
    double length_s; /* may be an estimate; 0 if infinite or unknown */
};

static inline void descant_source_free(DescantSource *source)
{
    source->free(source);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSource, descant_source_free)

/* Plays @samples, to which it keeps a reference. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_source_new_for_samples(GArray *samples);

/* Reads at most @max_s from the current position. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *descant_source_read_all(DescantSource *source, double max_s);

/* Called on the caller's thread for each block, in order. Returning false stops the iteration. */
typedef bool (*DescantBlockFunc)(void *data, const float *samples, size_t count);

/* Reads @source to its end on a second thread, one block ahead of @func. Returns false if @func stopped
 * the iteration. */
bool descant_source_foreach_block(DescantSource *source, DescantBlockFunc func, void *data);

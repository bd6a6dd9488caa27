/* Sums the channels that carry singing. Copies of one sound are averaged, in either polarity. Channels with
 * only noise or a fixed-pitch instrument are excluded while another channel has something better. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_CHANNELS = 32;
constexpr int DESCANT_ANY_CHANNEL = -1;

typedef struct DescantDownmix DescantDownmix;

/* @channel: the zero-based channel to use, or DESCANT_ANY_CHANNEL. Returns: (transfer full) */
[[nodiscard]] DescantDownmix *descant_downmix_new(int rate_hz, int channel_count, int channel);
void descant_downmix_free(DescantDownmix *downmix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantDownmix, descant_downmix_free)

/* @channels: one array of @count finite samples per channel. */
void descant_downmix_process(DescantDownmix *downmix, const float *const *channels, size_t count,
                             float *mono);

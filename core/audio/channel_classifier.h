/* Estimates whether one channel carries singing, a fixed-pitch instrument or only noise, for the downmix. */
#pragma once

#include <glib.h>

/* In order of precedence. */
typedef enum {
    DESCANT_CHANNEL_NOISE,       /* also silence and pure hum */
    DESCANT_CHANNEL_FIXED_PITCH, /* a keyboard, a plucked string or a buzz */
    DESCANT_CHANNEL_ONSET,       /* much louder than before, and not yet classified */
    DESCANT_CHANNEL_SINGING,
} DescantChannelClass;

typedef struct DescantChannelClassifier DescantChannelClassifier;

/* @rate_hz: 8 to 16 kHz. Returns: (transfer full) */
[[nodiscard]] DescantChannelClassifier *descant_channel_classifier_new(int rate_hz);
void descant_channel_classifier_free(DescantChannelClassifier *classifier);

/* Adds @count pre-emphasized samples, and returns the class of the last few seconds. Does not allocate. */
DescantChannelClass descant_channel_classifier_push(DescantChannelClassifier *classifier,
                                                    const float *samples, size_t count);

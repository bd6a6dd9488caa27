/* Random melodies from a sawtooth source and a cascade of resonators, with exact pitch labels. They cover the
 * registers and techniques that the corpus lacks. */
#pragma once

#include "train/data/labeled_clip.h"

typedef enum {
    DESCANT_VOICE_STYLE_MODAL,    /* E2 to C6, from held notes to runs of 11 notes a second */
    DESCANT_VOICE_STYLE_TALK,     /* the pitch range and the pace of speech */
    DESCANT_VOICE_STYLE_LOW_BASS, /* E1 to E2 */
    DESCANT_VOICE_STYLE_WHISTLE,  /* C6 to G7, with three harmonics */
} DescantVoiceStyle;

/* Returns: (transfer full): at most @max_frame_count of one phrase. */
[[nodiscard]] DescantLabeledClip *descant_synthesize_source_filter_voice(DescantVoiceStyle style,
                                                                         size_t max_frame_count,
                                                                         DescantRandom *random);

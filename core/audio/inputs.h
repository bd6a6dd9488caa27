/* The available input devices: the sound server's sources, or the sound cards if there is no server. */
#pragma once

#include "audio/downmix.h"

constexpr int DESCANT_MAX_INPUT_DEVICES = 8; /* captured at the same time */

typedef struct {
    char *name;  /* (owned): stable, for settings and the command line */
    char *label; /* (owned): the display name */
    int rate_hz, channel_count;
    bool is_default;
    /* For a sound server source: */
    gint8 channel_positions[DESCANT_MAX_CHANNELS]; /* pa_channel_position_t values */
    guint64 pipewire_serial;                       /* the node's object.serial; 0 on PulseAudio */
} DescantInput;

typedef struct {
    const char *name; /* (nullable): nullptr for the default input */
    int channel;      /* as in audio/downmix.h */
    bool is_required; /* if false, the default input is used while the named input is unavailable */
} DescantInputRequest;

/* Returns: (transfer full) (element-type DescantInput): empty. */
[[nodiscard]] GPtrArray *descant_inputs_new(void);

/* Copies the strings, and clamps the sample rate and channel count to the supported limits. */
void descant_inputs_add(GPtrArray *inputs, DescantInput input);

/* Selects the input named @name (nullable), else the default input, else the first.
 * Returns: (transfer none) (nullable): nullptr if @inputs is empty. */
const DescantInput *descant_inputs_select(const GPtrArray *inputs, const char *name);

/* Enumerates the inputs synchronously.
 * Returns: (transfer full) (element-type DescantInput) (nullable): nullptr if the sound server does not
 * respond. */
[[nodiscard]] GPtrArray *descant_list_inputs(void);

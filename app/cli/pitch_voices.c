#include "app/cli/pitch_voices.h"

#include <stdio.h>

#include "base/csv.h"
#include "engine/rehearsal.h"

static_assert(CLI_MAX_VOICES == DESCANT_MAX_VOICES);

typedef struct {
    size_t voice_count;
    GString *line;
    DescantEnsembleFrame previous_frame;
    gint64 next_frame_index; /* index of the next 10 ms frame to print */
} PrintState;

/* Prints the pitches of @nearest, each interpolated by @fraction toward the same note in @other. */
static void print_frame(PrintState *state, const DescantEnsembleFrame *nearest,
                        const DescantEnsembleFrame *other, float fraction)
{
    constexpr float same_note_semitones = 0.7f;
    float hz[DESCANT_MAX_VOICES] = {};
    for (size_t i = 0; i < MIN(nearest->count, state->voice_count); i++) {
        float midi = nearest->pitches[i].midi;
        for (size_t k = 0; k < other->count; k++)
            if (fabsf(other->pitches[k].midi - nearest->pitches[i].midi) < same_note_semitones)
                midi =
                    nearest->pitches[i].midi + fraction * (other->pitches[k].midi - nearest->pitches[i].midi);
        const float pitch_hz = (float)descant_midi_to_hz(midi);
        size_t index = i;
        for (; index > 0 && hz[index - 1] > pitch_hz; index--)
            hz[index] = hz[index - 1];
        hz[index] = pitch_hz;
    }

    GString *line = g_string_truncate(state->line, 0);
    descant_csv_append_number(line, descant_frame_index_to_seconds(state->next_frame_index++), 2);
    for (size_t i = 0; i < state->voice_count; i++)
        descant_csv_append_number(g_string_append_c(line, ','), hz[i], hz[i] > 0 ? 3 : 0);
    puts(line->str);
}

static void on_ensemble_frame(void *data, const DescantEnsembleFrame *frame)
{
    PrintState *state = data;
    while (state->next_frame_index <= frame->index * DESCANT_ENSEMBLE_STEP_HOPS) {
        const float offset_fraction =
            (float)(frame->index * DESCANT_ENSEMBLE_STEP_HOPS - state->next_frame_index) /
            DESCANT_ENSEMBLE_STEP_HOPS;
        if (offset_fraction > 0.5f)
            print_frame(state, &state->previous_frame, frame, 1 - offset_fraction);
        else
            print_frame(state, frame, &state->previous_frame, offset_fraction);
    }
    state->previous_frame = *frame;
}

CliStatus cli_print_voice_pitches(const char *path, int voice_count)
{
    g_autoptr(DescantSource) recording = cli_open_recording(path);
    if (!recording)
        return CLI_FAILED;
    fputs("time_s", stdout);
    for (int voice = 1; voice <= voice_count; voice++)
        printf(",f%d_hz", voice);
    putchar('\n');

    g_autoptr(GString) line = g_string_new(nullptr);
    PrintState state = {.voice_count = (size_t)voice_count, .line = line};
    g_autoptr(DescantRehearsalSummary) summary = descant_summarize_rehearsal(
        recording, &(DescantRehearsalOptions){.frame_func = on_ensemble_frame, .data = &state}, nullptr,
        nullptr);
    while (descant_frame_index_to_seconds(state.next_frame_index) < summary->duration_s)
        print_frame(&state, &state.previous_frame, &state.previous_frame, 0);
    cli_warn_if_corrupt(path, recording);
    return CLI_OK;
}

#include "practice/sing_back.h"

#include <glib/gi18n-lib.h>

#include "audio/decoder.h"
#include "base/error.h"
#include "dsp/samples.h"
#include "engine/analysis.h"

/* Loop boundaries are arbitrary and would click without a fade. */
static void apply_fades(GArray *sample_array)
{
    float *samples = descant_samples_get_data(sample_array);
    const guint fade_samples = MIN(sample_array->len / 2, DESCANT_RATE_HZ / 100);
    for (guint i = 0; i < fade_samples; i++) {
        samples[i] *= (float)i / (float)fade_samples;
        samples[sample_array->len - 1 - i] *= (float)i / (float)fade_samples;
    }
}

static void extract_melody(DescantExercise *exercise, const DescantAnalysis *analysis,
                           const DescantNotation *notation)
{
    const double tonic =
        round(descant_sounding_to_tuned_midi(notation, descant_analysis_get_note(analysis, 0)->midi));
    exercise->tonic_midi = (int)tonic;
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        const DescantStep step = {.semitones =
                                      (float)(descant_sounding_to_tuned_midi(notation, note->midi) - tonic),
                                  .start_beats = (float)note->start_s,
                                  .beats = (float)(note->end_s - note->start_s)};
        g_array_append_val(exercise->steps, step);
    }
    exercise->pitch_contour = descant_samples_new(analysis->frames->len);
    for (guint i = 0; i < analysis->frames->len; i++) {
        const DescantAnalysisFrame *frame = &g_array_index(analysis->frames, DescantAnalysisFrame, i);
        descant_samples_get_data(exercise->pitch_contour)[i] =
            frame->sung && frame->f0_hz > 0
                ? (float)(descant_hz_to_tuned_midi(notation, frame->f0_hz) - tonic)
                : NAN;
    }
}

DescantExercise *descant_sing_back_load(const char *path, DescantSpan span, const char *title,
                                        const DescantNotation *notation, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    if (span.end_s - span.start_s > DESCANT_MAX_SING_BACK_S) {
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("the loop is longer than a minute"));
        return nullptr;
    }
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    if (!decoder)
        return nullptr;
    decoder->seek(decoder, span.start_s);
    g_autoptr(GArray) samples = descant_source_read_all(decoder, span.end_s - span.start_s);
    apply_fades(samples);
    g_autoptr(DescantSource) phrase_source = descant_source_new_for_samples(samples);
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_source(
        phrase_source, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES});
    if (analysis->notes->len == 0 || analysis->notes->len > DESCANT_MAX_STEPS) {
        descant_set_error(error, DESCANT_ERROR_DATA, "%s",
                          analysis->notes->len ? _("the loop has too many notes")
                                               : _("nobody sings in the loop"));
        return nullptr;
    }
    /* Progress charts group by name, so each phrase needs a distinct one. */
    g_autofree char *basename = g_filename_display_basename(path);
    g_autofree char *name =
        g_strdup_printf("phrase:%s:%ld-%ld", basename, lround(span.start_s), lround(span.end_s));
    DescantExercise *exercise = descant_exercise_new(name, title);
    exercise->instructions = g_strdup(_("Listen to the phrase, then sing it back over its own trace."));
    exercise->samples = g_steal_pointer(&samples);
    extract_melody(exercise, analysis, notation);
    return exercise;
}

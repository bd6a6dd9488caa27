#include "engine/experiment.h"

#include "audio/decoder.h"

constexpr double SYNTH_DURATION_S = 2.5;

GArray *descant_read_excerpt(const char *path, double start_s, double *length_s, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    if (!decoder)
        return nullptr;
    *length_s = decoder->length_s;
    start_s = fmin(start_s, decoder->length_s - DESCANT_EXCERPT_DURATION_S);
    if (start_s > 0)
        decoder->seek(decoder, start_s);
    return descant_source_read_all(decoder, DESCANT_EXCERPT_DURATION_S);
}

DescantAnalysis *descant_analyze_effect(GArray *samples, const DescantEffect *effect, DescantTuning tuning)
{
    g_autoptr(DescantEffectControl) control = descant_effect_control_new(effect);
    g_autoptr(DescantSource) source =
        descant_effect_source_new(descant_source_new_for_samples(samples), control);
    return descant_analysis_new_from_source(
        source,
        &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_SPECTRUM, .tuning = tuning, .thread_count = 1});
}

DescantAnalysis *descant_analyze_voice(const DescantVoice *voice, DescantTuning tuning)
{
    g_autoptr(GArray) samples = descant_synthesize_note(voice, SYNTH_DURATION_S, 1);
    return descant_analyze_effect(samples, &DESCANT_EFFECT_NONE, tuning);
}

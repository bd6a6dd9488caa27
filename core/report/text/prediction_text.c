#include "report/text/prediction_text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "music/note_names.h"

/* In log odds: about 3 percentage points at a posterior of 0.5. */
constexpr float MIN_EVIDENCE = 0.12f;

const char *descant_prediction_kind_get_description(DescantPredictionKind kind)
{
    static const char *const sentences[DESCANT_PREDICTION_KIND_COUNT] = {
        [DESCANT_PREDICTION_SINGER] =
            N_("How much this sounds like classically trained singers: a style, not a grade."),
        [DESCANT_PREDICTION_GENDER] =
            N_("Whether this sound is more like men’s or women’s voices; it says nothing of the person."),
        [DESCANT_PREDICTION_SCALE] =
            N_("Which step of the major scale this is, in any octave of the chosen key."),
        [DESCANT_PREDICTION_USER_MODEL] = N_("Which of your model’s classes this sounds most like."),
    };
    return _(sentences[kind]);
}

double descant_compute_displayed_vibrato(double singer_score, double tone)
{
    return (rint(100 * singer_score) - rint(100 * tone)) / 100;
}

char *descant_format_gender(double male_posterior)
{
    const double confidence = fmax(male_posterior, 1 - male_posterior);
    if (confidence < DESCANT_MIN_GENDER_CONFIDENCE)
        return g_strdup(_("unsure"));
    return g_strdup_printf(_("%s %.0f %%"), male_posterior > 0.5 ? _("male") : _("female"), 100 * confidence);
}

/* Regions: the lowest harmonics, the vowel formants, the singer's formant, and above. Adjacent levels are
 * correlated, so only their summed evidence is meaningful. */
static int hz_to_region(float hz)
{
    return (hz > 450) + (hz > 2100) + (hz > 4200);
}

void descant_prediction_find_evidence_bands(const DescantPrediction *prediction,
                                            DescantEvidenceBand *positive_band,
                                            DescantEvidenceBand *negative_band)
{
    g_return_if_fail(prediction != nullptr);
    const bool is_scale = prediction->kind == DESCANT_PREDICTION_SCALE;
    constexpr float margin = 1.04f;
    *positive_band = *negative_band = (DescantEvidenceBand){};
    for (guint first = 0, end; first < prediction->marker_count; first = end) {
        const DescantMarker *markers = prediction->markers;
        float evidence = markers[first].evidence;
        for (end = first + 1; !is_scale && end < prediction->marker_count &&
                              hz_to_region(markers[end].hz) == hz_to_region(markers[first].hz);
             end++)
            evidence += markers[end].evidence;
        DescantEvidenceBand *band = evidence > 0 ? positive_band : negative_band;
        if (fabsf(evidence) > MAX(fabsf(band->evidence), MIN_EVIDENCE))
            *band = (DescantEvidenceBand){markers[first].hz / margin, markers[end - 1].hz * margin, evidence};
    }
}

static char *format_rejection(DescantRejectionReason rejection_reason)
{
    static const char *const sentences[DESCANT_REJECTION_COUNT] = {
        [DESCANT_REJECTION_TOO_QUIET] = N_("It is too quiet to tell; try moving closer to the microphone."),
        [DESCANT_REJECTION_NOT_SINGING] = N_("Only sung notes are scored."),
        [DESCANT_REJECTION_CLIPPING] =
            N_("The sound is clipping, which changes its tone; turn the input down or step back."),
        [DESCANT_REJECTION_NARROW_BAND] = N_("This recording lacks the treble that the score reads, as on a "
                                             "telephone or a Bluetooth headset."),
        [DESCANT_REJECTION_OUT_OF_DISTRIBUTION] = N_("This sound is unlike any that the model learned from."),
        [DESCANT_REJECTION_MULTIPLE_VOICES] =
            N_("This sounds like several voices, and the score is for one alone."),
        [DESCANT_REJECTION_BETWEEN_NOTES] = N_("This pitch lies between the notes of the key."),
        [DESCANT_REJECTION_TOO_HIGH] = N_("So high a note has too few harmonics for a fair score."),
    };
    return g_strdup(_(sentences[rejection_reason]));
}

/* Returns: (transfer full) (nullable): as in "the sound near 2.8 kHz". */
static char *format_band(DescantEvidenceBand band)
{
    if (band.evidence == 0)
        return nullptr;
    const double center_hz = sqrtf(band.low_hz * band.high_hz);
    if (band.high_hz > 1.35f * band.low_hz && band.high_hz >= 1000)
        return g_strdup_printf(_("the sound from %.1f to %.1f kHz"), band.low_hz / 1000, band.high_hz / 1000);
    return center_hz >= 1000 ? g_strdup_printf(_("the sound near %.1f kHz"), center_hz / 1000)
                             : g_strdup_printf(_("the sound near %.0f Hz"), 10 * round(center_hz / 10));
}

/* Names the input with the largest evidence in the direction of @sign. Returns: (transfer full) (nullable) */
static char *format_main_cause(const DescantPrediction *prediction, DescantEvidenceBand band, float sign)
{
    const float pitch_evidence = sign * prediction->pitch_evidence,
                spectrum_evidence = MAX(sign * band.evidence, MIN_EVIDENCE);
    const float vibrato_evidence = sign * prediction->vibrato_evidence;
    if (vibrato_evidence > MAX(pitch_evidence, spectrum_evidence))
        return g_strdup(prediction->kind == DESCANT_PREDICTION_SINGER ? _("the even vibrato")
                                                                      : _("the amount of vibrato"));
    return pitch_evidence > spectrum_evidence ? g_strdup(_("the pitch")) : format_band(band);
}

static char *format_singer_explanation(const char *positive_cause, const char *negative_cause)
{
    /* Translators: each %s is a phrase such as "the sound near 2.8 kHz" or "the even vibrato". */
    if (positive_cause && negative_cause)
        return g_strdup_printf(_("Just now %s raises the score and %s lowers it."), positive_cause,
                               negative_cause);
    return positive_cause ? g_strdup_printf(_("Just now %s raises the score."), positive_cause)
                          : g_strdup_printf(_("Just now %s lowers the score."), negative_cause);
}

static const char *get_class_name(const DescantPrediction *prediction, const DescantModel *user_model,
                                  guint class_index)
{
    if (prediction->kind == DESCANT_PREDICTION_USER_MODEL)
        return descant_model_get_class_name(user_model, class_index);
    if (prediction->kind == DESCANT_PREDICTION_SCALE)
        return descant_get_solfa_name(descant_major_degree_to_semitones(class_index));
    return class_index == 0 ? _("male") : _("female");
}

char *descant_prediction_format_explanation(const DescantPrediction *prediction,
                                            const DescantModel *user_model)
{
    g_return_val_if_fail(prediction != nullptr, nullptr);
    if (prediction->rejection_reason)
        return format_rejection(prediction->rejection_reason);
    DescantEvidenceBand positive_band, negative_band;
    descant_prediction_find_evidence_bands(prediction, &positive_band, &negative_band);
    g_autofree char *positive_cause = format_main_cause(prediction, positive_band, 1),
                    *negative_cause = format_main_cause(prediction, negative_band, -1);
    if (!positive_cause && !negative_cause)
        return g_strdup(_("Just now no part of the sound pulls either way."));
    if (prediction->kind == DESCANT_PREDICTION_SINGER)
        return format_singer_explanation(positive_cause, negative_cause);

    const bool is_binary = prediction->class_count == 2;
    const char *target_class_name =
        get_class_name(prediction, user_model, is_binary ? 0 : prediction->best_class);
    /* The text refers to the last second because, in a fast passage, the tuner already shows a later note. */
    if (prediction->kind == DESCANT_PREDICTION_SCALE)
        return g_strdup_printf(_("The last second of singing points to “%s”."), target_class_name);
    /* Translators: a phrase such as "the sound near 2.8 kHz" or "the pitch", then the name of a class. */
    if (positive_cause && negative_cause && is_binary)
        return g_strdup_printf(_("Just now %s points to “%s” and %s to “%s”."), positive_cause,
                               target_class_name, negative_cause, get_class_name(prediction, user_model, 1));
    if (positive_cause || is_binary)
        return g_strdup_printf(
            _("Just now %s points to “%s”."), positive_cause ? positive_cause : negative_cause,
            positive_cause ? target_class_name : get_class_name(prediction, user_model, 1));
    return g_strdup_printf(_("Just now %s points away from “%s”."), negative_cause, target_class_name);
}

const char *descant_rejection_reason_to_string(DescantRejectionReason rejection_reason)
{
    static const char *const phrases[DESCANT_REJECTION_COUNT] = {
        [DESCANT_REJECTION_NONE] = N_("scored"),
        [DESCANT_REJECTION_TOO_QUIET] = N_("too quiet"),
        [DESCANT_REJECTION_NOT_SINGING] = N_("not singing"),
        [DESCANT_REJECTION_CLIPPING] = N_("clipping"),
        [DESCANT_REJECTION_NARROW_BAND] = N_("too little treble in the recording"),
        [DESCANT_REJECTION_OUT_OF_DISTRIBUTION] = N_("not sure: an unfamiliar sound"),
        [DESCANT_REJECTION_MULTIPLE_VOICES] = N_("not sure: several voices"),
        [DESCANT_REJECTION_BETWEEN_NOTES] = N_("between notes"),
        [DESCANT_REJECTION_TOO_HIGH] = N_("not sure: a very high note"),
    };
    return _(phrases[rejection_reason]);
}

#include "report/text/prediction_display.h"

#include <glib/gi18n.h>

#include "report/text/prediction_text.h"

constexpr int DEBOUNCE_FRAMES = 3;

DescantPredictionDisplay descant_prediction_display_create(DescantPredictionKind kind,
                                                           const DescantModel *model)
{
    return (DescantPredictionDisplay){kind, model, .rejection_reason = DESCANT_REJECTION_TOO_QUIET,
                                      .rejected_frame_count = DEBOUNCE_FRAMES};
}

void descant_prediction_display_update(DescantPredictionDisplay *display, const DescantPrediction *prediction)
{
    g_return_if_fail(display != nullptr && prediction != nullptr);
    const bool accepted = prediction->rejection_reason == DESCANT_REJECTION_NONE;
    if (accepted) {
        display->prediction = *prediction;
        display->has_prediction = true;
    }
    display->rejected_frame_count = accepted ? 0 : MIN(display->rejected_frame_count + 1, DEBOUNCE_FRAMES);
    if (accepted || display->rejected_frame_count == DEBOUNCE_FRAMES)
        display->rejection_reason = prediction->rejection_reason;
}

bool descant_prediction_display_sync_with_tuner(DescantPredictionDisplay *display, const DescantTuner *tuner,
                                                const DescantNotation *notation)
{
    g_return_val_if_fail(display != nullptr && tuner != nullptr && notation != nullptr, false);
    const int tuner_midi = (int)lround(descant_sounding_to_tuned_midi(notation, tuner->midi));
    const int predicted_pitch =
        notation->tonic + descant_major_degree_to_semitones(display->prediction.best_class);
    const bool was_stale = display->is_stale;
    display->is_stale = descant_semitones_to_pitch_class(tuner_midi - predicted_pitch) != 0;
    return display->is_stale != was_stale;
}

const char *descant_prediction_display_get_title(const DescantPredictionDisplay *display)
{
    g_return_val_if_fail(display != nullptr, nullptr);
    static const char *const titles[] = {N_("Singer"), N_("Voice"), N_("Scale")};
    return display->kind == DESCANT_PREDICTION_USER_MODEL ? descant_model_get_title(display->model)
                                                          : _(titles[display->kind]);
}

const char *descant_prediction_display_get_class_name(const DescantPredictionDisplay *display,
                                                      guint class_index)
{
    g_return_val_if_fail(display != nullptr, nullptr);
    switch (display->kind) {
    case DESCANT_PREDICTION_SINGER:
        return class_index == 0 ? _("trained") : _("untrained");
    case DESCANT_PREDICTION_GENDER:
        return class_index == 0 ? _("male") : _("female");
    case DESCANT_PREDICTION_SCALE:
        return descant_get_solfa_name(descant_major_degree_to_semitones(class_index));
    default:
        return descant_model_get_class_name(display->model, class_index);
    }
}

guint descant_prediction_display_get_class_count(const DescantPredictionDisplay *display)
{
    g_return_val_if_fail(display != nullptr, 0);
    if (display->kind == DESCANT_PREDICTION_USER_MODEL)
        return descant_model_get_class_count(display->model);
    return display->kind == DESCANT_PREDICTION_SCALE ? DESCANT_SCALE_DEGREES : 2;
}

static bool is_unreliable(const DescantPredictionDisplay *display)
{
    return display->rejection_reason == DESCANT_REJECTION_OUT_OF_DISTRIBUTION ||
           display->rejection_reason == DESCANT_REJECTION_MULTIPLE_VOICES;
}

static bool has_contributions(const DescantPredictionDisplay *display)
{
    return display->has_prediction && !is_unreliable(display);
}

char *descant_prediction_display_format_tone(const DescantPredictionDisplay *display)
{
    g_return_val_if_fail(display != nullptr && display->kind == DESCANT_PREDICTION_SINGER, nullptr);
    return has_contributions(display) ? g_strdup_printf(_("tone %.0f"), 100.0 * display->prediction.tone)
                                      : g_strdup(_("tone"));
}

char *descant_prediction_display_format_vibrato(const DescantPredictionDisplay *display)
{
    g_return_val_if_fail(display != nullptr && display->kind == DESCANT_PREDICTION_SINGER, nullptr);
    const DescantPrediction *prediction = &display->prediction;
    const double vibrato = descant_compute_displayed_vibrato(prediction->posterior[0], prediction->tone);
    return has_contributions(display) ? g_strdup_printf(_("vibrato +%.0f"), 100 * vibrato)
                                      : g_strdup(_("vibrato"));
}

char *descant_prediction_display_format_summary(const DescantPredictionDisplay *display, bool compact)
{
    g_return_val_if_fail(display != nullptr, nullptr);
    const DescantPrediction *prediction = &display->prediction;
    if (is_unreliable(display))
        return g_strdup(_("not sure"));
    if (display->rejection_reason == DESCANT_REJECTION_BETWEEN_NOTES)
        return g_strdup(descant_rejection_reason_to_string(display->rejection_reason));
    if (!display->has_prediction || display->is_stale)
        return g_strdup("–");
    if (display->kind == DESCANT_PREDICTION_SINGER)
        return g_strdup_printf(_("%.0f %%"), 100.0 * prediction->posterior[0]);
    if (display->kind == DESCANT_PREDICTION_GENDER)
        return descant_format_gender(prediction->posterior[0]);
    if (display->kind == DESCANT_PREDICTION_USER_MODEL && compact)
        return g_strdup_printf(_("%.0f %%"), 100 * prediction->posterior[prediction->best_class]);
    const char *best_class_name = descant_prediction_display_get_class_name(display, prediction->best_class);
    if (display->kind == DESCANT_PREDICTION_SCALE)
        return g_strdup(best_class_name);
    /* Translators: a class and its probability, as in "alto 83 %". */
    return g_strdup_printf(_("%s %.0f %%"), best_class_name,
                           100 * prediction->posterior[prediction->best_class]);
}

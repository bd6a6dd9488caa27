#include "ui/pages/practice/result_card.h"

#include <glib/gi18n.h>

#include "practice/assessment_summary.h"
#include "report/plot/practice_plot.h"
#include "report/text/analysis_text.h"
#include "ui/widgets/canvas.h"

struct _DescantResultCard {
    GtkBox parent_instance;
    DescantExercise *exercise; /* (owned) (nullable) */
    GPtrArray *attempts;       /* (owned) (nullable) */

    GtkLabel *title, *summary, *key_notice, *singer, *voice, *scale;
    GtkWidget *assessment_box, *singer_tile, *voice_tile;
    GtkBox *feedback_box;
    DescantCanvas *tuning;
};

G_DEFINE_FINAL_TYPE(DescantResultCard, descant_result_card, GTK_TYPE_BOX)

/* Returns: (transfer full) */
static char *format_summary(const DescantExercise *exercise, const GPtrArray *attempts)
{
    guint in_tune_count = 0;
    const guint note_count = attempts->len * exercise->steps->len;
    for (guint i = 0; i < note_count; i++) {
        const DescantAssessment *assessment = attempts->pdata[i / exercise->steps->len];
        in_tune_count +=
            assessment->notes[i % assessment->note_count].outcome == DESCANT_NOTE_OUTCOME_IN_TUNE;
    }
    return g_strdup_printf(
        exercise->kind == DESCANT_EXERCISE_SIREN
            ? ngettext("%u of %u turning point reached", "%u of %u turning points reached", note_count)
            : ngettext("%u of %u note in tune", "%u of %u notes in tune", note_count),
        in_tune_count, note_count);
}

static void update_predictions(DescantResultCard *self, const DescantExerciseRunner *runner)
{
    const float scale_fraction = descant_exercise_runner_compute_scale_probability(runner, self->attempts);
    g_autofree char *singer =
        descant_analysis_format_prediction(runner->analysis, DESCANT_PREDICTION_SINGER, nullptr);
    g_autofree char *voice =
        descant_analysis_format_prediction(runner->analysis, DESCANT_PREDICTION_GENDER, nullptr);
    g_autofree char *scale = g_strdup_printf(_("%.0f %%"), 100 * scale_fraction);
    gtk_label_set_text(self->singer, singer);
    gtk_label_set_text(self->voice, voice);
    gtk_label_set_text(self->scale, scale);
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->scale)), !isnan(scale_fraction));
}

static void update_tiles(DescantResultCard *self, DescantResults *results)
{
    gtk_widget_set_visible(self->singer_tile,
                           descant_results_has_prediction_kind(results, DESCANT_PREDICTION_SINGER));
    gtk_widget_set_visible(self->voice_tile,
                           descant_results_has_prediction_kind(results, DESCANT_PREDICTION_GENDER));
}

static void update_feedback(DescantResultCard *self, const DescantAdvice *feedback)
{
    GtkWidget *label = gtk_widget_get_first_child(GTK_WIDGET(self->feedback_box));
    for (int i = 0; i < DESCANT_MAX_REMARKS; i++, label = gtk_widget_get_next_sibling(label)) {
        gtk_label_set_text(GTK_LABEL(label), feedback->remarks[i] ? feedback->remarks[i] : "");
        gtk_widget_set_visible(label, feedback->remarks[i] != nullptr);
    }
    gtk_label_set_text(self->key_notice,
                       feedback->transposition_notice ? feedback->transposition_notice : "");
    gtk_widget_set_visible(GTK_WIDGET(self->key_notice), feedback->transposition_notice != nullptr);
}

void descant_result_card_set_result(DescantResultCard *self, const DescantExerciseRunner *runner,
                                    GPtrArray *attempts, const DescantAdvice *feedback)
{
    g_return_if_fail(DESCANT_IS_RESULT_CARD(self) && runner != nullptr);
    g_clear_pointer(&self->exercise, descant_exercise_free);
    g_clear_pointer(&self->attempts, g_ptr_array_unref);
    self->exercise = descant_exercise_create_excerpt(runner->exercise, 0, runner->exercise->steps->len);
    self->attempts = g_ptr_array_ref(attempts);

    const bool has_sung_notes =
        !isnan(descant_summarize_attempts(attempts, &runner->options.notation).metrics.tuning_cents);
    g_autofree char *summary = format_summary(self->exercise, attempts);
    g_autofree char *assessment_text =
        descant_format_assessments(self->exercise, attempts, &runner->options.notation);
    gtk_label_set_text(self->title, self->exercise->title);
    gtk_label_set_text(self->summary,
                       has_sung_notes ? summary : _("Check the microphone’s level, and try again."));
    gtk_widget_set_visible(self->assessment_box, has_sung_notes);
    descant_canvas_set_accessible_value(self->tuning, assessment_text);
    gtk_widget_queue_draw(GTK_WIDGET(self->tuning));
    update_predictions(self, runner);
    update_feedback(self, feedback);
}

static void draw_tuning(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantResultCard *self = data;
    if (self->attempts)
        descant_plot_assessments(cr, style, area, self->exercise, self->attempts);
}

static void descant_result_card_finalize(GObject *object)
{
    DescantResultCard *self = DESCANT_RESULT_CARD(object);
    g_clear_pointer(&self->exercise, descant_exercise_free);
    g_clear_pointer(&self->attempts, g_ptr_array_unref);
    G_OBJECT_CLASS(descant_result_card_parent_class)->finalize(object);
}

static void descant_result_card_class_init(DescantResultCardClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_result_card_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/result_card.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, title);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, summary);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, key_notice);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, singer);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, voice);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, scale);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, assessment_box);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, singer_tile);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, voice_tile);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, feedback_box);
    gtk_widget_class_bind_template_child(widget_class, DescantResultCard, tuning);
}

static void descant_result_card_init(DescantResultCard *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantResultCard *descant_result_card_new(DescantSettings *settings, DescantResults *results)
{
    DescantResultCard *self = g_object_new(DESCANT_TYPE_RESULT_CARD, nullptr);
    descant_canvas_set_view(
        self->tuning, settings,
        &(DescantView){
            .name = _("Each note’s tuning"), .draw = draw_tuning, .data = self, .presentable = true});
    g_signal_connect_object(results, "prediction-kinds-changed", G_CALLBACK(update_tiles), self,
                            G_CONNECT_SWAPPED);
    update_tiles(self, results);
    return self;
}

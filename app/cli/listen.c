#include <glib-unix.h>
#include <stdio.h>

#include "analysis/bayes/model.h"
#include "app/cli/commands.h"
#include "app/cli/scoring_options.h"
#include "base/json_line.h"
#include "engine/live.h"
#include "music/note_names.h"

constexpr int POLL_INTERVAL_MS = 20;
constexpr int RECONNECT_TIMEOUT_US = 10 * G_USEC_PER_SEC;

typedef struct {
    DescantLive *live;
    const CliScoringOptions *scoring;
    gboolean json;
    double duration_s;
    DescantPrediction predictions[DESCANT_PREDICTION_KIND_COUNT]; /* the latest prediction of each kind */
    DescantLiveStatus status;
    const char *input_name; /* (nullable) */
    gint64 last_capture_time_us;
    bool has_captured, has_printed;
    bool finished;
    CliStatus exit_status;
} ListenState;

static bool is_prediction_valid(const DescantPrediction *prediction)
{
    return prediction->class_count > 0 && prediction->rejection_reason == DESCANT_REJECTION_NONE;
}

static void add_first_class(GString *line, const char *key, const DescantPrediction *prediction)
{
    descant_json_line_add_number(line, key, is_prediction_valid(prediction) ? prediction->posterior[0] : NAN,
                                 4);
}

static void add_all_classes(GString *line, const char *key, const DescantPrediction *prediction)
{
    descant_json_line_add_raw(line, key, is_prediction_valid(prediction) ? "[" : "null");
    if (!is_prediction_valid(prediction))
        return;
    for (guint i = 0; i < prediction->class_count; i++)
        descant_json_line_add_number(line, nullptr, prediction->posterior[i], 4);
    g_string_append_c(line, ']');
}

static void print_json(const ListenState *state, const DescantAnalysisFrame *frame)
{
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_number(line, "time", descant_frame_index_to_seconds(frame->index), 1);
    descant_json_line_add_number(line, "f0_hz", frame->f0_hz, 2);
    add_first_class(line, "singer", &state->predictions[DESCANT_PREDICTION_SINGER]);
    add_first_class(line, "male", &state->predictions[DESCANT_PREDICTION_GENDER]);
    add_all_classes(line, "scale", &state->predictions[DESCANT_PREDICTION_SCALE]);
    if (state->scoring->model)
        add_all_classes(line, "own", &state->predictions[DESCANT_PREDICTION_USER_MODEL]);
    const DescantPrediction *singer = &state->predictions[DESCANT_PREDICTION_SINGER];
    const double tone = is_prediction_valid(singer) ? singer->tone : NAN;
    descant_json_line_add_number(line, "singer_tone", tone, 4);
    descant_json_line_add_number(line, "singer_vibrato", singer->posterior[0] - tone, 4);
    printf("%s}\n", line->str);
}

static void print_cells(const char *time, const char *note, const char *singer, const char *male,
                        const char *scale, const char *user_class)
{
    const char *const cells[] = {time, note, singer, male, scale};
    const int widths[] = {7, 11, 7, 7, 7};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        printf("%s%*s ", cells[i], cli_compute_padding(cells[i], widths[i]), "");
    puts(user_class);
}

static void print_header(const ListenState *state)
{
    const DescantModel *model = state->scoring->model;
    print_cells(_("Time"), _("Note"), _("Singer"), _("Male"), _("Scale"),
                model ? descant_model_get_title(model) : "");
}

static char *format_percent(const DescantPrediction *prediction)
{
    return is_prediction_valid(prediction) ? g_strdup_printf("%.0f %%", 100 * prediction->posterior[0])
                                           : g_strdup("-");
}

static void print_row(const ListenState *state, const DescantAnalysisFrame *frame)
{
    const DescantNotation notation = state->scoring->notation;
    const DescantPrediction *scale = &state->predictions[DESCANT_PREDICTION_SCALE],
                            *user_prediction = &state->predictions[DESCANT_PREDICTION_USER_MODEL];
    const double midi = descant_hz_to_tuned_midi(&notation, frame->center_hz);
    g_autofree char *time = g_strdup_printf("%.1f", descant_frame_index_to_seconds(frame->index));
    g_autofree char *note =
        frame->center_hz > 0
            ? g_strdup_printf("%s %+d", descant_format_note_name(&notation, (int)lround(midi)).text,
                              (int)lround(descant_compute_cents_offset(midi)))
            : g_strdup("-");
    g_autofree char *singer = format_percent(&state->predictions[DESCANT_PREDICTION_SINGER]);
    g_autofree char *male = format_percent(&state->predictions[DESCANT_PREDICTION_GENDER]);
    print_cells(time, note, singer, male,
                is_prediction_valid(scale)
                    ? descant_get_solfa_name(descant_major_degree_to_semitones(scale->best_class))
                    : "-",
                is_prediction_valid(user_prediction)
                    ? descant_model_get_class_name(state->scoring->model, user_prediction->best_class)
                    : "");
}

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    ListenState *state = data;
    if (state->finished || frame->index == 0 || frame->index % DESCANT_CLASSIFIER_FRAME_HOPS != 0)
        return;
    /* A gap in the input can span the end of the requested duration. */
    state->finished = descant_frame_index_to_seconds(frame->index - DESCANT_CLASSIFIER_FRAME_HOPS) >=
                      state->duration_s - 1e-6;
    if (state->finished)
        return;
    if (!state->has_printed && !state->json)
        print_header(state);
    state->has_printed = true;
    (state->json ? print_json : print_row)(state, frame);
    state->finished =
        fflush(stdout) != 0 || descant_frame_index_to_seconds(frame->index) >= state->duration_s - 1e-6;
}

static void on_prediction(void *data, const DescantPrediction *prediction)
{
    ((ListenState *)data)->predictions[prediction->kind] = *prediction;
}

static void stop_with_error(ListenState *state, const char *reason)
{
    cli_print_warning(nullptr, reason);
    state->exit_status = CLI_FAILED;
    state->finished = true;
}

static bool has_inputs(DescantLive *live)
{
    g_autoptr(GPtrArray) inputs = descant_live_dup_inputs(live);
    return inputs->len > 0;
}

static void report_status_change(ListenState *state, const DescantLiveStatus *previous)
{
    const DescantLiveStatus *current = &state->status;
    const gint64 now_us = g_get_monotonic_time();
    if (current->state == DESCANT_LIVE_CAPTURING) {
        state->last_capture_time_us = now_us;
        state->has_captured = true;
    }
    /* The label is set when a device is selected, even if it then fails to open. */
    if (current->state == DESCANT_LIVE_NO_MICROPHONE && !state->has_captured)
        stop_with_error(state, *current->input_label ? _("the microphone cannot be opened")
                               : state->input_name && has_inputs(state->live)
                                   ? _("there is no such input; “descant-cli devices” lists them")
                                   : _("no microphone was found"));
    else if (now_us - state->last_capture_time_us > RECONNECT_TIMEOUT_US)
        stop_with_error(state, state->has_captured ? _("the microphone did not come back")
                                                   : _("the sound server does not respond"));
    else if (current->state == DESCANT_LIVE_INPUT_LOST && previous->state != DESCANT_LIVE_INPUT_LOST)
        cli_print_warning(nullptr, _("the microphone has gone; waiting for it"));

    if (current->lost_input_s > previous->lost_input_s) {
        g_autofree char *message =
            g_strdup_printf(_("%.2f s of sound was lost"), current->lost_input_s - previous->lost_input_s);
        cli_print_warning(nullptr, message);
    }
}

static void on_overflow([[maybe_unused]] void *data, const DescantOverflow *overflow)
{
    g_autofree char *message = g_strdup_printf(
        _("%.2f s of results were lost because the output was not read in time"), overflow->duration_s);
    cli_print_warning(nullptr, message);
}

static gboolean poll_results(void *data)
{
    ListenState *state = data;
    const DescantLiveStatus previous = state->status;
    state->status = descant_live_get_status(state->live);
    report_status_change(state, &previous);
    descant_live_poll(state->live, &(DescantSink){.on_frame = on_frame,
                                                  .on_prediction = on_prediction,
                                                  .on_overflow = on_overflow,
                                                  .data = state});
    return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(void *data)
{
    ((ListenState *)data)->finished = true;
    return G_SOURCE_CONTINUE;
}

CliStatus cli_run_listen(int argc, char **argv)
{
    g_auto(CliScoringOptions) scoring = {};
    g_autofree char *input = nullptr;
    int channel = 0;
    ListenState state = {.scoring = &scoring, .duration_s = INFINITY};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &state.json, N_("Print one JSON line each 0.1 s"), nullptr},
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &state.duration_s,
         N_("Stop after N seconds, rather than at Ctrl+C"), "N"},
        {"input", 0, 0, G_OPTION_ARG_STRING, &input, N_("A microphone that “devices” lists"), N_("NAME")},
        {"channel", 0, 0, G_OPTION_ARG_INT, &channel, N_("Use channel N, from 1, rather than find the voice"),
         "N"},
        CLI_SCORING_OPTIONS(&scoring),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {.summary =
                                  N_("Prints the pitch and the scores at the microphone ten times a second."),
                              .options = options};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands)
        return CLI_USAGE_ERROR;
    if (!(state.duration_s > 0))
        return cli_report_usage_error(_("--seconds must be more than 0"));
    if (channel < 0 || channel > DESCANT_MAX_CHANNELS)
        return cli_report_usage_error(_("--channel must be from 1 to %d"), DESCANT_MAX_CHANNELS);
    const CliStatus status = cli_scoring_options_resolve(&scoring);
    if (status != CLI_OK)
        return status;

    g_autoptr(DescantLive) live = state.live = descant_live_new();
    descant_live_set_tuning(live, scoring.tuning);
    descant_live_set_user_model(live, scoring.model);
    state.input_name = input;
    state.last_capture_time_us = g_get_monotonic_time();
    descant_live_start_capture_from(live, &(DescantInputRequest){input, channel - 1, .is_required = true}, 1);
    const guint source_ids[] = {g_timeout_add(POLL_INTERVAL_MS, poll_results, &state),
                                g_unix_signal_add(SIGINT, on_interrupt, &state)};
    while (!state.finished)
        g_main_context_iteration(nullptr, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(source_ids); i++)
        g_source_remove(source_ids[i]);
    return state.exit_status;
}

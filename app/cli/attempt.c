#include "app/cli/attempt.h"

#include "base/error.h"
#include "base/json_line.h"

constexpr int MAX_RECORDING_S = 30 * 60;

DescantAnalysis *cli_analyze_attempt(const char *path, const CliScoringOptions *scoring)
{
    g_autoptr(DescantSource) recording = cli_open_recording(path);
    if (!recording)
        return nullptr;
    if (recording->length_s > MAX_RECORDING_S) {
        g_autoptr(GError) error = nullptr;
        descant_set_error(&error, DESCANT_ERROR_LIMIT,
                          _("it is longer than the 30 minutes that can be marked"));
        cli_report_error(path, error);
        return nullptr;
    }
    DescantAnalysis *analysis = descant_analysis_new_from_source(
        recording, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES, .tuning = scoring->tuning});
    cli_warn_if_corrupt(path, recording);
    return analysis;
}

void cli_add_note_assessment(GString *line, const DescantNoteAssessment *note_assessment)
{
    static const char *const outcome_names[] = {"missed", "in-tune", "flat", "sharp", "wrong"};
    const bool missed = note_assessment->outcome == DESCANT_NOTE_OUTCOME_MISSED;
    descant_json_line_add_number(line, "target_midi", note_assessment->target_midi, 0);
    descant_json_line_add_number(line, "cents", note_assessment->cents, 1);
    descant_json_line_add_string(line, "verdict", outcome_names[note_assessment->outcome]);
    descant_json_line_add_number(line, "cents_in_key", note_assessment->cents_in_key, 1);
    descant_json_line_add_number(line, "octaves", missed ? NAN : (double)note_assessment->octave_offset, 0);
    descant_json_line_add_number(line, "start", missed ? NAN : note_assessment->sung_note.start_s, 2);
    descant_json_line_add_number(line, "end", missed ? NAN : note_assessment->sung_note.end_s, 2);
    descant_json_line_add_number(line, "scoop_cents", missed ? NAN : note_assessment->sung_note.scoop_cents,
                                 1);
    descant_json_line_add_number(line, "fall_cents", missed ? NAN : note_assessment->sung_note.fall_cents, 1);
}

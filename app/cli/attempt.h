/* What `exercise` does alike for exercises and pieces, and its entry point for pieces. */
#pragma once

#include "app/cli/scoring_options.h"
#include "practice/assessment.h"

/* Analyzes the recording at @path, or prints the error. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantAnalysis *cli_analyze_attempt(const char *path, const CliScoringOptions *scoring);

/* Appends the members of a note's JSON object. */
void cli_add_note_assessment(GString *line, const DescantNoteAssessment *note_assessment);

/* @part_number: from 1. */
CliStatus cli_assess_piece(const char *piece_path, int part_number, const char *recording_path,
                           const CliScoringOptions *scoring, bool use_json);

/* User-facing text for a rehearsal, shared by the CLI, the GUI and the reports. No text attributes a note
 * to a section, which one microphone cannot determine. Every char * result is translated and (transfer
 * full). */
#pragma once

#include "engine/rehearsal_summary.h"
#include "music/note_names.h"

/* Spelled according to @chord: the third of E major is G♯ in any key. */
DescantNoteName descant_chord_get_note_name(const DescantChordAnalysis *chord, size_t note_index,
                                            const DescantNotation *notation);
/* Example: "third"; empty for DESCANT_ROLE_NONE. Returns: (transfer none) */
const char *descant_chord_role_get_name(DescantChordRole role);

/* Example: "B♭ major". An unrecognized chord is listed by its notes. */
char *descant_chord_format_name(const DescantChordAnalysis *chord, const DescantNotation *notation);
/* Examples: "The third is 18 cents high", "In tune". */
char *descant_chord_format_tuning(const DescantChordAnalysis *chord, const DescantNotation *notation);

/* Examples: "+18", "−7", "0". */
char *descant_format_cents(float cents);
/* Examples: "12 cents flat", "On pitch". */
char *descant_format_drift(float cents);
/* Why no drift value is available. Returns: (transfer none) (nullable): nullptr for DESCANT_DRIFT_VALID. */
const char *descant_drift_state_get_description(DescantDriftState state);
/* Example: "Against the piano". Returns: (transfer none) */
const char *descant_drift_reference_get_description(DescantDriftReference reference);
/* Example: "Ended 12 cents below the piano"; or why no drift value is available. */
char *descant_run_through_format_drift(const DescantRunThrough *run_through);

/* Example: "Close". Returns: (transfer none) */
const char *descant_get_spread_description(float spread_cents);
/* Example: "Close: a spread of 14 cents, with a ring of −21 dB". */
char *descant_format_blend(const DescantBlend *blend);

/* Examples: "Sank 22 cents", "D minor: The third is 25 cents low". */
char *descant_passage_format_title(const DescantPassage *passage, DescantTemperament temperament,
                                   const DescantNotation *notation);
/* The identifier of @kind in JSON and CSV, e.g. "slip". Returns: (transfer none) */
const char *descant_passage_kind_get_id(DescantPassageKind kind);

/* A synthetic singing lesson: three phrases of four piano notes, each repeated by a voice. */
#pragma once

#include "analysis/analysis_frame.h"
#include "tests/support/support.h"

constexpr double TEST_CALL_RESPONSE_S = 38.0;
constexpr int TEST_CALL_RESPONSE_PHRASE_COUNT = 3;

extern const DescantSpan test_call_response_phrases[TEST_CALL_RESPONSE_PHRASE_COUNT];

/* Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *test_call_response_new(float lowest_midi);

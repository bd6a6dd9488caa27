#include "analysis/voice/note_consonants.h"

/* The minimum difference in vowel_db between a vowel and a consonant. */
constexpr float LEADING_CONSONANT_DB = 3.0f;
constexpr float TRAILING_CONSONANT_DB = 6.0f;
constexpr float PITCH_CHANGE_CONSONANT_DB = 4.0f;

static float compute_mean_vowel_db(const DescantNoteFeatures *features, size_t first, size_t end)
{
    float sum = 0;
    for (size_t i = first; i < end; i++)
        sum += features[i].vowel_db;
    return sum / (float)(end - first);
}

bool descant_is_leading_consonant(const DescantNoteFeatures *features, size_t count, float next_vowel_db)
{
    g_return_val_if_fail(features != nullptr, false);
    constexpr size_t transition_frames = 6;
    float peak_db = DESCANT_SILENCE_DB;
    for (size_t i = 0; i + transition_frames < count; i++)
        peak_db = MAX(peak_db, features[i].vowel_db);
    return next_vowel_db - peak_db > LEADING_CONSONANT_DB;
}

size_t descant_find_vowel_end(const DescantNoteFeatures *features, size_t count)
{
    g_return_val_if_fail(features != nullptr, 0);
    if (count <= DESCANT_MIN_VOWEL_FRAMES)
        return count;
    size_t end =
        MAX(count, DESCANT_MIN_VOWEL_FRAMES + DESCANT_MAX_CONSONANT_FRAMES) - DESCANT_MAX_CONSONANT_FRAMES;
    const float vowel_db = compute_mean_vowel_db(features, end - DESCANT_MIN_VOWEL_FRAMES, end);
    while (end < count && features[end].vowel_db > vowel_db - TRAILING_CONSONANT_DB)
        end++;
    return end;
}

bool descant_has_consonant_at(const DescantNoteFeatures *features, size_t count, size_t index)
{
    g_return_val_if_fail(features != nullptr && index <= count, false);
    constexpr size_t transition_frames = 4;
    if (index < DESCANT_MIN_VOWEL_FRAMES)
        return false;
    const size_t end = index - transition_frames;
    const size_t first = MAX(end, transition_frames + DESCANT_MIN_VOWEL_FRAMES) - DESCANT_MIN_VOWEL_FRAMES;
    float min_db = INFINITY;
    for (size_t i = end; i < MIN(count, end + DESCANT_MAX_CONSONANT_FRAMES); i++)
        min_db = MIN(min_db, features[i].vowel_db);
    return min_db < compute_mean_vowel_db(features, first, end) - PITCH_CHANGE_CONSONANT_DB;
}

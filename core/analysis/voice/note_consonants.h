/* Finds voiced consonants in the frames of a note, by their lower vowel_db. */
#pragma once

#include "analysis/voice/note_features.h"

constexpr int DESCANT_MAX_CONSONANT_FRAMES = 19;
constexpr int DESCANT_MIN_VOWEL_FRAMES = 12;

/* Whether all @count frames of @features are a consonant before a vowel at @next_vowel_db. */
bool descant_is_leading_consonant(const DescantNoteFeatures *features, size_t count, float next_vowel_db);

/* Returns how many of the @count frames of @features precede the next syllable's consonant. */
size_t descant_find_vowel_end(const DescantNoteFeatures *features, size_t count);

/* Whether the level falls at the pitch change at @index of the @count frames of @features. It falls in a
 * consonant, and rises through a scoop. */
bool descant_has_consonant_at(const DescantNoteFeatures *features, size_t count, size_t index);

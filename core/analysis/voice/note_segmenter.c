#include "analysis/voice/note_segmenter.h"

#include <string.h>

#include "analysis/voice/note_consonants.h"
#include "analysis/voice/note_measurement.h"
#include "analysis/voice/pitch_pattern.h"

/* docs/reference/measures.md describes how the thresholds were chosen. */
constexpr int MAX_NOTE_FRAMES = 90 * DESCANT_FRAMES_PER_S;
constexpr int MIN_NOTE_FRAMES = 11;
constexpr int MIN_LEGATO_NOTE_FRAMES = 12; /* between two others, legato */
/* A shorter pitch at the start of a syllable is a scoop into its note. */
constexpr int MAX_SCOOP_FRAMES = 12;
/* So is a longer one that has no plateau and leads to a nearby held pitch. */
constexpr int MAX_LONG_SCOOP_FRAMES = 30;
constexpr float MIN_PLATEAU_FRACTION = 0.8f;
constexpr float PLATEAU_RADIUS_SEMITONES = 0.15f;
constexpr float MAX_LONG_SCOOP_SEMITONES = 2.5f;
constexpr int MIN_SCOOP_TARGET_FRAMES = 18;
/* A slow scoop may begin with a stable pitch of this length. */
constexpr int MAX_SCOOP_START_FRAMES = 14;
constexpr int MIN_SCOOP_SLIDE_FRAMES = 9;
/* For a staccato note, or one in a fast run. */
constexpr int MIN_SHORT_NOTE_FRAMES = 7;
/* A syllable that slides throughout is a note if it is this short, or mostly this near its first pitch. */
constexpr int MAX_SLIDING_NOTE_FRAMES = 40;
constexpr float SLIDING_NOTE_RADIUS_SEMITONES = 1.0f;
/* An unvoiced gap between these lengths ends a note only if an onset or another pitch follows. */
constexpr int MAX_IGNORED_GAP_FRAMES = 2;
constexpr int MAX_GAP_FRAMES = 10;
constexpr int MIN_BRIDGED_FRAMES = 12; /* the minimum length before the gap */
constexpr int STABLE_TIMEOUT_FRAMES = 6;
constexpr int PITCH_AVERAGING_FRAMES = 100;

constexpr float MIN_STEP_SEMITONES = 0.75f;
constexpr float MIN_SYLLABIC_STEP_SEMITONES = 0.55f; /* across a consonant, in syllabic singing */
/* A strong onset begins a note; a weak onset does so only after a gap or with a pitch change, and can move
 * the start of one. */
constexpr float STRONG_ONSET_DB = 2.7f;
constexpr float WEAK_ONSET_DB = 2.0f;
/* Added to STRONG_ONSET_DB as syllable_count falls from MIN_SYLLABIC_COUNT to 0: in held or melismatic
 * singing, a rise is less likely to be a syllable. */
constexpr float HELD_ONSET_MARGIN_DB = 3.0f;
constexpr float MIN_SYLLABIC_COUNT = 1.5f;
constexpr float SYLLABLE_DECAY_FRAMES = 250;

struct DescantNoteSegmenter {
    DescantAnalysisBuffer *buffer;
    DescantNoteFeatureExtractor *feature_extractor;
    DescantPitchPartition *partition;
    gint64 partition_frames; /* the number of frames added to @partition */
    DescantSungNoteFunc func;
    void *data;
    float *scratch;
    DescantSungNote previous_note;
    float syllable_count; /* recent notes that were not legato; decays exponentially */
    /* The note in progress. */
    DescantAnalysisFrame *frames;
    DescantNoteFeatures *frame_features;
    size_t frame_count, gap_frames, frames_since_gap;
    size_t stable_frames; /* frames in which the pitch was stable */
    float stable_midi;
    bool legato;
    bool is_in_run;
    bool has_slow_slide; /* some of its frames would be stable if they were not part of a slide */
};

DescantNoteSegmenter *descant_note_segmenter_new(DescantAnalysisBuffer *buffer)
{
    DescantNoteSegmenter *segmenter = g_new0(DescantNoteSegmenter, 1);
    segmenter->buffer = buffer;
    segmenter->feature_extractor = descant_note_feature_extractor_new(buffer);
    segmenter->partition = descant_pitch_partition_new();
    segmenter->frames = g_new(DescantAnalysisFrame, MAX_NOTE_FRAMES);
    segmenter->frame_features = g_new(DescantNoteFeatures, MAX_NOTE_FRAMES);
    segmenter->scratch = g_malloc_n(MAX_NOTE_FRAMES, DESCANT_NOTE_SCRATCH_PER_FRAME * sizeof(float));
    segmenter->previous_note.end_s = -INFINITY;
    return segmenter;
}

void descant_note_segmenter_free(DescantNoteSegmenter *segmenter)
{
    descant_note_feature_extractor_free(segmenter->feature_extractor);
    g_free(segmenter->partition);
    g_free(segmenter->frames);
    g_free(segmenter->frame_features);
    g_free(segmenter->scratch);
    g_free(segmenter);
}

static bool is_reverberation(const DescantSungNote *note, const DescantSungNote *previous_note)
{
    constexpr double max_gap_s = 0.5;
    constexpr double max_length_s = 0.5;
    constexpr double min_drop_db = 10;
    return (note->is_rejected || !previous_note->is_rejected) &&
           note->start_s - previous_note->end_s < max_gap_s && note->end_s - note->start_s < max_length_s &&
           note->level_db < previous_note->level_db - min_drop_db;
}

/* Begins the next note after the first @frame_count frames. */
static void discard_frames(DescantNoteSegmenter *segmenter, size_t frame_count, bool next_is_legato)
{
    segmenter->frame_count -= frame_count;
    memmove(segmenter->frames, segmenter->frames + frame_count,
            segmenter->frame_count * sizeof *segmenter->frames);
    memmove(segmenter->frame_features, segmenter->frame_features + frame_count,
            segmenter->frame_count * sizeof *segmenter->frame_features);
    segmenter->stable_frames = 0;
    segmenter->legato = next_is_legato;
    segmenter->is_in_run = segmenter->has_slow_slide = false;
}

/* The decision covers the whole note, so that a late gate opening does not move its start. */
static bool is_sung(const DescantAnalysisFrame *frames, size_t frame_count)
{
    size_t voiced_count = 0, sung_count = 0;
    for (size_t i = 0; i < frame_count; i++) {
        voiced_count += frames[i].f0_hz > 0;
        sung_count += frames[i].f0_hz > 0 && frames[i].sung;
    }
    return 2 * sung_count > voiced_count;
}

static long get_min_note_frames(const DescantNoteSegmenter *segmenter, bool next_is_legato)
{
    constexpr double min_rest_s = 0.12;
    const bool is_staccato =
        !segmenter->legato && segmenter->gap_frames > MAX_IGNORED_GAP_FRAMES &&
        descant_frame_index_to_seconds(segmenter->frames[0].index) - segmenter->previous_note.end_s >
            min_rest_s;
    if (segmenter->is_in_run || is_staccato)
        return MIN_SHORT_NOTE_FRAMES;
    return segmenter->legato && next_is_legato ? MIN_LEGATO_NOTE_FRAMES : MIN_NOTE_FRAMES;
}

static void emit_note(DescantNoteSegmenter *segmenter, size_t frame_count, bool next_is_legato)
{
    const bool voicing_continues = segmenter->frames_since_gap > MAX_IGNORED_GAP_FRAMES;
    /* The pitch of the next syllable's consonant would bias that of a short note. */
    if (voicing_continues && !next_is_legato)
        frame_count = descant_find_vowel_end(segmenter->frame_features, frame_count);
    DescantSungNote note = descant_measure_note_with_scratch(segmenter->frames, frame_count,
                                                             segmenter->legato, segmenter->scratch);
    note.is_rejected = !is_sung(segmenter->frames, frame_count);
    if (lround((note.end_s - note.start_s) * DESCANT_FRAMES_PER_S) <
            get_min_note_frames(segmenter, next_is_legato) ||
        (!segmenter->legato && is_reverberation(&note, &segmenter->previous_note)))
        return;
    /* Where voicing continues into the next note, the final pitch is that of the transition. */
    if (next_is_legato || voicing_continues)
        note.fall_cents = NAN;
    segmenter->syllable_count += !segmenter->legato;
    segmenter->previous_note = note;
    segmenter->func(segmenter->data, &note);
}

/* The fraction of the first @frame_count frames that are within @radius_semitones of stable_midi. */
static float compute_plateau_fraction(const DescantNoteSegmenter *segmenter, size_t frame_count,
                                      float radius_semitones)
{
    size_t plateau_count = 0;
    for (size_t i = 0; i < frame_count; i++)
        plateau_count +=
            fabsf(segmenter->frame_features[i].center_midi - segmenter->stable_midi) < radius_semitones;
    return (float)plateau_count / (float)frame_count;
}

static void end_note(DescantNoteSegmenter *segmenter, size_t frame_count, bool next_is_legato)
{
    if (segmenter->stable_frames > 0 ||
        (segmenter->has_slow_slide &&
         (frame_count <= MAX_SLIDING_NOTE_FRAMES ||
          compute_plateau_fraction(segmenter, frame_count, SLIDING_NOTE_RADIUS_SEMITONES) > 0.5f)))
        emit_note(segmenter, frame_count, next_is_legato);
    discard_frames(segmenter, frame_count, next_is_legato);
}

/* The offset of frame @index in the note in progress, which must not be empty. */
static size_t get_offset(const DescantNoteSegmenter *segmenter, gint64 index)
{
    return (size_t)CLAMP(index - segmenter->frames[0].index, 0, (gint64)segmenter->frame_count);
}

/* Returns the index at which the pitch crossed the midpoint between stable_midi and @new_midi. */
static size_t find_crossing(const DescantNoteSegmenter *segmenter, float new_midi)
{
    size_t index = segmenter->frame_count;
    for (; index > 0; index--) {
        const float midi = segmenter->frame_features[index - 1].center_midi;
        if (fabsf(midi - segmenter->stable_midi) < fabsf(midi - new_midi))
            break;
    }
    return index;
}

/* Whether the first @frame_count frames are a scoop or a transition into @midi, the pitch of @segment. */
static bool is_scoop(const DescantNoteSegmenter *segmenter, size_t frame_count, float midi,
                     const DescantPitchSegment *segment)
{
    if (segmenter->is_in_run)
        return frame_count < MIN_SHORT_NOTE_FRAMES;
    if (segmenter->legato)
        return frame_count < MIN_LEGATO_NOTE_FRAMES;
    return frame_count < MAX_SCOOP_FRAMES ||
           (frame_count < MAX_LONG_SCOOP_FRAMES &&
            compute_plateau_fraction(segmenter, frame_count, PLATEAU_RADIUS_SEMITONES) <
                MIN_PLATEAU_FRACTION &&
            fabsf(midi - segmenter->stable_midi) < MAX_LONG_SCOOP_SEMITONES &&
            segment->end - segment->first >= MIN_SCOOP_TARGET_FRAMES);
}

/* 1 in syllabic singing, 0 in held or melismatic singing. */
static float get_syllabic_fraction(const DescantNoteSegmenter *segmenter)
{
    return MIN(segmenter->syllable_count / MIN_SYLLABIC_COUNT, 1);
}

static void add_stable_pitch(DescantNoteSegmenter *segmenter, float midi, const DescantPitchSegment *segment,
                             bool is_run_note)
{
    const float step_semitones = segmenter->stable_frames > 0 ? fabsf(midi - segmenter->stable_midi) : 0;
    const bool is_step = step_semitones > MIN_STEP_SEMITONES;
    if (is_step ||
        (step_semitones > MIN_SYLLABIC_STEP_SEMITONES && get_syllabic_fraction(segmenter) > 0.5f)) {
        const size_t crossing =
            is_run_note ? get_offset(segmenter, segment->first) : find_crossing(segmenter, midi);
        if (descant_has_consonant_at(segmenter->frame_features, segmenter->frame_count, crossing) ||
            (is_step && !is_scoop(segmenter, crossing, midi, segment)))
            end_note(segmenter, crossing, true);
        else if (is_step)
            segmenter->stable_frames = 0;
    }
    segmenter->is_in_run |= is_run_note;
    segmenter->stable_frames++;
    segmenter->stable_midi +=
        (midi - segmenter->stable_midi) / (float)MIN(segmenter->stable_frames, PITCH_AVERAGING_FRAMES);
}

/* Whether the buffered frames are a voiced consonant such as "m" or "l". A note starts at its vowel onset,
 * the frame of @features. */
static bool is_leading_consonant(const DescantNoteSegmenter *segmenter, const DescantNoteFeatures *features)
{
    if (features->onset_db < WEAK_ONSET_DB || segmenter->frame_count >= DESCANT_MAX_CONSONANT_FRAMES ||
        segmenter->is_in_run)
        return false;
    if (segmenter->legato && segmenter->frame_count <= MAX_SCOOP_FRAMES)
        return true;
    return descant_is_leading_consonant(segmenter->frame_features, segmenter->frame_count,
                                        features->next_vowel_db);
}

/* Whether the gap that includes frame @index is longer than MAX_GAP_FRAMES. */
static bool is_rest(const DescantNoteSegmenter *segmenter, gint64 index)
{
    for (size_t i = 0; segmenter->gap_frames + i <= MAX_GAP_FRAMES; i++)
        if (descant_analysis_buffer_get_frame(segmenter->buffer, index + (gint64)i + 1)->f0_hz > 0)
            return false;
    return true;
}

/* The pitch of a note that would start at frame @index, or NaN. */
static float find_next_midi(const DescantNoteSegmenter *segmenter, gint64 index)
{
    constexpr int attack_frames = 8;
    return descant_pitch_partition_find_segment(segmenter->partition, index + attack_frames).midi;
}

/* Whether a new syllable starts at frame @index. */
static bool is_syllable_onset(const DescantNoteSegmenter *segmenter, gint64 index, float onset_db)
{
    constexpr size_t max_onset_delay_frames = 4;
    const float held_fraction = 1 - get_syllabic_fraction(segmenter);
    if (segmenter->frames_since_gap <= max_onset_delay_frames && onset_db > WEAK_ONSET_DB)
        return true;
    if (segmenter->frames_since_gap == 1)
        return !(fabsf(find_next_midi(segmenter, index) - segmenter->stable_midi) <= MIN_STEP_SEMITONES);
    if (onset_db > WEAK_ONSET_DB && segmenter->frame_count > DESCANT_MAX_CONSONANT_FRAMES &&
        fabsf(find_next_midi(segmenter, index) -
              segmenter->frame_features[segmenter->frame_count - DESCANT_MIN_VOWEL_FRAMES].center_midi) >
            MIN_STEP_SEMITONES)
        return true;
    return (!segmenter->is_in_run || segmenter->frame_count > DESCANT_MAX_CONSONANT_FRAMES) &&
           onset_db > STRONG_ONSET_DB + HELD_ONSET_MARGIN_DB * held_fraction;
}

/* Continues or splits the note in progress, according to the pitch at the voiced frame @index. */
static void track_pitch(DescantNoteSegmenter *segmenter, gint64 index, const DescantNoteFeatures *features)
{
    constexpr size_t min_small_step_offset = 20;
    const bool exceeds_vibrato_range =
        segmenter->stable_frames > 0 && fabsf(features->short_stable_midi - segmenter->stable_midi) >
                                            MIN_STEP_SEMITONES + features->vibrato_range_semitones;
    float stable_midi = exceeds_vibrato_range ? features->short_stable_midi : features->stable_midi;
    const DescantPitchSegment segment = descant_pitch_partition_find_segment(segmenter->partition, index);
    const DescantPitchPattern pattern =
        descant_classify_pitch_segment(segmenter->partition, segmenter->partition_frames, &segment);
    if (pattern == DESCANT_PITCH_PATTERN_SLIDE) {
        if (segmenter->stable_frames == 0 && !segmenter->has_slow_slide && !isnan(stable_midi))
            segmenter->stable_midi = stable_midi;
        segmenter->has_slow_slide |= !isnan(stable_midi);
        if (!segmenter->legato && segmenter->stable_frames > 0 &&
            segmenter->stable_frames <= MAX_SCOOP_START_FRAMES &&
            segment.end - segment.first >= MIN_SCOOP_SLIDE_FRAMES) {
            segmenter->stable_frames = 0;
            segmenter->has_slow_slide = true;
        }
        return;
    }
    if (pattern == DESCANT_PITCH_PATTERN_SMALL_STEP && segmenter->stable_frames > 0 &&
        index - segment.first < (gint64)min_small_step_offset &&
        get_offset(segmenter, segment.first) >= min_small_step_offset)
        end_note(segmenter, get_offset(segmenter, segment.first), true);
    /* The center line of a steady note is unreliable only with vibrato or intermittent voicing. */
    if (pattern == DESCANT_PITCH_PATTERN_STEADY
            ? segment.has_vibrato ||
                  (segmenter->stable_frames == 0 && segmenter->frame_count > STABLE_TIMEOUT_FRAMES)
            : pattern != DESCANT_PITCH_PATTERN_NONE)
        stable_midi = segment.midi;
    if (!isnan(stable_midi))
        add_stable_pitch(segmenter, stable_midi, &segment, pattern == DESCANT_PITCH_PATTERN_RUN);
}

static void process_frame(DescantNoteSegmenter *segmenter, const DescantAnalysisFrame *frame)
{
    const DescantNoteFeatures features =
        descant_note_feature_extractor_process_frame(segmenter->feature_extractor, frame->index);
    while (segmenter->partition_frames <= frame->index + DESCANT_NOTE_LOOKAHEAD_FRAMES) {
        const float f0_hz = descant_get_foreground_f0_hz(
            descant_analysis_buffer_get_frame(segmenter->buffer, segmenter->partition_frames++));
        descant_pitch_partition_add_frame(segmenter->partition,
                                          f0_hz > 0 ? (float)descant_hz_to_midi(f0_hz) : NAN);
    }
    segmenter->syllable_count *= 1 - 1 / SYLLABLE_DECAY_FRAMES;
    const bool is_voiced = frame->f0_hz > 0;
    segmenter->gap_frames = is_voiced ? 0 : segmenter->gap_frames + 1;
    const bool is_gap = segmenter->gap_frames > MAX_IGNORED_GAP_FRAMES;
    segmenter->frames_since_gap = is_gap ? 0 : segmenter->frames_since_gap + 1;
    if (is_leading_consonant(segmenter, &features))
        discard_frames(segmenter, segmenter->frame_count, false);
    else if (is_syllable_onset(segmenter, frame->index, features.onset_db) ||
             segmenter->frame_count == MAX_NOTE_FRAMES ||
             (is_gap && (segmenter->stable_frames == 0 || segmenter->frame_count < MIN_BRIDGED_FRAMES ||
                         is_rest(segmenter, frame->index))))
        end_note(segmenter, segmenter->frame_count, false);
    if (!is_voiced && segmenter->frame_count == 0)
        return;
    if (is_voiced)
        track_pitch(segmenter, frame->index, &features);
    segmenter->frames[segmenter->frame_count] = *frame;
    segmenter->frame_features[segmenter->frame_count++] = features;
}

void descant_note_segmenter_process_range(DescantNoteSegmenter *segmenter, DescantFrameRange range,
                                          DescantSungNoteFunc func, void *data)
{
    g_return_if_fail(segmenter != nullptr);
    segmenter->func = func;
    segmenter->data = data;
    for (size_t i = 0; i < range.count; i++)
        process_frame(segmenter,
                      descant_analysis_buffer_get_frame(segmenter->buffer, range.first + (gint64)i));
}

void descant_note_segmenter_flush(DescantNoteSegmenter *segmenter, DescantSungNoteFunc func, void *data)
{
    g_return_if_fail(segmenter != nullptr);
    segmenter->func = func;
    segmenter->data = data;
    segmenter->frames_since_gap = 0;
    segmenter->gap_frames = MAX_GAP_FRAMES;
    end_note(segmenter, segmenter->frame_count, false);
}

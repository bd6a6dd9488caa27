/* An exercise: a key-independent sequence of target notes. The text format is in
 * docs/manual/exercise-files.md. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_STEPS = 200;
constexpr int DESCANT_MAX_EXERCISE_BYTES = 64 << 10;
constexpr int DESCANT_MIN_TEMPO_BPM = 20;
constexpr int DESCANT_MAX_TEMPO_BPM = 240;
/* E1 to G7: the range of the pitch tracker. */
constexpr int DESCANT_MIN_MIDI = 28;
constexpr int DESCANT_MAX_MIDI = 103;

typedef enum {
    DESCANT_EXERCISE_NOTES,
    DESCANT_EXERCISE_MATCH, /* untimed: each step lasts until its pitch has been matched and sustained */
    DESCANT_EXERCISE_SIREN, /* the steps are the extrema of a slide */
} DescantExerciseKind;

typedef enum {
    DESCANT_TECHNIQUE_ANY,
    DESCANT_TECHNIQUE_STRAIGHT,
    DESCANT_TECHNIQUE_VIBRATO,
    DESCANT_TECHNIQUE_SWELL, /* crescendo, then decrescendo */
} DescantTechnique;

typedef struct {
    float semitones;   /* above the tonic; an integer unless extracted from a recording */
    float start_beats; /* from the start of its phrase */
    float beats;
    guint phrase_index; /* each phrase is played, then repeated by the singer */
    DescantTechnique technique;
    bool has_degree; /* false if extracted from a recording, whose key is unknown */
} DescantStep;

typedef struct {
    char *name;         /* (owned): stable identifier for the progress charts */
    char *title;        /* (owned) */
    char *instructions; /* (owned) (nullable) */
    char *vowel;        /* (owned) (nullable) */
    DescantExerciseKind kind;
    double tempo_bpm;
    int tonic_midi;     /* 0 to derive it from the singer's range */
    bool transposes_up; /* default value of the runner option */
    GArray *steps;      /* (owned) (element-type DescantStep): at least one */
    /* Set for a phrase extracted from a recording, where a beat is 1 s. Both are (owned) (nullable)
     * (element-type float). */
    GArray *samples;
    GArray *pitch_contour; /* semitones above the tonic per frame; NaN where not sung */
} DescantExercise;

/* Returns: (transfer full): an exercise at 60 bpm with no steps; the caller must append them. */
[[nodiscard]] DescantExercise *descant_exercise_new(const char *name, const char *title);
void descant_exercise_free(DescantExercise *exercise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantExercise, descant_exercise_free)

/* Copies @step_count steps from @first_step into a new exercise with piano cues. Returns: (transfer full) */
[[nodiscard]] DescantExercise *descant_exercise_create_excerpt(const DescantExercise *exercise,
                                                               guint first_step, guint step_count);

static inline const DescantStep *descant_exercise_get_step(const DescantExercise *exercise, guint index)
{
    return &g_array_index(exercise->steps, DescantStep, index);
}

typedef struct {
    guint first_step, step_count;
    double beats;
} DescantPhrase;

guint descant_exercise_count_phrases(const DescantExercise *exercise);
DescantPhrase descant_exercise_get_phrase(const DescantExercise *exercise, guint phrase_index);

/* Gets the lowest and highest step, rounded to semitones above the tonic. */
void descant_exercise_get_pitch_range(const DescantExercise *exercise, int *min_semitones,
                                      int *max_semitones);

/* Parses UTF-8 @text. The @error message includes the line number. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantExercise *descant_exercise_parse(const char *name, const char *text, GError **error);

/* The @error message does not include @path. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantExercise *descant_exercise_load(const char *path, GError **error);

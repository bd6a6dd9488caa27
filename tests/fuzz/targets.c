#include "tests/fuzz/targets.h"

#include "analysis/bayes/model.h"
#include "analysis/detect/song_map.h"
#include "analysis/pipeline/analyzer.h"
#include "audio/flac_repair.h"
#include "library/singer.h"
#include "library/take.h"
#include "music/readers/piece_file.h"
#include "practice/assessment.h"
#include "practice/voice_map.h"
#include "synth/voice_synth.h"
#include "train/classifiers/manifest.h"
#include "train/data/corpus.h"

static bool check_parse_result(const void *result, const GError *error)
{
    g_assert_true((result == nullptr) == (error != nullptr));
    g_assert_true(!error || (*error->message && g_utf8_validate(error->message, -1, nullptr)));
    return result != nullptr;
}

/* Converts @bytes to valid UTF-8, as descant_read_text() guarantees. Returns: (transfer full) */
static char *dup_text(GBytes *bytes)
{
    const size_t size = g_bytes_get_size(bytes);
    return size ? g_utf8_make_valid(g_bytes_get_data(bytes, nullptr), (gssize)size) : g_strdup("");
}

static const GArray *get_note_samples(void)
{
    static GArray *samples;
    if (!samples) {
        const DescantVoice voice = descant_voice_get_default(220);
        samples = descant_synthesize_note(&voice, 0.5, 1);
    }
    return samples;
}

static void check_prediction([[maybe_unused]] void *data, const DescantPrediction *prediction)
{
    for (guint i = 0; !prediction->rejection_reason && i < prediction->class_count; i++)
        g_assert_cmpfloat_with_epsilon(prediction->posterior[i], 0.5, 0.501);
}

static bool fuzz_model(GBytes *bytes)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantModel) model = descant_model_parse(bytes, &error);
    if (model)
        descant_analyze_samples(get_note_samples(),
                                &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PREDICTIONS,
                                                          .thread_count = 1,
                                                          .user_model = model,
                                                          .sink.on_prediction = check_prediction});
    return check_parse_result(model, error);
}

static bool fuzz_song_model(GBytes *bytes)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantSongModel) model = descant_song_model_parse(bytes, &error);
    for (DescantSongMethod method = 0; model && method <= DESCANT_SONG_METHOD_HMM; method++) {
        g_autoptr(DescantSource) source = descant_source_new_for_samples((GArray *)get_note_samples());
        descant_song_map_free(descant_map_song(source, model, method, nullptr));
    }
    return check_parse_result(model, error);
}

static bool fuzz_exercise(GBytes *bytes)
{
    g_autofree char *text = dup_text(bytes);
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantExercise) exercise = descant_exercise_parse("fuzzed", text, &error);
    if (exercise) {
        g_autoptr(GArray) frames = g_array_new(FALSE, TRUE, sizeof(DescantAnalysisFrame));
        g_autoptr(GArray) notes = g_array_new(FALSE, TRUE, sizeof(DescantSungNote));
        g_autoptr(DescantAssessment) assessment = descant_assess_attempt(
            exercise, &(DescantAttempt){frames, notes, nullptr, 60, DESCANT_NOTATION_DEFAULT});
        g_assert_cmpuint(assessment->sung_count, ==, 0);
        for (guint i = 0; i < descant_exercise_count_phrases(exercise); i++)
            g_assert_cmpfloat(descant_exercise_get_phrase(exercise, i).beats, >, 0);
    }
    return check_parse_result(exercise, error);
}

static bool fuzz_labels(GBytes *bytes)
{
    g_autofree char *text = dup_text(bytes);
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantLabelTrack) labels = descant_label_track_parse(text, &error);
    for (guint i = 0; labels && i < labels->sung->len; i++) {
        const DescantSpan *span = &g_array_index(labels->sung, DescantSpan, i);
        g_assert_true(isfinite(span->end_s) && span->start_s <= span->end_s);
        g_assert_cmpfloat(span->start_s, >=, i > 0 ? span[-1].end_s : 0);
    }
    return check_parse_result(labels, error);
}

static bool fuzz_corpus(GBytes *bytes)
{
    g_autofree char *text = dup_text(bytes);
    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_parse(text, "folder", &error);
    return check_parse_result(corpus, error);
}

static bool fuzz_manifest(GBytes *bytes)
{
    g_autofree char *text = dup_text(bytes);
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantManifest) manifest = descant_manifest_parse(text, "folder", &error);
    for (guint i = 0; manifest && i < manifest->entries->len; i++)
        g_assert_cmpuint(g_array_index(manifest->entries, DescantManifestEntry, i).class_index, <,
                         manifest->class_names->len);
    return check_parse_result(manifest, error);
}

/* A parsed record must also round-trip through the index serialization. */
static bool fuzz_take(GBytes *bytes)
{
    g_autoptr(DescantTake) take = descant_take_new_for_id("folder", "20270101-090000-00000001");
    g_autoptr(DescantTake) round_tripped = descant_take_new_for_id("folder", take->id);
    g_autoptr(DescantTake) from_raw_bytes = descant_take_new_for_id("folder", take->id);
    descant_take_parse(take, bytes);
    g_autoptr(GBytes) serialized = descant_take_serialize(take);
    if (descant_take_deserialize(round_tripped, serialized))
        g_assert_cmpstr(descant_take_get_title(round_tripped), ==, descant_take_get_title(take));
    descant_take_deserialize(from_raw_bytes, bytes);
    return take->load_error == nullptr;
}

static bool fuzz_singer(GBytes *bytes)
{
    g_autoptr(DescantSinger) singer = descant_singer_parse("20270101-080000-0000000a", bytes);
    return singer->load_error == nullptr;
}

static bool fuzz_voice_map(GBytes *bytes)
{
    DescantVoiceMap map;
    g_autoptr(JsonObject) object = descant_json_parse(bytes, "descant-voice-map", 1, nullptr);
    return object && descant_voice_map_from_json(&map, object, nullptr);
}

static bool fuzz_piece(GBytes *bytes)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantPiece) piece = descant_piece_parse(bytes, &error);
    for (guint i = 0; piece && i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        g_assert_true(g_utf8_validate(part->name, -1, nullptr) && part->low_midi >= 0 &&
                      part->high_midi <= 127);
        for (guint k = 0; k < part->notes->len; k++) {
            const DescantPieceNote *note = descant_part_get_note(part, k);
            g_assert_true(note->duration_quarters > 0 &&
                          isfinite(descant_piece_quarters_to_seconds(piece, note->onset_quarters)));
            g_assert_cmpint(descant_spelling_to_midi(note->spelling), ==, note->midi);
            g_assert_true(g_utf8_validate(descant_piece_note_get_lyric(note, k % 3), -1, nullptr));
        }
    }
    return check_parse_result(piece, error);
}

static bool fuzz_flac(GBytes *bytes)
{
    const DescantFlacExtent extent =
        descant_flac_find_extent(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes));
    g_assert_cmpuint(extent.valid_bytes, <=, g_bytes_get_size(bytes));
    return extent.sample_count > 0;
}

#define SINGER_DIRECTORY "fixtures/v1/library/singers/20270101-080000-0000000a/"

const FuzzTarget fuzz_targets[] = {
    {"model", "../resources/models/singer-male.json", fuzz_model},
    {"song-model", "../resources/models/songs.json", fuzz_song_model},
    {"exercise", "fuzz/seeds/exercise.txt", fuzz_exercise},
    {"labels", "fuzz/seeds/labels.txt", fuzz_labels},
    {"corpus", "fuzz/seeds/index.csv", fuzz_corpus},
    {"manifest", "fuzz/seeds/list.csv", fuzz_manifest},
    {"take", SINGER_DIRECTORY "takes/20270101-090000-00000001.json", fuzz_take},
    {"singer", SINGER_DIRECTORY "singer.json", fuzz_singer},
    {"voice-map", "fuzz/seeds/voice-map.json", fuzz_voice_map},
    {"flac", SINGER_DIRECTORY "takes/20270101-090200-00000003.flac", fuzz_flac},
    {"musicxml", "fuzz/seeds/score.musicxml", fuzz_piece},
    {"mxl", "fuzz/seeds/score.mxl", fuzz_piece},
    {"midi", "fuzz/seeds/score.mid", fuzz_piece},
    {"ultrastar", "fuzz/seeds/ultrastar.txt", fuzz_piece},
    {nullptr, nullptr, nullptr},
};

#include "train/songs/song_dataset.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "analysis/detect/song_detector.h"
#include "audio/decoder.h"
#include "base/error.h"
#include "base/parallel.h"
#include "dsp/samples.h"
#include "train/data/corpus.h"
#include "train/songs/song_attributes.h"

static const char *const audio_extensions[] = {".wav",  ".flac", ".mp3",  ".ogg", ".oga",
                                               ".opus", ".m4a",  ".aac",  ".aif", ".aiff",
                                               ".wma",  ".mp4",  ".webm", ".mkv", nullptr};
static const char *const label_extensions[] = {".txt", ".lab", ".tsv", ".sing.tsv", ".TXT", nullptr};

static void row_free(void *data)
{
    DescantCorpusRow *row = data;
    g_free(row->path);
    g_free(row->labels_path);
    g_free(row);
}

/* Returns: (transfer full): "" if there is none. */
static char *find_label_file(const char *path)
{
    g_autofree char *stem = g_strndup(path, (size_t)(strrchr(path, '.') - path));
    const char *const prefixes[] = {stem, path};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        for (const char *const *extension = label_extensions; *extension; extension++) {
            g_autofree char *candidate = g_strconcat(prefixes[i], *extension, nullptr);
            if (g_file_test(candidate, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&candidate);
        }
    }
    return g_strdup("");
}

static bool add_songs(GPtrArray *rows, const char *directory, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        g_autofree char *extension = g_ascii_strdown(strchr(name, '.') ? strrchr(name, '.') : "", -1);
        if (*name == '.')
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !add_songs(rows, path, error))
                return false;
        } else if (g_strv_contains(audio_extensions, extension)) {
            const DescantCorpusRow row = {
                g_strdup(path), find_label_file(path), "song", "train", "", "", "", "", "", ""};
            g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
        }
    }
    return entries != nullptr;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(DescantCorpusRow *const *)a)->path, (*(DescantCorpusRow *const *)b)->path);
}

GPtrArray *descant_list_songs(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    if (!add_songs(rows, directory, error))
        return nullptr;
    g_ptr_array_sort(rows, compare_paths);
    return g_steal_pointer(&rows);
}

static void song_free(void *data)
{
    DescantSong *song = data;
    g_free(song->path);
    g_free(song->artist);
    g_clear_pointer(&song->labels, descant_label_track_free);
    g_clear_pointer(&song->track, descant_song_track_free);
    g_clear_pointer(&song->cepstra, g_array_unref);
    g_array_unref(song->segments);
    g_free(song);
}

/* The paper's labeled segments last from 0.8 to 12 s. */
static void add_segments(DescantSong *song, DescantSpan span, bool sung, float tempo_bpm)
{
    const double length_s = MIN(span.end_s, song->length_s) - span.start_s;
    const int segment_count = length_s < 0.8 ? 0 : (int)ceil(length_s / 12);
    for (int i = 0; i < segment_count; i++) {
        const DescantSpan segment_span = {span.start_s + length_s * i / segment_count,
                                          span.start_s + length_s * (i + 1) / segment_count};
        const size_t first = descant_seconds_to_cepstral_frame(segment_span.start_s);
        const DescantSegment segment = {
            .first = first,
            .count = descant_seconds_to_cepstral_frame(segment_span.end_s) - first,
            .class = sung ? descant_get_vocal_class(descant_estimate_voice_hz(song->track, segment_span),
                                                    tempo_bpm)
                          : DESCANT_SEGMENT_NONVOCAL};
        g_array_append_val(song->segments, segment);
    }
}

static void create_segments(DescantSong *song)
{
    const float tempo_bpm = descant_estimate_tempo_bpm(song->track);
    double previous_end_s = 0;
    for (guint i = 0; i < song->labels->sung->len; i++) {
        const DescantSpan span = g_array_index(song->labels->sung, DescantSpan, i);
        add_segments(song, (DescantSpan){previous_end_s, span.start_s}, false, tempo_bpm);
        add_segments(song, span, true, tempo_bpm);
        previous_end_s = span.end_s;
    }
    add_segments(song, (DescantSpan){previous_end_s, song->labels->end_s}, false, tempo_bpm);
}

static bool check_length(const DescantSong *song, GError **error)
{
    if (song->length_s > DESCANT_MAX_SONG_MINUTES * 60)
        return descant_set_error(error, DESCANT_ERROR_LIMIT,
                                 _("it is longer than the limit of %d minutes a song"),
                                 DESCANT_MAX_SONG_MINUTES);
    return true;
}

static bool analyze_song(DescantSong *song, GError **error)
{
    g_autoptr(GArray) samples = descant_decode_file(song->path, DESCANT_MAX_SONG_MINUTES * 60 + 1, error);
    if (!samples)
        return false;
    song->length_s = descant_samples_to_seconds(samples->len);
    if (!check_length(song, error))
        return false;
    if (song->length_s < 1)
        return descant_set_error(error, DESCANT_ERROR_DATA, _("it is shorter than a second"));
    const GArray *sung = song->labels ? song->labels->sung : nullptr;
    if (sung && sung->len > 0 && g_array_index(sung, DescantSpan, sung->len - 1).start_s > song->length_s)
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("its label track marks singing after its end"));

    song->track = descant_song_track_new(DESCANT_TRACK_SONG, samples, song->labels);
    g_autoptr(DescantCepstra) cepstra = descant_cepstra_new();
    descant_cepstra_push(cepstra, descant_samples_get_data(samples), samples->len);
    descant_cepstra_finish(cepstra);
    song->cepstra = g_array_ref(descant_cepstra_get_rows(cepstra));
    if (song->labels)
        create_segments(song);
    return true;
}

/* Reads the labels and the file header, so that most errors are reported before the analysis starts. */
static bool open_song(DescantSong *song, const DescantCorpusRow *row, GError **error)
{
    if (*row->labels_path && !(song->labels = descant_label_track_load(row->labels_path, error))) {
        g_prefix_error(error, "%s: ", row->labels_path);
        return false;
    }
    g_autoptr(DescantSource) source = descant_decoder_open(row->path, error);
    song->length_s = source ? source->length_s : 0;
    if (source && check_length(song, error))
        return true;
    g_prefix_error(error, "%s: ", row->path);
    return false;
}

typedef struct {
    GPtrArray *songs;
    const DescantProgress *progress;
    atomic_bool failed;
    GError *error; /* written only by the thread that set @failed */
} LoadJob;

static void load_song(void *data, guint thread, size_t index, [[maybe_unused]] size_t end)
{
    LoadJob *job = data;
    DescantSong *song = job->songs->pdata[index];
    if (thread == 0)
        descant_progress_report(job->progress, _("Analysing the songs"), (double)index / job->songs->len);
    g_autoptr(GError) error = nullptr;
    if (!job->failed && !analyze_song(song, &error) && !atomic_exchange(&job->failed, true))
        g_propagate_prefixed_error(&job->error, g_steal_pointer(&error), "%s: ", song->path);
}

GPtrArray *descant_load_songs(const GPtrArray *rows, const DescantProgress *progress, GError **error)
{
    g_return_val_if_fail(rows != nullptr, nullptr);
    g_autoptr(GPtrArray) songs = g_ptr_array_new_with_free_func(song_free);
    double total_s = 0;
    for (guint i = 0; i < rows->len; i++) {
        const DescantCorpusRow *row = rows->pdata[i];
        DescantSong *song = g_new(DescantSong, 1);
        *song = (DescantSong){.path = g_strdup(row->path),
                              .artist = g_strdup(row->person),
                              .segments = g_array_new(FALSE, FALSE, sizeof(DescantSegment))};
        g_ptr_array_add(songs, song);
        if (!open_song(song, row, error))
            return nullptr;
        if ((total_s += song->length_s) > DESCANT_MAX_SONG_SET_HOURS * 3600) {
            descant_set_error(error, DESCANT_ERROR_LIMIT,
                              _("the songs together are longer than the limit of %d hours"),
                              DESCANT_MAX_SONG_SET_HOURS);
            return nullptr;
        }
    }
    LoadJob job = {.songs = songs, .progress = progress};
    descant_parallel_for(descant_get_thread_count(), songs->len, 1, load_song, &job);
    if (!job.error)
        return g_steal_pointer(&songs);
    g_propagate_error(error, job.error);
    return nullptr;
}

GArray *descant_song_compute_logits(const DescantSong *song, const DescantSongModel *model)
{
    g_return_val_if_fail(song != nullptr && model != nullptr, nullptr);
    g_autoptr(DescantSongDetector) detector = descant_song_detector_new(model);
    descant_song_detector_push_cepstra(detector, song->cepstra);
    for (size_t frame = 0; frame < song->track->frame_count; frame++) {
        float bins[DESCANT_SONG_BINS];
        descant_song_track_read(song->track, frame, 1, bins);
        descant_song_detector_push_spectra(detector, bins, 1);
    }
    descant_song_detector_finish(detector);
    return g_array_copy((GArray *)descant_song_detector_get_logits(detector));
}

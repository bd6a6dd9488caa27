#include "audio/practice_tracks.h"

#include "audio/encoder.h"
#include "audio/piece_player.h"
#include "base/atomic_file.h"
#include "base/parallel.h"

typedef struct {
    DescantPiece *piece;
    const char *const *paths;
    double a4_hz;
    GError **errors; /* one for each part */
} ExportJob;

typedef struct {
    const ExportJob *job;
    guint part_index;
} Track;

bool descant_part_has_practice_track(const DescantPiece *piece, guint part_index)
{
    g_return_val_if_fail(piece != nullptr && part_index < piece->parts->len, false);
    bool has_voice = false;
    for (guint i = 0; i < piece->parts->len; i++)
        has_voice |= descant_piece_get_part(piece, i)->kind == DESCANT_PART_VOICE;
    return descant_piece_get_part(piece, part_index)->kind ==
           (has_voice ? DESCANT_PART_VOICE : DESCANT_PART_LINE);
}

static bool write_track(const void *data, const char *path, GError **error)
{
    const Track *track = data;
    g_autoptr(DescantSoundfontSynth) synth = descant_soundfont_synth_new(error);
    const DescantEncoderOptions options = {DESCANT_ENCODING_FLAC, 1, DESCANT_ANY_CHANNEL};
    g_autoptr(DescantEncoder) encoder = synth ? descant_encoder_open_full(path, options, error) : nullptr;
    if (!encoder)
        return false;
    const DescantRunOptions run = {.part_index = track->part_index,
                                   .last_measure = G_MAXUINT,
                                   .tempo_ratio = 1,
                                   .has_starting_note = true,
                                   .has_count_in = true};
    g_autoptr(DescantPiecePlayer) player =
        descant_piece_player_new(track->job->piece, run, track->job->a4_hz, synth);
    g_autoptr(DescantSource) source = descant_piece_player_create_source(player, nullptr);
    float samples[DESCANT_ENCODER_FRAME_SAMPLES];
    for (size_t count; (count = source->read(source, samples, G_N_ELEMENTS(samples))) > 0;)
        if (!descant_encoder_write(encoder, samples, count, error))
            return false;
    return descant_encoder_finish(encoder, error);
}

static void export_range(void *data, [[maybe_unused]] guint thread_index, size_t begin, size_t end)
{
    const ExportJob *job = data;
    for (size_t i = begin; i < end; i++)
        if (job->paths[i])
            (void)descant_replace_file(job->paths[i], write_track, &(Track){job, (guint)i}, &job->errors[i]);
}

bool descant_export_practice_tracks(DescantPiece *piece, const char *const *paths, double a4_hz,
                                    GError **error)
{
    g_return_val_if_fail(piece != nullptr && paths != nullptr, false);
    g_autofree GError **errors = g_new0(GError *, piece->parts->len);
    descant_parallel_for(descant_get_thread_count(), piece->parts->len, 1, export_range,
                         &(ExportJob){piece, paths, a4_hz, errors});
    bool succeeded = true;
    for (guint i = 0; i < piece->parts->len; i++) {
        if (errors[i])
            g_propagate_error(succeeded ? error : nullptr, errors[i]);
        succeeded &= !errors[i];
    }
    return succeeded;
}

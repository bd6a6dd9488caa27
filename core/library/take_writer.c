#include "library/take_writer.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "audio/decoder.h"
#include "audio/encoder.h"
#include "audio/flac_repair.h"
#include "audio/transcode.h"
#include "base/error.h"
#include "dsp/units.h"
#include "library/overrange_log.h"
#include "library/record.h"

static const size_t max_samples = (size_t)DESCANT_MAX_FILE_HOURS * 3600 * DESCANT_RATE_HZ;
static const size_t writeback_samples = 2 * DESCANT_RATE_HZ;

#define PARTIAL_PREFIX ".partial-"

struct DescantTakeWriter {
    DescantTake *take;
    DescantTakeWriterOptions options;
    char *path;                         /* hidden while the take is not recoverable */
    int descriptor;                     /* holds the lock */
    DescantEncoder *encoder;            /* (nullable): nullptr after a write error */
    DescantOverrangeLog *overrange_log; /* (nullable) */
    size_t sample_count;
};

static char *dup_partial_path(const DescantTake *take, DescantTakeContainer container)
{
    return g_strconcat(take->directory, "/" PARTIAL_PREFIX, take->id,
                       descant_take_container_get_extension(container), nullptr);
}

/* Returns the file descriptor, or -1. */
static int create_locked_file(const char *path, GError **error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    /* Lock errors are ignored, so that recording works on file systems without locks. */
    if (descant_check_errno(descriptor, error))
        flock(descriptor, LOCK_EX);
    return descriptor;
}

void descant_remove_abandoned_audio(const char *directory, const GPtrArray *names)
{
    g_return_if_fail(directory != nullptr && names != nullptr);
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], PARTIAL_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(directory, names->pdata[i], nullptr);
        const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (descriptor < 0)
            continue;
        /* An empty file may be about to be locked. */
        if (lseek(descriptor, 0, SEEK_END) > 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            g_unlink(path);
        close(descriptor);
    }
}

DescantTakeWriter *descant_take_writer_open_full(const DescantTake *take, DescantTakeWriterOptions options,
                                                 GError **error)
{
    g_return_val_if_fail(take != nullptr && options.channel_count >= 1 &&
                             options.channel_count <= DESCANT_MAX_CHANNELS,
                         nullptr);
    const bool is_flac = !options.needs_float && options.channel_count <= DESCANT_MAX_FLAC_CHANNELS;
    g_autoptr(DescantTakeWriter) writer = g_new0(DescantTakeWriter, 1);
    writer->take = descant_take_copy(take);
    writer->take->container = is_flac ? DESCANT_TAKE_CONTAINER_FLAC : DESCANT_TAKE_CONTAINER_MATROSKA;
    writer->options = options;
    writer->path = options.is_atomic ? dup_partial_path(take, writer->take->container)
                                     : descant_take_dup_audio_path(writer->take);
    writer->descriptor = -1;
    if (!descant_check_errno(g_mkdir_with_parents(take->directory, 0700), error))
        return nullptr;
    writer->descriptor = create_locked_file(writer->path, error);
    if (writer->descriptor < 0)
        return nullptr;
    const DescantEncoding encoding = is_flac ? DESCANT_ENCODING_FLAC : DESCANT_ENCODING_FLOAT_MATROSKA;
    writer->encoder = descant_encoder_open_full(
        writer->path, (DescantEncoderOptions){encoding, options.channel_count, options.selected_channel},
        error);
    if (!writer->encoder) {
        descant_take_writer_discard(writer);
        return nullptr;
    }
    return g_steal_pointer(&writer);
}

DescantTakeWriter *descant_take_writer_open(const DescantTake *take, GError **error)
{
    return descant_take_writer_open_full(
        take, (DescantTakeWriterOptions){.channel_count = 1, .selected_channel = DESCANT_ANY_CHANNEL}, error);
}

void descant_take_writer_free(DescantTakeWriter *writer)
{
    g_clear_pointer(&writer->encoder, descant_encoder_free);
    g_clear_pointer(&writer->overrange_log, descant_overrange_log_free);
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    g_object_unref(writer->take);
    g_free(writer->path);
    g_free(writer);
}

static bool log_overrange_samples(DescantTakeWriter *writer, const float *const *channels,
                                  size_t sample_count, GError **error)
{
    bool is_overrange = false;
    for (int c = 0; c < writer->options.channel_count; c++)
        is_overrange |= descant_exceeds_full_scale(channels[c], sample_count);
    if (!is_overrange || writer->take->container != DESCANT_TAKE_CONTAINER_FLAC)
        return true;
    if (!writer->overrange_log)
        writer->overrange_log = descant_overrange_log_new(writer->take->directory, error);
    return writer->overrange_log &&
           descant_overrange_log_append(writer->overrange_log, writer->sample_count, channels,
                                        writer->options.channel_count, sample_count, error);
}

bool descant_take_writer_append_channels(DescantTakeWriter *writer, const float *const *channels,
                                         size_t sample_count, GError **error)
{
    g_return_val_if_fail(writer != nullptr && writer->encoder != nullptr, false);
    if (writer->sample_count + sample_count > max_samples)
        return descant_set_error(error, DESCANT_ERROR_LIMIT, _("a take can be at most %d hours long"),
                                 DESCANT_MAX_FILE_HOURS);
    if (!descant_encoder_write_channels(writer->encoder, channels, sample_count, error) ||
        !log_overrange_samples(writer, channels, sample_count, error)) {
        g_clear_pointer(&writer->encoder, descant_encoder_free);
        return false;
    }
    /* Start writeback to limit the loss on power failure. fsync() would block while input accumulates. */
    if (writer->sample_count / writeback_samples != (writer->sample_count + sample_count) / writeback_samples)
        sync_file_range(writer->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    writer->sample_count += sample_count;
    return true;
}

bool descant_take_writer_append(DescantTakeWriter *writer, const float *samples, size_t sample_count,
                                GError **error)
{
    g_return_val_if_fail(writer != nullptr && writer->options.channel_count == 1, false);
    return descant_take_writer_append_channels(writer, &samples, sample_count, error);
}

double descant_take_read_length_s(const DescantTake *take)
{
    g_autofree char *path = descant_take_dup_audio_path(take);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    return decoder ? decoder->length_s : 0;
}

bool descant_take_repair_audio(DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, false);
    g_autofree char *path = descant_take_dup_audio_path(take);
    guint64 sample_count;
    const bool repaired = descant_flac_repair(path, &sample_count, nullptr);
    take->length_s =
        sample_count ? descant_samples_to_seconds(sample_count) : descant_take_read_length_s(take);
    return repaired && take->length_s > 0;
}

/* Also checks the file size, because a temporarily unreadable file may contain audio. */
static bool is_audio_empty(const DescantTakeWriter *writer)
{
    const goffset header_and_frame_bytes = 32 << 10;
    GStatBuf status;
    return writer->take->length_s == 0 && fstat(writer->descriptor, &status) == 0 &&
           status.st_size < header_and_frame_bytes;
}

/* Replaces the finished FLAC file with a Matroska file that has the samples above full scale. After a
 * failure, the FLAC file remains. */
static bool restore_overrange_samples(DescantTakeWriter *writer, GError **error)
{
    g_autoptr(DescantTake) take = descant_take_copy(writer->take);
    take->container = DESCANT_TAKE_CONTAINER_MATROSKA;
    g_autofree char *partial_path = dup_partial_path(take, take->container);
    g_autofree char *path =
        writer->options.is_atomic ? g_strdup(partial_path) : descant_take_dup_audio_path(take);
    const int descriptor = create_locked_file(partial_path, error);
    if (descriptor < 0)
        return false;
    if (!descant_overrange_log_restore(writer->overrange_log, writer->path, partial_path, error) ||
        !descant_check_errno(fsync(descriptor), error) ||
        !descant_check_errno(g_rename(partial_path, path), error)) {
        g_unlink(partial_path);
        close(descriptor);
        return false;
    }
    g_unlink(writer->path);
    close(writer->descriptor);
    g_free(writer->path);
    writer->path = g_steal_pointer(&path);
    writer->descriptor = descriptor;
    writer->take->container = take->container;
    return true;
}

/* The record is written first, because audio without a record would be recovered as a sung take. */
static bool finish_atomic_take(DescantTakeWriter *writer, GError **error)
{
    g_autofree char *path = descant_take_dup_audio_path(writer->take);
    return descant_check_errno(fsync(writer->descriptor), error) &&
           descant_take_save(writer->take, DESCANT_TAKE_FIELD_ALL, error) &&
           descant_check_errno(g_rename(writer->path, path), error);
}

bool descant_take_writer_finish(DescantTakeWriter *writer, double *saved_s, GError **error)
{
    g_return_val_if_fail(writer != nullptr, false);
    g_autoptr(GError) cause = nullptr;
    DescantTake *take = writer->take;
    take->length_s = descant_samples_to_seconds(writer->sample_count);
    const bool finished = writer->encoder && descant_encoder_finish(writer->encoder, &cause);
    g_clear_pointer(&writer->encoder, descant_encoder_free);
    if (finished && writer->overrange_log)
        restore_overrange_samples(writer, &cause);
    const bool is_valid = finished || (!writer->options.is_atomic && descant_take_repair_audio(take));
    if (saved_s)
        *saved_s = take->length_s;

    GError **first_error = cause ? nullptr : &cause;
    if (is_audio_empty(writer)) {
        descant_take_writer_discard(writer);
    } else if (writer->options.is_atomic) {
        if (cause || !is_valid || !finish_atomic_take(writer, &cause)) {
            descant_take_writer_discard(writer);
            (void)descant_take_delete(take, nullptr);
        }
    } else if (is_valid && descant_check_errno(fsync(writer->descriptor), first_error)) {
        (void)descant_take_save(take, DESCANT_TAKE_FIELD_ALL, first_error);
    }
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

void descant_take_writer_discard(DescantTakeWriter *writer)
{
    g_return_if_fail(writer != nullptr);
    g_clear_pointer(&writer->encoder, descant_encoder_free);
    g_unlink(writer->path);
}

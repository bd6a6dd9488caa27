#include "library/overrange_log.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>

#include "audio/transcode.h"
#include "library/record.h"

typedef struct {
    guint64 position;
    guint32 channel;
    float value;
} Entry;

struct DescantOverrangeLog {
    FILE *file; /* entries in order of position */
    Entry next_entry;
    bool has_next_entry;
    guint64 restored_count;
    float restored[DESCANT_MAX_FLAC_CHANNELS][DESCANT_MAX_BLOCK_SAMPLES];
};

DescantOverrangeLog *descant_overrange_log_new(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    g_autofree char *path = g_build_filename(directory, ".overrange-XXXXXX", nullptr);
    const int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (!descant_check_errno(descriptor, error))
        return nullptr;
    g_unlink(path);
    FILE *file = fdopen(descriptor, "w+");
    if (!descant_check_errno(file ? 0 : -1, error)) {
        close(descriptor);
        return nullptr;
    }
    DescantOverrangeLog *log = g_new0(DescantOverrangeLog, 1);
    log->file = file;
    return log;
}

void descant_overrange_log_free(DescantOverrangeLog *log)
{
    fclose(log->file);
    g_free(log);
}

bool descant_overrange_log_append(DescantOverrangeLog *log, guint64 position, const float *const *channels,
                                  int channel_count, size_t sample_count, GError **error)
{
    g_return_val_if_fail(log != nullptr && channel_count <= DESCANT_MAX_FLAC_CHANNELS, false);
    for (size_t i = 0; i < sample_count; i++)
        for (int c = 0; c < channel_count; c++) {
            const Entry entry = {position + i, (guint32)c, channels[c][i]};
            if (fabsf(entry.value) > 1 && fwrite(&entry, sizeof entry, 1, log->file) != 1)
                return descant_check_errno(-1, error);
        }
    return true;
}

static void read_next_entry(DescantOverrangeLog *log)
{
    log->has_next_entry = fread(&log->next_entry, sizeof log->next_entry, 1, log->file) == 1;
}

static bool restore_block(void *data, DescantChannelBlock *block, GError **error)
{
    DescantOverrangeLog *log = data;
    for (int c = 0; c < block->channel_count; c++)
        block->channels[c] =
            memcpy(log->restored[c], block->channels[c], block->sample_count * sizeof(float));
    for (; log->has_next_entry && log->next_entry.position < log->restored_count + block->sample_count;
         read_next_entry(log))
        log->restored[log->next_entry.channel][log->next_entry.position - log->restored_count] =
            log->next_entry.value;
    log->restored_count += block->sample_count;
    return descant_check_errno(ferror(log->file) ? -1 : 0, error);
}

bool descant_overrange_log_restore(DescantOverrangeLog *log, const char *flac_path, const char *matroska_path,
                                   GError **error)
{
    g_return_val_if_fail(log != nullptr, false);
    if (!descant_check_errno(fseek(log->file, 0, SEEK_SET), error))
        return false;
    log->restored_count = 0;
    read_next_entry(log);
    return descant_transcode_file(flac_path, matroska_path, DESCANT_ENCODING_FLOAT_MATROSKA, restore_block,
                                  log, error);
}

/* Offsets and checksums are those of the FLAC format, RFC 9639. */
#include "audio/flac_repair.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <unistd.h>

#include "audio/encoder.h"
#include "base/error.h"
#include "dsp/units.h"

constexpr int BLOCK_SIZES_OFFSET = 8;
constexpr int FORMAT_OFFSET = 18; /* 64 bits: rate, channels, depth, and 36 bits of length */
constexpr int MIN_FRAME_OFFSET = 42;
constexpr int MAX_HEADER_BYTES = 16;
constexpr int MAX_SUBFRAME_BYTES = 4 * DESCANT_ENCODER_FRAME_SAMPLES;
/* After a power failure, unflushed data can read as zeros. */
constexpr int MAX_SEARCH_BYTES = 16 << 20;

/* Sync code, 4,608 samples, 48 kHz. The next byte has the channel assignment, which varies, and the depth. */
static const guint8 frame_header_prefix[] = {0xff, 0xf8, 0x5a};
constexpr int FIXED_HEADER_BYTES = sizeof frame_header_prefix + 1;
constexpr int DEPTH_24_BITS = 0x0c;

static guint64 pack_format(int channel_count, guint64 sample_count)
{
    return (guint64)DESCANT_RATE_HZ << 44 | (guint64)(channel_count - 1) << 41 | (guint64)(24 - 1) << 36 |
           sample_count;
}

/* @bytes holds at least MIN_FRAME_OFFSET bytes. */
static int read_channel_count(const guint8 *bytes)
{
    return (int)(AV_RB64(bytes + FORMAT_OFFSET) >> 41 & 7) + 1;
}

static size_t get_max_frame_bytes(const guint8 *bytes)
{
    return (size_t)read_channel_count(bytes) * MAX_SUBFRAME_BYTES;
}

/* Returns the frame header's length in bytes, or 0 if @frame is not a valid header. */
static size_t read_frame_header(const guint8 *frame, size_t size, guint32 *frame_number)
{
    if (size < FIXED_HEADER_BYTES + 2 || (frame[FIXED_HEADER_BYTES - 1] & 0x0f) != DEPTH_24_BITS ||
        memcmp(frame, frame_header_prefix, sizeof frame_header_prefix) != 0)
        return 0;
    /* The frame number uses UTF-8's variable-length encoding. */
    const guint8 *code = frame + FIXED_HEADER_BYTES;
    const size_t code_bytes = (size_t)g_utf8_skip[*code], length = FIXED_HEADER_BYTES + code_bytes + 1;
    if (length > size || av_crc(av_crc_get_table(AV_CRC_8_ATM), 0, frame, length) != 0)
        return 0;
    *frame_number = code_bytes == 1 ? *code : *code & 0x7fu >> code_bytes;
    for (size_t i = 1; i < code_bytes; i++)
        *frame_number = *frame_number << 6 | (code[i] & 0x3fu);
    return length;
}

/* A frame ends where its CRC-16 is valid and is followed by a sync code, zero padding or the end of the
 * file. */
static size_t find_frame_end(const guint8 *frame, size_t header_bytes, size_t size, size_t max_frame_bytes)
{
    const AVCRC *table = av_crc_get_table(AV_CRC_16_ANSI);
    guint32 checksum = av_crc(table, 0, frame, header_bytes);
    for (size_t end = header_bytes + 1; end <= MIN(size, max_frame_bytes); end++) {
        static const guint8 zeros[MAX_HEADER_BYTES];
        const size_t remaining_bytes = size - end;
        checksum = av_crc(table, checksum, frame + end - 1, 1);
        if (checksum == 0 &&
            (memcmp(frame + end, frame_header_prefix, MIN(remaining_bytes, 2)) == 0 ||
             (remaining_bytes >= sizeof zeros && memcmp(frame + end, zeros, sizeof zeros) == 0)))
            return end;
    }
    return 0;
}

DescantFlacExtent descant_flac_find_extent(const guint8 *bytes, size_t size)
{
    DescantFlacExtent extent = {
        .is_unfinalized = size >= MIN_FRAME_OFFSET && memcmp(bytes, "fLaC", 4) == 0 &&
                          AV_RB16(bytes + BLOCK_SIZES_OFFSET) == DESCANT_ENCODER_FRAME_SAMPLES &&
                          AV_RB64(bytes + FORMAT_OFFSET) == pack_format(read_channel_count(bytes), 0),
    };
    for (size_t offset = size;
         extent.is_unfinalized && offset > MIN_FRAME_OFFSET && size - offset < MAX_SEARCH_BYTES; offset--) {
        guint32 frame_number;
        const size_t header_bytes = read_frame_header(bytes + offset - 1, size - offset + 1, &frame_number);
        const size_t length = header_bytes ? find_frame_end(bytes + offset - 1, header_bytes,
                                                            size - offset + 1, get_max_frame_bytes(bytes))
                                           : 0;
        if (length > 0) {
            extent.sample_count = ((guint64)frame_number + 1) * DESCANT_ENCODER_FRAME_SAMPLES;
            extent.valid_bytes = offset - 1 + length;
            break;
        }
    }
    return extent;
}

/* Whether the data after the last complete frame is at most one frame plus zero padding. */
static bool is_tail_discardable(const guint8 *bytes, size_t size, const DescantFlacExtent *extent)
{
    while (size > extent->valid_bytes && bytes[size - 1] == 0)
        size--;
    return size - extent->valid_bytes <= get_max_frame_bytes(bytes);
}

bool descant_flac_repair(const char *path, guint64 *sample_count, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    *sample_count = 0;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    const guint8 *bytes = (const guint8 *)g_mapped_file_get_contents(file);
    const size_t size = g_mapped_file_get_length(file);
    const DescantFlacExtent extent = descant_flac_find_extent(bytes, size);
    *sample_count = extent.sample_count;
    if (extent.sample_count == 0 || extent.sample_count >> 36 != 0 ||
        !is_tail_discardable(bytes, size, &extent))
        return true;

    const guint64 format = GUINT64_TO_BE(pack_format(read_channel_count(bytes), extent.sample_count));
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    const bool repaired = descriptor >= 0 && ftruncate(descriptor, (off_t)extent.valid_bytes) == 0 &&
                          pwrite(descriptor, &format, sizeof format, FORMAT_OFFSET) == sizeof format;
    const int saved_errno = errno;
    if (descriptor >= 0)
        close(descriptor);
    return repaired || descant_set_error(error, DESCANT_ERROR_FILE, "%s", g_strerror(saved_errno));
}

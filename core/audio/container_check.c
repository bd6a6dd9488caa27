#include "audio/container_check.h"

#include <glib.h>
#include <libavutil/intreadwrite.h>
#include <stdckdint.h>

/* RFC 3533. Ogg declares no length, but its last page has the end-of-stream flag. */
static DescantContainerFacts check_ogg(AVIOContext *file, gint64 file_bytes)
{
    constexpr int FLAGS_OFFSET = 5;
    constexpr int SEGMENT_COUNT_OFFSET = 26;
    constexpr int BEGINNING_OF_STREAM_FLAG = 2;
    constexpr int END_OF_STREAM_FLAG = 4;
    DescantContainerFacts facts = {};
    bool has_data_page = false;
    guint8 header[SEGMENT_COUNT_OFFSET + 1];
    while (avio_read(file, header, sizeof header) == sizeof header && memcmp(header, "OggS", 4) == 0) {
        int body_bytes = 0;
        for (int i = 0; i < header[SEGMENT_COUNT_OFFSET]; i++)
            body_bytes += avio_r8(file);
        const bool begins_stream = header[FLAGS_OFFSET] & BEGINNING_OF_STREAM_FLAG;
        facts.is_chained |= begins_stream && has_data_page;
        has_data_page |= !begins_stream;
        facts.is_truncated = !(header[FLAGS_OFFSET] & END_OF_STREAM_FLAG) || avio_feof(file) ||
                             body_bytes > file_bytes - avio_tell(file);
        if (avio_skip(file, body_bytes) < 0)
            break;
    }
    return facts;
}

/* RFC 8794. Returns -1 for an unknown or invalid size. */
static gint64 read_ebml_size(AVIOContext *file)
{
    const unsigned first_byte = (unsigned)avio_r8(file);
    if (first_byte == 0)
        return -1;
    const unsigned byte_count = 9 - g_bit_storage(first_byte);
    guint64 size = first_byte & 0xffu >> byte_count;
    for (unsigned i = 1; i < byte_count; i++)
        size = size << 8 | (guint64)avio_r8(file);
    return size == ((guint64)1 << 7 * byte_count) - 1 ? -1 : (gint64)size;
}

/* Matroska's duration covers all tracks, so only the Segment's size shows whether the file is complete. */
static bool is_matroska_truncated(AVIOContext *file, gint64 file_bytes)
{
    constexpr unsigned SEGMENT_ID = 0x18538067;
    avio_skip(file, 4); /* the EBML header's id */
    const gint64 header_bytes = read_ebml_size(file);
    if (header_bytes < 0 || header_bytes > file_bytes || avio_skip(file, header_bytes) < 0 ||
        avio_rb32(file) != SEGMENT_ID)
        return false;
    const gint64 segment_bytes = read_ebml_size(file);
    gint64 end_offset;
    return segment_bytes >= 0 &&
           (ckd_add(&end_offset, avio_tell(file), segment_bytes) || end_offset > file_bytes);
}

/* A program that cannot seek back writes 0, the maximum, or about 2 GiB (SoX, arecord, GStreamer). */
static bool has_placeholder_size(AVIOContext *file)
{
    guint8 header[28] = {};
    avio_read(file, header, sizeof header);
    if (memcmp(header, "RIFF", 4) == 0) {
        const guint32 size = AV_RL32(header + 4);
        return size == 0 || size == G_MAXUINT32 || (size >= 0x7fff0000 && size <= 0x80001000);
    }
    const guint64 size = AV_RL64(header + (memcmp(header, "riff", 4) == 0 ? 16 : 20)); /* Wave64, or RF64 */
    return size == 0 || size >= G_MAXINT64;
}

DescantContainerFacts descant_check_container(AVIOContext *file, const char *demuxer_name)
{
    g_return_val_if_fail(file != nullptr && demuxer_name != nullptr, (DescantContainerFacts){});
    const gint64 saved_offset = avio_tell(file), file_bytes = avio_size(file);
    DescantContainerFacts facts = {};
    avio_seek(file, 0, SEEK_SET);
    if (g_str_equal(demuxer_name, "ogg"))
        facts = check_ogg(file, file_bytes);
    else if (g_str_has_prefix(demuxer_name, "matroska"))
        facts.is_truncated = is_matroska_truncated(file, file_bytes);
    else if (g_str_equal(demuxer_name, "wav") || g_str_equal(demuxer_name, "w64"))
        facts.has_placeholder_size = has_placeholder_size(file);
    avio_seek(file, saved_offset, SEEK_SET);
    return facts;
}

#include "music/readers/piece_file.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "base/error.h"
#include "base/file.h"
#include "music/readers/line_splitter.h"
#include "music/readers/readers.h"

constexpr size_t HEADER_BYTES = 4096;

typedef enum : uint8_t {
    FORMAT_UNKNOWN,
    FORMAT_PDF,
    FORMAT_XML,
    FORMAT_ZIP,
    FORMAT_MIDI,
    FORMAT_ULTRASTAR,
} Format;

static bool has_signature(const uint8_t *data, size_t size, size_t offset, const char *signature)
{
    return size >= offset + strlen(signature) && memcmp(data + offset, signature, strlen(signature)) == 0;
}

static Format detect_format(const uint8_t *data, size_t size)
{
    if (has_signature(data, size, 0, "MThd") || has_signature(data, size, 8, "RMID"))
        return FORMAT_MIDI;
    if (has_signature(data, size, 0, "PK\3\4"))
        return FORMAT_ZIP;
    if (has_signature(data, size, 0, "%PDF"))
        return FORMAT_PDF;

    /* Dropping all but ASCII removes byte order marks and the high bytes of UTF-16. */
    char header[HEADER_BYTES + 1];
    size_t length = 0;
    for (size_t i = 0; i < MIN(size, HEADER_BYTES); i++)
        if (data[i] > 0 && data[i] < 0x80)
            header[length++] = g_ascii_toupper((char)data[i]);
    header[length] = '\0';
    g_strchug(header);
    if (g_str_has_prefix(header, "<?XML") || g_str_has_prefix(header, "<!") ||
        g_str_has_prefix(header, "<SCORE-"))
        return FORMAT_XML;
    return header[0] == '#' && strstr(header, "#BPM:") ? FORMAT_ULTRASTAR : FORMAT_UNKNOWN;
}

static Format detect_file_format(const char *path)
{
    FILE *file = descant_check_file(path, nullptr, nullptr) ? fopen(path, "rbe") : nullptr;
    if (!file)
        return FORMAT_UNKNOWN;
    uint8_t header[HEADER_BYTES];
    const size_t size = fread(header, 1, sizeof header, file);
    fclose(file);
    return detect_format(header, size);
}

bool descant_is_piece_file(const char *path)
{
    g_return_val_if_fail(path != nullptr, false);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || detect_file_format(path) != FORMAT_UNKNOWN;
}

char *descant_find_piece_in_directory(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    if (!entries)
        return nullptr;
    /* A song's directory often holds the MIDI file that it was made from, so UltraStar files take precedence.
     */
    g_autofree char *best_path = nullptr;
    bool has_ultrastar = false;
    guint count = 0;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        const Format format = name[0] == '.' ? FORMAT_UNKNOWN : detect_file_format(path);
        if (format <= FORMAT_PDF || (has_ultrastar && format != FORMAT_ULTRASTAR))
            continue;
        count = !has_ultrastar && format == FORMAT_ULTRASTAR ? 1 : count + 1;
        has_ultrastar |= format == FORMAT_ULTRASTAR;
        g_free(best_path);
        best_path = g_steal_pointer(&path);
    }
    if (count == 1)
        return g_steal_pointer(&best_path);
    if (count == 0)
        descant_set_unsupported_format_error(error, _("the folder holds no score"));
    else
        descant_set_error(error, DESCANT_ERROR_FILE, _("the folder holds %u scores; choose one of them"),
                          count);
    return nullptr;
}

bool descant_set_unsupported_format_error(GError **error, const char *cause)
{
    /* Translators: %s is the cause, such as "a PDF holds only a picture of the music". */
    return descant_set_error(error, DESCANT_ERROR_FORMAT, _("%s; open a MusicXML, MIDI or UltraStar file"),
                             cause);
}

static bool read_piece(DescantPiece *piece, const uint8_t *data, size_t size, GError **error)
{
    switch (detect_format(data, size)) {
    case FORMAT_XML:
        return descant_read_musicxml(piece, data, size, error);
    case FORMAT_ZIP:
        return descant_read_compressed_musicxml(piece, data, size, error);
    case FORMAT_MIDI:
        return descant_read_midi(piece, data, size, error);
    case FORMAT_ULTRASTAR:
        return descant_read_ultrastar(piece, data, size, error);
    case FORMAT_PDF:
        return descant_set_unsupported_format_error(error, _("a PDF holds only a picture of the music"));
    default:
        return descant_set_unsupported_format_error(error, _("it is not a score"));
    }
}

DescantPiece *descant_piece_parse(GBytes *bytes, GError **error)
{
    g_return_val_if_fail(bytes != nullptr && g_bytes_get_size(bytes) <= DESCANT_MAX_PIECE_FILE_BYTES,
                         nullptr);
    g_autoptr(DescantPiece) piece = descant_piece_new();
    if (!read_piece(piece, g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), error))
        return nullptr;
    descant_ensure_singable_part(piece);
    return descant_piece_finish(piece, error) ? g_steal_pointer(&piece) : nullptr;
}

DescantPiece *descant_piece_load(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autofree char *file_path =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? descant_find_piece_in_directory(path, error) : g_strdup(path);
    g_autoptr(GBytes) bytes =
        file_path ? descant_read_bytes(file_path, DESCANT_MAX_PIECE_FILE_BYTES, error) : nullptr;
    DescantPiece *piece = bytes ? descant_piece_parse(bytes, error) : nullptr;
    if (piece && !*piece->title) {
        g_autofree char *name = g_filename_display_basename(file_path);
        char *extension = strrchr(name, '.');
        if (extension && extension > name)
            *extension = '\0';
        piece->title = descant_piece_store_text(piece, name);
    }
    return piece;
}

char *descant_piece_find_audio(const DescantPiece *piece, const char *piece_path)
{
    g_return_val_if_fail(piece != nullptr && piece_path != nullptr, nullptr);
    g_autofree char *directory =
        g_file_test(piece_path, G_FILE_TEST_IS_DIR) ? g_strdup(piece_path) : g_path_get_dirname(piece_path);
    g_autoptr(GDir) entries = piece->audio_name ? g_dir_open(directory, 0, nullptr) : nullptr;
    /* Songs made on Windows do not keep the case of the name. */
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        if (g_ascii_strcasecmp(name, piece->audio_name) == 0 && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return nullptr;
}

/* Compressed MusicXML: a ZIP archive whose META-INF/container.xml names the score. It is read in memory only.
 */
#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "music/readers/readers.h"
#include "music/readers/xml.h"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* Returns: (transfer full) (nullable) */
static GByteArray *read_entry_data(Archive *archive, GError **error)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    uint8_t block[1 << 14];
    la_ssize_t size;
    while ((size = archive_read_data(archive, block, sizeof block)) > 0 &&
           content->len + size <= DESCANT_MAX_PIECE_FILE_BYTES)
        g_byte_array_append(content, block, (guint)size);
    if (size == 0)
        return g_steal_pointer(&content);
    if (size > 0)
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("the score unpacks to more than %d MiB"),
                          DESCANT_MAX_PIECE_FILE_BYTES >> 20);
    else
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("the archive is damaged"));
    return nullptr;
}

/* An archiver may store a non-ASCII name in any encoding, so those bytes are skipped in both names. */
static bool is_same_ascii(const char *first, const char *second)
{
    for (;; first++, second++) {
        while (*first & 0x80)
            first++;
        while (*second & 0x80)
            second++;
        if (*first != *second || !*first)
            return *first == *second;
    }
}

/* Returns: (transfer full) (nullable): the content of the entry @name. */
static GByteArray *extract_entry(const uint8_t *data, size_t size, const char *name, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_format_zip_seekable(archive);
    struct archive_entry *entry;
    int status = archive_read_open_memory(archive, data, size);
    while (status >= ARCHIVE_WARN && (status = archive_read_next_header(archive, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        /* A UTF-8 name that the locale cannot represent is absent; only the score itself has such a name. */
        const char *entry_name = archive_entry_pathname(entry);
        if (entry_name ? is_same_ascii(entry_name, name) : !g_str_is_ascii(name))
            return read_entry_data(archive, error);
    }
    if (status == ARCHIVE_EOF)
        descant_set_unsupported_format_error(error, _("the archive holds no MusicXML score"));
    else
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("the archive is damaged"));
    return nullptr;
}

bool descant_read_compressed_musicxml(DescantPiece *piece, const uint8_t *data, size_t size, GError **error)
{
    g_return_val_if_fail(piece != nullptr && data != nullptr, false);
    g_autoptr(GByteArray) container_text = extract_entry(data, size, "META-INF/container.xml", error);
    g_autoptr(xmlDoc) container =
        container_text ? descant_xml_parse(container_text->data, container_text->len, error) : nullptr;
    if (!container)
        return false;
    const xmlNode *root_file = descant_xml_find_child(
        descant_xml_find_child(xmlDocGetRootElement(container), "rootfiles"), "rootfile");
    g_autoptr(GByteArray) score =
        extract_entry(data, size, descant_xml_get_attribute(root_file, "full-path"), error);
    return score && descant_read_musicxml(piece, score->data, score->len, error);
}

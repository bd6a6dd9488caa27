/* Text conventions that MIDI and UltraStar files share. */
#include "music/readers/readers.h"

char *descant_decode_legacy_text(const uint8_t *data, size_t size)
{
    const char *text = size > 0 ? (const char *)data : "";
    const gssize length = (gssize)strnlen(text, size);
    char *converted = g_utf8_validate(text, length, nullptr)
                          ? nullptr
                          : g_convert(text, length, "UTF-8", "WINDOWS-1252", nullptr, nullptr, nullptr);
    return converted ? converted : g_utf8_make_valid(text, length);
}

bool descant_is_word_continued(const char *syllable, const char *next)
{
    g_return_val_if_fail(syllable != nullptr, false);
    return *syllable && next && *next && !g_ascii_isspace(*next) &&
           !strchr(" \r\n.,;:!?", syllable[strlen(syllable) - 1]);
}

/* Reads repeats, voltas, jumps and rehearsal marks. Some programs write them in the first part only, so those
 * of every part are merged. */
#include "music/piece_builder.h"
#include "music/readers/printed_score.h"

constexpr DescantSigns JUMP_SIGNS = DESCANT_SIGN_DA_CAPO | DESCANT_SIGN_DAL_SEGNO;

/* Parses "1", "1, 2" or "1-3". */
static uint32_t parse_ending_numbers(const char *text)
{
    uint32_t mask = 0;
    bool is_range = false;
    for (char *cursor = (char *)text; *cursor;) {
        if (!g_ascii_isdigit(*cursor)) {
            is_range |= *cursor++ == '-';
            continue;
        }
        const guint64 number = g_ascii_strtoull(cursor, &cursor, 10);
        for (guint64 i = is_range && mask ? g_bit_storage(mask) : number; i >= 1 && i <= MIN(number, 32); i++)
            mask |= 1u << (i - 1);
        is_range = false;
    }
    return mask;
}

static void read_symbols(DescantPrintedMeasure *measure, const xmlNode *node)
{
    if (descant_xml_find_child(node, "segno"))
        measure->text_signs |= DESCANT_SIGN_SEGNO;
    if (descant_xml_find_child(node, "coda"))
        measure->text_signs |= DESCANT_SIGN_CODA;
}

void descant_printed_measure_read_barline(DescantPrintedMeasure *measure, const xmlNode *barline,
                                          uint32_t *ending_mask)
{
    g_return_if_fail(measure != nullptr && ending_mask != nullptr);
    read_symbols(measure, barline);
    const xmlNode *ending = descant_xml_find_child(barline, "ending");
    if (g_str_equal(descant_xml_get_attribute(ending, "type"), "start")) {
        *ending_mask = parse_ending_numbers(descant_xml_get_attribute(ending, "number"));
        measure->navigation.ending_mask = *ending_mask;
    } else if (ending) {
        *ending_mask = 0;
    }

    const xmlNode *repeat = descant_xml_find_child(barline, "repeat");
    if (g_str_equal(descant_xml_get_attribute(repeat, "direction"), "forward")) {
        measure->navigation.signs |= DESCANT_SIGN_REPEAT_START;
    } else if (repeat) {
        measure->navigation.signs |= DESCANT_SIGN_REPEAT_END;
        const double times =
            descant_xml_parse_number(descant_xml_get_attribute(repeat, "times"), 1, G_MAXINT, 0);
        measure->navigation.repeat_count = MAX(measure->navigation.repeat_count, (guint)times);
        *ending_mask = 0;
    }
}

void descant_printed_measure_read_sound(DescantPrintedMeasure *measure, const xmlNode *sound)
{
    g_return_if_fail(measure != nullptr);
    static const struct {
        const char *attribute;
        DescantSigns sign;
    } signs[] = {
        {"segno", DESCANT_SIGN_SEGNO}, {"coda", DESCANT_SIGN_CODA},      {"tocoda", DESCANT_SIGN_TO_CODA},
        {"fine", DESCANT_SIGN_FINE},   {"dacapo", DESCANT_SIGN_DA_CAPO}, {"dalsegno", DESCANT_SIGN_DAL_SEGNO},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        const char *value = descant_xml_get_attribute(sound, signs[i].attribute);
        if (*value && !g_str_equal(value, "no"))
            measure->navigation.signs |= signs[i].sign;
    }
}

static DescantSigns parse_jump_words(const char *text)
{
    static const struct {
        const char *prefix;
        DescantSigns sign;
    } phrases[] = {
        {"dacapo", DESCANT_SIGN_DA_CAPO}, {"dcal", DESCANT_SIGN_DA_CAPO},
        {"dc$", DESCANT_SIGN_DA_CAPO},    {"dalsegno", DESCANT_SIGN_DAL_SEGNO},
        {"dsal", DESCANT_SIGN_DAL_SEGNO}, {"ds$", DESCANT_SIGN_DAL_SEGNO},
        {"tocoda", DESCANT_SIGN_TO_CODA}, {"alcoda", DESCANT_SIGN_TO_CODA},
        {"coda$", DESCANT_SIGN_CODA},     {"fine$", DESCANT_SIGN_FINE},
    };
    /* The first letters in lower case, and "$" at the end. */
    char letters[16] = {};
    size_t length = 0;
    for (; *text && length < sizeof letters - 2; text++)
        if (g_ascii_isalpha(*text))
            letters[length++] = g_ascii_tolower(*text);
    letters[length] = '$';
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_str_has_prefix(letters, phrases[i].prefix))
            return phrases[i].sign;
    return 0;
}

void descant_printed_measure_read_direction_type(DescantPrintedMeasure *measure,
                                                 const xmlNode *direction_type, DescantPiece *piece)
{
    g_return_if_fail(measure != nullptr && piece != nullptr);
    read_symbols(measure, direction_type);
    DESCANT_XML_FOREACH(words, direction_type, "words")
    measure->text_signs |= parse_jump_words(descant_xml_get_text(words));
    const char *mark = descant_xml_get_child_text(direction_type, "rehearsal");
    if (*mark && !measure->measure.rehearsal_mark)
        measure->measure.rehearsal_mark = descant_piece_store_text(piece, mark);
}

DescantNavigation *descant_resolve_navigation(const GArray *measures)
{
    g_return_val_if_fail(measures != nullptr, nullptr);
    DescantSigns playback_signs = 0;
    for (guint i = 0; i < measures->len; i++)
        playback_signs |= g_array_index(measures, DescantPrintedMeasure, i).navigation.signs;
    /* Words and symbols count only for the kinds of sign that the file has no playback attributes for. */
    const DescantSigns text_mask = ~(playback_signs | (playback_signs & JUMP_SIGNS ? JUMP_SIGNS : 0));

    DescantNavigation *navigation = g_new(DescantNavigation, measures->len);
    bool is_after_jump = false;
    for (guint i = 0; i < measures->len; i++) {
        const DescantPrintedMeasure *measure = &g_array_index(measures, DescantPrintedMeasure, i);
        DescantSigns text_signs = measure->text_signs;
        /* Before the jump, a coda symbol marks the point of departure. */
        if (text_signs & DESCANT_SIGN_CODA && !is_after_jump)
            text_signs = (text_signs & ~DESCANT_SIGN_CODA) | DESCANT_SIGN_TO_CODA;
        navigation[i] = measure->navigation;
        navigation[i].signs |= text_signs & text_mask;
        is_after_jump |= (navigation[i].signs & JUMP_SIGNS) != 0;
    }
    return navigation;
}

#include "analysis/detect/label_track.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "audio/decoder.h"
#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"

static const char *const sung_labels[] = {"", "sing", "singing", "sung", "vocal", "vocals", nullptr};
static const char *const unsung_labels[] = {"nosing", "nonvocal", "instrumental", "speech",
                                            "talk",   "silence",  nullptr};

void descant_label_track_free(DescantLabelTrack *labels)
{
    g_array_unref(labels->sung);
    g_free(labels);
}

/* Parses the time at *@cursor, with a decimal point or comma, and advances past the following separator. */
static bool read_time(char **cursor, double *time_s)
{
    char *start = *cursor + strspn(*cursor, " \""), *end = start + strcspn(start, "\t; \"");
    g_autofree char *number = g_strdelimit(g_strndup(start, (size_t)(end - start)), ",", '.');
    char *parse_end;
    *time_s = g_ascii_strtod(number, &parse_end);
    *cursor = end + strspn(end, " \"");
    *cursor += **cursor == '\t' || **cursor == ';';
    return parse_end != number && *parse_end == '\0' && *time_s >= 0 &&
           *time_s <= DESCANT_MAX_FILE_HOURS * 3600;
}

static bool read_line(char *line, guint line_number, DescantLabelTrack *labels, bool *has_unsung_labels,
                      GError **error)
{
    /* If the line has no other field separator, commas are separators rather than decimal marks. */
    if (line[strcspn(line, "\t;")] == '\0' && strchr(line, ',') &&
        memchr(strchr(line, ',') + 1, ',', strcspn(strchr(line, ',') + 1, " ")))
        g_strdelimit(line, ",", '\t');
    DescantSpan span;
    if (!read_time(&line, &span.start_s) || !read_time(&line, &span.end_s))
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("line %u does not start with two times in seconds, separated by tabs"),
                                 line_number);
    if (span.end_s < span.start_s)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("the label on line %u ends before it starts"),
                                 line_number);
    if (span.end_s == span.start_s)
        return true; /* a point label */

    g_autofree char *label_text = g_ascii_strdown(g_strstrip(g_strdelimit(line, "\";", ' ')), -1);
    if (g_strv_contains(sung_labels, label_text))
        g_array_append_val(labels->sung, span);
    else if (g_strv_contains(unsung_labels, label_text))
        *has_unsung_labels = true;
    else {
        g_autofree char *printable_label = g_utf8_make_valid(line, (gssize)MIN(strlen(line), 40));
        for (char *character = printable_label; *character; character++)
            *character = g_ascii_iscntrl(*character) ? ' ' : *character;
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("the label “%s” on line %u should be “sing” or “nosing”"), printable_label,
                                 line_number);
    }
    labels->end_s = MAX(labels->end_s, span.end_s);
    return true;
}

/* Matches values such as #REF! or #N/A in a time field, which must not be parsed as a comment. */
static bool is_spreadsheet_error(const char *cell)
{
    const size_t length = strspn(cell, "#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return g_str_has_prefix(cell, "#N/A") || (length > 1 && (cell[length] == '!' || cell[length] == '?'));
}

/* Matches an empty row, a comment, a header before the first label, or Audacity's frequency range line. */
static bool is_ignored_line(const char *line, bool before_first_label)
{
    const char *cell = line + strspn(line, "\t;, \""), first_character = *cell;
    return first_character == '\0' || (first_character == '#' && !is_spreadsheet_error(cell)) ||
           first_character == '\\' ||
           (before_first_label && g_ascii_isalpha(first_character) && !g_str_has_suffix(line, "sing"));
}

static int compare_starts(const void *a, const void *b)
{
    const DescantSpan *first = a, *second = b;
    return (first->start_s > second->start_s) - (first->start_s < second->start_s);
}

static void merge_overlaps(DescantLabelTrack *labels)
{
    g_autoptr(GArray) unmerged_spans = labels->sung;
    g_array_sort(unmerged_spans, compare_starts);
    labels->sung = descant_spans_new();
    for (guint i = 0; i < unmerged_spans->len; i++)
        descant_spans_append(labels->sung, g_array_index(unmerged_spans, DescantSpan, i));
}

DescantLabelTrack *descant_label_track_parse(const char *text, GError **error)
{
    g_autoptr(DescantLabelTrack) labels = g_new(DescantLabelTrack, 1);
    *labels = (DescantLabelTrack){descant_spans_new(), 0};
    bool has_unsung_labels = false;
    for (guint line_number = 1; *text; line_number++) {
        const size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strstrip(g_strndup(text, length));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
        if (!is_ignored_line(line, labels->end_s == 0) &&
            !read_line(line, line_number, labels, &has_unsung_labels, error))
            return nullptr;
    }
    if (labels->end_s == 0) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it has no label that spans any time"));
        return nullptr;
    }
    merge_overlaps(labels);
    if (!has_unsung_labels)
        labels->end_s = INFINITY;
    return g_steal_pointer(&labels);
}

DescantLabelTrack *descant_label_track_load(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autofree char *text = descant_read_text(path, DESCANT_MAX_LABELS_BYTES, error);
    return text ? descant_label_track_parse(text, error) : nullptr;
}

static void append_label(GString *track, double start_s, double end_s, const char *label_text)
{
    if (llround(1000 * end_s) <= llround(1000 * start_s) && (track->len > 0 || end_s <= 0))
        return;
    descant_csv_append_number(track, start_s, 3);
    g_string_append_c(track, '\t');
    descant_csv_append_number(track, end_s, 3);
    g_string_append_printf(track, "\t%s\n", label_text);
}

char *descant_label_track_format(const GArray *sung, double length_s)
{
    g_return_val_if_fail(sung != nullptr, nullptr);
    GString *track = g_string_new(nullptr);
    double previous_end_s = 0;
    for (guint i = 0; i < sung->len; i++) {
        const DescantSpan span = g_array_index(sung, DescantSpan, i);
        append_label(track, previous_end_s, span.start_s, "nosing");
        append_label(track, span.start_s, span.end_s, "sing");
        previous_end_s = span.end_s;
    }
    append_label(track, previous_end_s, length_s, "nosing");
    return g_string_free(track, FALSE);
}

#include "music/readers/piece_file.h"
#include "report/text/piece_text.h"
#include "tests/support/pieces.h"
#include "tests/support/support.h"

#define NOTE(step, octave, duration, extra)                                                                  \
    "<note><pitch><step>" #step "</step><octave>" #octave "</octave></pitch><duration>" #duration            \
    "</duration>" extra "</note>"
#define ENDING(number, type) "<barline><ending number='" number "' type='" type "'/></barline>"
#define WORDS(text) "<direction><direction-type><words>" text "</words></direction-type></direction>"

/* Returns: (transfer full): a score of one part whose measures hold @contents, which ends with nullptr. */
static char *format_score(const char *part_name, const char *const *contents)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text,
                    "<score-partwise><part-list><score-part "
                    "id='P'><part-name>%s</part-name></score-part></part-list><part id='P'>",
                    part_name);
    for (int i = 0; contents[i]; i++)
        g_string_append_printf(text, "<measure number='%d'>%s</measure>", i + 1, contents[i]);
    return g_string_free(g_string_append(text, "</part></score-partwise>"), FALSE);
}

/* Returns: (transfer full) */
static DescantPiece *parse_measures(const char *part_name, const char *const *contents)
{
    g_autofree char *text = format_score(part_name, contents);
    return test_parse_piece(text, strlen(text));
}
#define PARSE_MEASURES(part_name, ...) parse_measures(part_name, (const char *const[]){__VA_ARGS__, nullptr})

static void test_voices_verses_and_voltas(const void *file_name)
{
    g_autoptr(DescantPiece) piece =
        descant_piece_load(g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", file_name, nullptr), nullptr);
    g_assert_nonnull(piece);
    g_assert_cmpstr(piece->title, ==, "Seed & song");
    test_assert_part_notes(piece, 0, "62@0+1 71@1+2 69@3+2 71@5+2 67@7+2");
    test_assert_part_notes(piece, 1, "62@0+1 67@1+1 64@3+2 67@5+1 67@7+2");
    test_assert_part_lyrics(piece, 0, "Oh sing- ing hum- ming");
    test_assert_part_lyrics(piece, 1, "Oh sing- ing hum- ming");
    g_autofree char *name = descant_piece_format_part_name(piece, 1);
    g_assert_cmpstr(name, ==, "Alto");

    const DescantPieceMeasure *repeated =
        descant_piece_get_measure(piece, descant_piece_find_measure(piece, 5.5));
    g_assert_cmpstr(repeated->number, ==, "1");
    g_assert_cmpstr(repeated->rehearsal_mark, ==, "A");
    g_assert_cmpint(repeated->key_fifths, ==, 1);
    g_assert_cmpfloat(descant_piece_measure_get_beat(descant_piece_get_measure(piece, 0), 0), ==, 2);
    g_assert_cmpfloat(descant_piece_quarters_to_seconds(piece, 7), ==, 7);
}

/* Each space-separated item of @signs is one measure. Returns: (transfer full): the performed measure
 * numbers. */
static char *unfold_signs(const char *signs)
{
    static const char *const markup[] = {
        ['['] = "<barline><repeat direction='forward'/></barline>",
        [']'] = "<barline><repeat direction='backward'/></barline>",
        ['x'] = "<barline><repeat direction='backward' times='3'/></barline>",
        ['1'] = ENDING("1", "start") ENDING("1", "stop"),
        ['2'] = ENDING("2", "start") ENDING("2", "stop"),
        ['3'] = ENDING("3", "start") ENDING("3", "stop"),
        ['+'] = ENDING("1, 2", "start") ENDING("1, 2", "stop"),
        ['S'] = "<sound segno='s'/>",
        ['D'] = "<sound dalsegno='s'/>",
        ['C'] = "<sound dacapo='yes'/>",
        ['F'] = "<sound fine='yes'/>",
        ['T'] = "<sound tocoda='c'/>",
        ['O'] = "<sound coda='c'/>",
        ['c'] = (WORDS("D.C. al Fine")),
        ['f'] = (WORDS("Fine")),
        ['-'] = "",
    };
    g_auto(GStrv) contents = g_strsplit(signs, " ", -1);
    for (char **content = contents; *content; content++) {
        g_autofree char *item = *content;
        GString *text = g_string_new(NOTE(C, 4, 4, ""));
        for (const char *sign = item; *sign; sign++)
            g_string_append(text, markup[(int)*sign]);
        *content = g_string_free(text, FALSE);
    }
    g_autoptr(DescantPiece) piece = parse_measures("Voice", (const char *const *)contents);
    GString *order = g_string_new(nullptr);
    for (guint i = 0; i < piece->measures->len; i++)
        g_string_append(order, descant_piece_get_measure(piece, i)->number);
    return g_string_free(order, FALSE);
}

static void test_repeats_and_jumps(void)
{
    static const char *const cases[][2] = {
        {"- ] -", "12123"},        {"] ] -", "11223"},        {"- [x -", "12223"},
        {"[ 1] 2 -", "12134"},     {"[ +] 3", "121213"},      {"[ 1] -", "1213"},
        {"[ 1] 2] 3", "121314"},   {"[ [] ] -", "122312234"}, {"[ 1] 2 [ 1] 2", "12134546"},
        {"[] F C", "112312"},      {"[ 1] 2F C", "1213413"},  {"- S T D O", "1234235"},
        {"S [ ]D -", "123231234"}, {"- S D", "12323"},        {"- f c", "12312"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *order = unfold_signs(cases[i][0]);
        g_test_message("signs: %s", cases[i][0]);
        g_assert_cmpstr(order, ==, cases[i][1]);
    }
}

static void test_durations(void)
{
    g_autoptr(DescantPiece) piece = PARSE_MEASURES(
        "Voice",
        "<attributes><divisions>3</divisions></attributes><note><grace/><pitch><step>B</step><octave>3</"
        "octave></pitch></note>" NOTE(C, 4, 1, "") NOTE(D, 4, 2, "") NOTE(E, 4, 3, "<cue/>"),
        "<attributes><divisions>1</divisions></attributes>" NOTE(F, 4, 1, "<tie type='start'/>")
            NOTE(F, 4, 1, "<tie type='start'/>") NOTE(G, 4, 1, ""));
    test_assert_part_notes(piece, 0, "60@0+0.333 62@0.333+0.667 65@2+2 67@4+1");
}

static void test_tempo_is_restored_by_a_repeat(void)
{
    g_autoptr(DescantPiece) piece = PARSE_MEASURES(
        "Voice", "<sound tempo='60'/>" NOTE(C, 4, 4, ""),
        "<barline><repeat direction='forward'/></barline>" NOTE(C, 4, 4, ""),
        "<sound tempo='120'/>" NOTE(C, 4, 4, "") "<barline><repeat direction='backward'/></barline>");
    g_assert_cmpfloat(descant_piece_quarters_to_seconds(piece, 20), ==, 4 + 4 + 2 + 4 + 2);
    g_assert_cmpfloat(descant_piece_seconds_to_quarters(piece, 9), ==, 10);
}

static void test_transposition(void)
{
    g_autoptr(DescantPiece) clarinet = PARSE_MEASURES(
        "Clarinet", "<attributes><key><fifths>0</fifths></key><transpose><diatonic>-1</"
                    "diatonic><chromatic>-2</chromatic></transpose></attributes>" NOTE(C, 5, 4, ""));
    test_assert_part_notes(clarinet, 0, "70@0+4");
    g_assert_cmpint(descant_part_get_note(descant_piece_get_part(clarinet, 0), 0)->spelling.alter, ==, -1);
    g_assert_cmpint(descant_piece_get_measure(clarinet, 0)->key_fifths, ==, -2);

#define TENOR_CLEF "<clef><sign>G</sign><clef-octave-change>-1</clef-octave-change></clef>"
#define OCTAVE_DOWN "<transpose><chromatic>0</chromatic><octave-change>-1</octave-change></transpose>"
    g_autoptr(DescantPiece) tenor =
        PARSE_MEASURES("Tenor", "<attributes>" TENOR_CLEF "</attributes>" NOTE(E, 4, 4, ""));
    test_assert_part_notes(tenor, 0, "64@0+4");
    g_assert_cmpint(descant_piece_get_part(tenor, 0)->clef, ==, DESCANT_CLEF_TREBLE_OCTAVE_DOWN);
    g_autoptr(DescantPiece) doubled =
        PARSE_MEASURES("Tenor", "<attributes>" TENOR_CLEF OCTAVE_DOWN "</attributes>" NOTE(E, 4, 4, ""));
    test_assert_part_notes(doubled, 0, "64@0+4");
}

static void test_keyboard_part_stays_polyphonic(void)
{
    g_autoptr(DescantPiece) piece =
        PARSE_MEASURES("Piano", NOTE(C, 4, 2, "") NOTE(G, 4, 2, "<chord/>") NOTE(A, 4, 2, ""));
    test_assert_part_notes(piece, 0, "67@0+2 69@2+2");
    test_assert_part_notes(piece, 1, "60@0+2 67@0+2 69@2+2");
    g_assert_cmpint(descant_piece_get_part(piece, 1)->kind, ==, DESCANT_PART_ACCOMPANIMENT);
}

static void test_unsafe_documents_are_refused(void)
{
    g_autofree char *secret_path = test_save_text("secret.txt", "secret");
    g_autofree char *score = format_score("&name;", (const char *const[]){NOTE(C, 4, 4, ""), nullptr});
    g_autofree char *entity =
        g_strdup_printf("<!DOCTYPE score-partwise [<!ENTITY name SYSTEM '%s'>]>%s", secret_path, score);
    test_assert_piece_is_refused(entity, strlen(entity), "entities");

    g_autoptr(GString) nested = g_string_new("<score-partwise>");
    for (int i = 0; i < 100'000; i++)
        g_string_append(nested, "<a>");
    test_assert_piece_is_refused(nested->str, nested->len, "depth");

    g_autofree char *endless = format_score(
        "Voice", (const char *const[]){
                     NOTE(C, 4, 4, "") "<barline><repeat direction='backward' times='2000000000'/></barline>",
                     nullptr});
    test_assert_piece_is_refused(endless, strlen(endless), "20000 measures");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/musicxml/voices-verses-and-voltas", "score.musicxml",
                         test_voices_verses_and_voltas);
    g_test_add_data_func("/musicxml/compressed-utf-16", "score.mxl", test_voices_verses_and_voltas);
    g_test_add_func("/musicxml/repeats-and-jumps", test_repeats_and_jumps);
    g_test_add_func("/musicxml/durations", test_durations);
    g_test_add_func("/musicxml/tempo-after-repeat", test_tempo_is_restored_by_a_repeat);
    g_test_add_func("/musicxml/transposition", test_transposition);
    g_test_add_func("/musicxml/keyboard-part", test_keyboard_part_stays_polyphonic);
    g_test_add_func("/musicxml/unsafe-documents", test_unsafe_documents_are_refused);
    return g_test_run();
}

#include "music/note_value.h"
#include "music/readers/piece_file.h"
#include "report/plot/piece_plot.h"
#include "tests/support/support.h"

constexpr int WIDTH = 900;
constexpr int HEIGHT = 320;

typedef struct {
    int pixel_count;
    double mean_x, mean_y;
} Centroid;

/* Draws @view, and locates the pixels of exactly @color. */
static Centroid locate_color(const DescantPieceView *view, const DescantStyle *style, DescantColor color)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    descant_fill_rect(cr, (DescantRect){0, 0, WIDTH, HEIGHT}, style->background);
    descant_plot_piece(cr, style, (DescantRect){0, 0, WIDTH, HEIGHT}, view);
    descant_fill_rect(cr, (DescantRect){0, 0, 1, 1}, color);
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_surface_flush(image);
    const guint32 *pixels = (const guint32 *)(void *)cairo_image_surface_get_data(image);
    Centroid centroid = {};
    for (int y = 1; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (pixels[y * WIDTH + x] != pixels[0])
                continue;
            centroid.pixel_count++;
            centroid.mean_x += (x - centroid.mean_x) / centroid.pixel_count;
            centroid.mean_y += (y - centroid.mean_y) / centroid.pixel_count;
        }
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return centroid;
}

/* Returns: (transfer full): a pickup D4, then B4 A4 B4 G4 in half notes. */
static DescantPiece *load_piece(void)
{
    return descant_piece_load(g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "score.musicxml", nullptr),
                              nullptr);
}

static void test_result_is_drawn_at_its_note(const void *kind)
{
    g_autoptr(DescantPiece) piece = load_piece();
    const DescantStyle style = descant_make_style(DESCANT_THEME_LIGHT, 1);
    g_autoptr(GArray) marks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(DescantPieceNoteMark)), 5);
    const DescantPieceView view = {
        .piece = piece, .kind = GPOINTER_TO_INT(kind), .position_quarters = 2, .marks = marks};
    g_assert_cmpint(locate_color(&view, &style, style.error_color).pixel_count, ==, 0);
    g_array_index(marks, DescantPieceNoteMark, 2) = (DescantPieceNoteMark){true, DESCANT_NOTE_OUTCOME_WRONG};
    const Centroid wrong = locate_color(&view, &style, style.error_color);
    const double position_quarters =
        descant_piece_view_x_to_quarters(&view, &style, (DescantRect){0, 0, WIDTH, HEIGHT}, wrong.mean_x);
    g_assert_cmpuint(descant_piece_find_measure(piece, position_quarters), ==, 2);
}

static double locate_trace_y(DescantPiece *piece, int transposition, float midi)
{
    DescantStyle style = descant_make_style(DESCANT_THEME_LIGHT, 1);
    g_autoptr(GArray) trace = g_array_new(FALSE, FALSE, sizeof(DescantPieceTracePoint));
    for (int i = 0; i < 100; i++)
        g_array_append_vals(trace, &(DescantPieceTracePoint){3.5 + 0.01 * i, midi}, 1);
    const DescantPieceView view = {
        .piece = piece, .transposition = transposition, .position_quarters = -1, .trace = trace};
    const Centroid centroid = locate_color(&view, &style, style.voice);
    g_assert_cmpint(centroid.pixel_count, >, 10);
    return centroid.mean_y;
}

static void test_trace_follows_staff_steps(void)
{
    g_autoptr(DescantPiece) piece = load_piece();
    const double a_y = locate_trace_y(piece, 0, 69), step_height = a_y - locate_trace_y(piece, 0, 71);
    g_assert_cmpfloat(step_height, >, 4);
    /* B to C is a semitone, but one step on the staff. */
    g_assert_cmpfloat_with_epsilon(a_y - locate_trace_y(piece, 0, 72), 2 * step_height, 1);
    g_assert_cmpfloat_with_epsilon(locate_trace_y(piece, 0, 57), a_y, 0.01);
}

static void test_note_values(void)
{
    static const DescantNoteValue cases[] = {{2, false, false, 4},      {1, true, false, 3},
                                             {0, true, false, 1.5},     {-1, false, true, 1.0 / 3},
                                             {0, false, true, 2.0 / 3}, {-2, false, false, 0.25}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DescantNoteValue value = descant_find_note_value(cases[i].quarters);
        g_assert_cmpint(value.exponent, ==, cases[i].exponent);
        g_assert_true(value.is_dotted == cases[i].is_dotted && value.is_triplet == cases[i].is_triplet);
    }
    g_assert_cmpfloat(descant_find_note_value(2.5).quarters, ==, 2);
    g_assert_cmpfloat(descant_find_note_value(1.25).quarters, ==, 1);
    g_assert_cmpfloat(descant_quantize_position(1.97), ==, 2);

    /* F♯ in G major, up a minor third, is A in B♭ major. */
    const DescantSpelling spelling = descant_transpose_spelling((DescantSpelling){3, 1, 4}, 1, 3);
    g_assert_cmpint(descant_transpose_key(1, 3), ==, -2);
    g_assert_true(spelling.step == 5 && spelling.alter == 0 && spelling.octave == 4);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/piece-plot/staff-result", GINT_TO_POINTER(DESCANT_PIECE_VIEW_STAFF),
                         test_result_is_drawn_at_its_note);
    g_test_add_func("/piece-plot/trace", test_trace_follows_staff_steps);
    g_test_add_func("/piece-plot/note-values", test_note_values);
    return g_test_run();
}

#include "analysis/detect/label_track.h"
#include "tests/support/support.h"

static void test_format_variants_are_parsed(void)
{
    static const char *const tracks[] = {
        "1.5\t3\tsing\n3\t7\tnosing\n7\t9.25\tsing\n",
        "1,500000\t3,000000\tSing\r\n\r\n7,000000\t9,250000\tSING \r\n",
        "1.5 3 sing\r7 9.25 sing",
        "1.5\t3\t\n\\\t100.0\t4000.0\n4\t4\tbookmark\n7\t9.25\n",
        "7\t8\tvocal\n1.5\t3\tsing\n7.5\t9.25\tsing\n",
        "\"1,5\";\"3\";\"sing\"\n;;\n7;9,25;sing;\n",
        "1.5,3,sing\n7,9.25,\"sing\"\n,,\n",
        "Start\tEnd\tLabel\n1.5\t3\tsing\n7\t9.25\tsing\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++) {
        g_autoptr(GError) error = nullptr;
        g_autoptr(DescantLabelTrack) labels = descant_label_track_parse(tracks[i], &error);
        g_assert_no_error(error);
        g_autofree char *text = descant_label_track_format(labels->sung, 10);
        g_assert_cmpstr(text, ==,
                        "0.000\t1.500\tnosing\n1.500\t3.000\tsing\n3.000\t7.000\tnosing\n7.000\t9.250\tsing\n"
                        "9.250\t10.000\tnosing\n");
        g_assert_cmpfloat(labels->end_s, ==, i == 0 ? 9.25 : INFINITY);
        g_assert_cmpfloat_with_epsilon(descant_spans_compute_coverage(labels->sung, (DescantSpan){2, 8}),
                                       2.0 / 6, 1e-9);
    }
}

static void test_errors_identify_line_and_cause(void)
{
    static const char *const cases[][2] = {
        {"", "no label"},
        {"2\t2\tsing\n", "no label"},
        {"0\t1\tsing\n\n0:05\t0:07\tsing\n", "line 3 does not start with two times"},
        {"0\t1\tsing\nnan\t1\tsing\n", "line 2"},
        {"O.5\t1\tsing\n2\t3\tsing\n", "line 1"},
        {"#REF!\t1\tsing\n2\t3\tsing\n", "line 1"},
        {"# SING!\n#N/A\t1\tsing\n2\t3\tsing\n", "line 2"},
        {"-1\t1\tsing\n", "line 1"},
        {"0\t1e300\tsing\n", "line 1"},
        {"1,5,3,5,sing\n", "line 1"},
        {"5\t1\tsing\n", "ends before it starts"},
        {"0\t1\tsing\n1\t2\tguitar solo\n", "“guitar solo” on line 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(descant_label_track_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/label-track/format-variants", test_format_variants_are_parsed);
    g_test_add_func("/label-track/errors-identify-line-and-cause", test_errors_identify_line_and_cause);
    return g_test_run();
}

#include <stdio.h>

#include "analysis/detect/song_map.h"
#include "app/cli/commands.h"
#include "base/csv.h"
#include "train/data/corpus.h"
#include "train/songs/song_study.h"

static void print_row(const char *name, const double *fractions, size_t count)
{
    g_autoptr(GString) line = g_string_new(nullptr), cell = g_string_new(nullptr);
    for (size_t i = 0; i < count; i++) {
        descant_csv_append_number(g_string_truncate(cell, 0), 100 * fractions[i], 2);
        g_string_append_printf(line, " %10s", cell->str);
    }
    printf("%-20s%s\n", name, line->str);
    fflush(stdout);
}

static void print_class_fractions(const GPtrArray *training_songs)
{
    double fractions[DESCANT_SEGMENT_CLASS_COUNT] = {}, frame_count = 0;
    for (guint i = 0; i < training_songs->len; i++) {
        const GArray *segments = ((DescantSong *)training_songs->pdata[i])->segments;
        for (guint k = 0; k < segments->len; k++) {
            const DescantSegment segment = g_array_index(segments, DescantSegment, k);
            fractions[segment.class] += (double)segment.count;
            frame_count += (double)segment.count;
        }
    }
    printf("\n%s\n", _("Share of the labelled time in each class, % (gender and tempo are model-labelled)"));
    for (DescantSegmentClass class = 0; class < DESCANT_SEGMENT_CLASS_COUNT; class++)
        print_row(descant_segment_class_get_name(class), &(double){fractions[class] / frame_count}, 1);
}

typedef struct {
    const GPtrArray *training_songs, *test_songs;
    guint round_count;
} Study;

static double run_experiment(const Study *study, const DescantSongExperiment *experiment, guint song_count)
{
    DescantCotraining method = experiment->method;
    method.cycle_count = study->round_count;
    return descant_compute_cotraining_error_rate(&method, study->training_songs, song_count,
                                                 study->test_songs);
}

/* @literal_rates, @extension_rates: the error rate of each experiment with all labeled songs. */
static void print_learning_curve(const Study *study, const double *literal_rates,
                                 const double *extension_rates)
{
    constexpr size_t best_index = DESCANT_SONG_EXPERIMENTS - 1;
    const struct {
        const DescantSongExperiment *experiment;
        double final_rate;
    } columns[] = {
        {&descant_song_experiments[0], literal_rates[0]},
        {&descant_song_experiments[best_index], literal_rates[best_index]},
        {&descant_song_extensions[DESCANT_SONG_EXTENSION_SUPERVISED],
         extension_rates[DESCANT_SONG_EXTENSION_SUPERVISED]},
        {&descant_song_extensions[DESCANT_SONG_EXTENSION_COTRAINED],
         extension_rates[DESCANT_SONG_EXTENSION_COTRAINED]},
    };
    printf("\n%s\n%-20s %10s %10s %10s %10s\n", _("Seconds wrong against the number of labelled songs, %"),
           "", "MFCC", "CoALL", "Adapted", "Confident");
    const guint total_count = study->training_songs->len;
    for (guint count = 1; count < 2 * total_count; count *= 2) {
        double error_rates[G_N_ELEMENTS(columns)];
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            error_rates[i] = count >= total_count ? columns[i].final_rate
                                                  : run_experiment(study, columns[i].experiment, count);
        char name[16];
        g_snprintf(name, sizeof name, "%u", MIN(count, total_count));
        print_row(name, error_rates, G_N_ELEMENTS(error_rates));
    }
}

static void print_study(const Study *study)
{
    const guint song_count = study->training_songs->len;
    printf(_("Labelled songs: %u. Test songs, by other artists: %u.\n"), song_count, study->test_songs->len);
    print_class_fractions(study->training_songs);

    double literal_rates[DESCANT_SONG_EXPERIMENTS], extension_rates[DESCANT_SONG_EXTENSIONS];
    printf("\n%s\n%-20s %10s %10s\n", _("Seconds wrong, %"), "", _("here"), _("paper"));
    for (size_t i = 0; i < DESCANT_SONG_EXPERIMENTS; i++) {
        const DescantSongExperiment *experiment = &descant_song_experiments[i];
        literal_rates[i] = run_experiment(study, experiment, song_count);
        print_row(experiment->name, (double[]){literal_rates[i], experiment->published_error_rate}, 2);
    }
    for (size_t i = 0; i < DESCANT_SONG_EXTENSIONS; i++) {
        extension_rates[i] = run_experiment(study, &descant_song_extensions[i], song_count);
        print_row(descant_song_extensions[i].name, &extension_rates[i], 1);
    }
    print_learning_curve(study, literal_rates, extension_rates);
}

/* Returns: (transfer full) (nullable) (element-type DescantSong) */
static GPtrArray *load_labeled_songs(const GPtrArray *corpus, const char *split, GError **error)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "song", split);
    for (guint i = rows->len; i-- > 0;)
        if (!*((DescantCorpusRow *)rows->pdata[i])->labels_path)
            g_ptr_array_remove_index(rows, i);
    return descant_load_songs(rows, cli_get_progress(), error);
}

static void print_builtin_error_rate(const GPtrArray *test_songs)
{
    g_autoptr(DescantSongModel) model = descant_song_model_load_builtin();
    printf("\n%s\n", _("Seconds wrong by the shipped detector, %"));
    print_row("network", &(double){descant_compute_song_network_error_rate(model, test_songs)}, 1);
}

CliStatus cli_evaluate_songs(int argc, char **argv)
{
    int round_count = 1;
    const GOptionEntry options[] = {{"rounds", 0, 0, G_OPTION_ARG_INT, &round_count,
                                     N_("Times that co-training goes through its features, 1 to 10"),
                                     N_("N")},
                                    G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("CORPUS"),
        N_("Repeats Khine, Nwe and Li’s comparison of features and of co-training."),
        N_("CORPUS is a folder with an index.csv. Its labelled songs marked “train” are learnt from; those\n"
           "marked “test” are co-trained on without their labels, and then marked."),
        options,
        1,
        1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands)
        return CLI_USAGE_ERROR;
    if (round_count < 1 || round_count > 10)
        return cli_report_usage_error(_("--rounds must be from 1 to 10"));

    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_load(operands[0], &error);
    g_autoptr(GPtrArray) training_songs = corpus ? load_labeled_songs(corpus, "train", &error) : nullptr;
    g_autoptr(GPtrArray) test_songs = training_songs ? load_labeled_songs(corpus, "test", &error) : nullptr;
    cli_clear_progress();
    if (!test_songs || !descant_check_song_study(training_songs, test_songs, &error))
        return cli_report_error(nullptr, error);
    print_study(&(Study){training_songs, test_songs, (guint)round_count});
    print_builtin_error_rate(test_songs);
    return CLI_OK;
}

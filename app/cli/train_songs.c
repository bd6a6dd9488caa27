#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/train_on_clip_set.h"
#include "train/data/corpus.h"
#include "train/songs/song_dataset.h"
#include "train/songs/song_training.h"

/* Returns: (transfer full) (nullable) */
static char *prepare_output(const CliOutput *output)
{
    if (!g_str_has_suffix(output->path, ".json"))
        return cli_output_prepare(output, "songs.json");
    g_autofree char *directory = g_path_get_dirname(output->path), *name = g_path_get_basename(output->path);
    g_autofree char *path = cli_output_prepare(&(CliOutput){directory, output->force}, name);
    return path ? g_strdup(output->path) : nullptr;
}

static void print_summary(const GPtrArray *songs, const char *path)
{
    for (guint i = 0; i < songs->len; i++) {
        const DescantSong *song = songs->pdata[i];
        printf("%-12s %s\n", song->labels ? _("labelled") : _("unlabelled"), song->path);
    }
    printf(_("The detector is in %s.\n"), path);
}

static CliStatus train_detector(const char *directory, double training_scale, const CliOutput *output)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *index_path = g_build_filename(directory, "index.csv", nullptr);
    g_autoptr(GPtrArray) corpus = nullptr;
    if (g_file_test(index_path, G_FILE_TEST_EXISTS) && !(corpus = descant_corpus_load(directory, &error)))
        return cli_report_error(nullptr, error);
    g_autoptr(GPtrArray) rows =
        corpus ? descant_corpus_select(corpus, "song", "train") : descant_list_songs(directory, &error);
    if (!rows)
        return cli_report_error(nullptr, error);
    if (rows->len == 0) {
        cli_print_warning(corpus ? index_path : directory, corpus
                                                               ? _("it lists no song that is marked “train”")
                                                               : _("it holds no sound files"));
        return CLI_FAILED;
    }
    g_autofree char *path = prepare_output(output);
    if (!path)
        return CLI_FAILED;

    g_autoptr(GPtrArray) songs = descant_load_songs(rows, cli_get_progress(), &error);
    g_autoptr(DescantSongModel) model =
        songs ? descant_train_song_model(songs, corpus, training_scale, cli_get_progress(), &error) : nullptr;
    cli_clear_progress();
    if (!model)
        return cli_report_error(nullptr, error);
    if (!descant_song_model_save(model, path, &error))
        return cli_report_error(path, error);
    print_summary(songs, path);
    return CLI_OK;
}

CliStatus cli_train_songs(int argc, char **argv)
{
    g_auto(CliOutput) output = {};
    double training_scale = 1;
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("The .json file to write, or a folder for songs.json"), N_("PATH")),
        cli_create_training_scale_option(&training_scale), G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FOLDER"),
        N_("Fits a detector of singing in songs, for “descant-cli detect --model”."),
        N_("FOLDER holds your songs. Beside some of them, such as aria.mp3, is an Audacity label track, "
           "aria.txt,\n"
           "with the sung stretches labelled “sing”; the rest are learnt from without labels.\n"
           "If FOLDER is a corpus with an index.csv, the shipped detector is rebuilt from its “train” rows."),
        options,
        1,
        1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_check_training_scale(training_scale) || !cli_output_check_path_set(&output))
        return CLI_USAGE_ERROR;
    return train_detector(operands[0], training_scale, &output);
}

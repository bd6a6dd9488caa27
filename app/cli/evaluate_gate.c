#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/train_on_clip_set.h"
#include "base/csv.h"
#include "train/gate/gate_validation.h"

static void print_fraction(DescantGateCounts counts, const char *label)
{
    if (counts.frame_count == 0)
        return;
    g_autoptr(GString) text = g_string_new(nullptr);
    descant_csv_append_number(text, descant_gate_counts_get_sung_fraction(counts), 3);
    printf("  %s  %s\n", text->str, label);
}

CliStatus cli_evaluate_gate(int argc, char **argv)
{
    double training_scale = 1;
    const GOptionEntry options[] = {cli_create_training_scale_option(&training_scale), G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("CORPUS"),
        N_("Measures the live singing gate on sounds left out of its fit."),
        N_("The “train” rows are dealt into three folds by person, kind of instrument or recordist.\n"
           "Each fold is measured with a gate fitted on the other two."),
        options,
        1,
        1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_check_training_scale(training_scale))
        return CLI_USAGE_ERROR;
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantClipBank) clip_set = descant_clip_bank_load(operands[0], &error);
    if (!clip_set)
        return cli_report_error(nullptr, error);

    g_auto(DescantGateMetrics) metrics =
        descant_cross_validate_gate(clip_set, training_scale, cli_get_progress());
    cli_clear_progress();
    puts(_("Share of the pitched time that is kept:"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_TRAINED_VOICES], _("trained singers"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_OTHER_VOICES], _("other voices"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_STRAIGHT_NOTES], _("straight held notes"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_RESYNTHESIZED], _("speech turned into singing"));
    puts(_("The same for each source of singing, lowest first:"));
    for (guint i = 0; i < metrics.voice_sources->len; i++) {
        const DescantGateSourceCounts *source =
            &g_array_index(metrics.voice_sources, DescantGateSourceCounts, i);
        print_fraction(source->counts, *source->source ? source->source : _("no source given"));
    }
    puts(_("Share of the time that is taken for singing:"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_SPEECH], _("speech"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_INSTRUMENTS], _("instruments"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_BOWED_STRINGS], _("bowed strings"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_WINDS], _("winds"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_NOISES], _("noises"));
    print_fraction(metrics.groups[DESCANT_GATE_GROUP_BACKING], _("songs, where nobody sings"));
    return CLI_OK;
}

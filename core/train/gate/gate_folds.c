#include "train/gate/gate_folds.h"

#include <string.h>

#include "analysis/analysis_frame.h"
#include "train/data/folds.h"

typedef struct {
    const char *keywords[3]; /* the first names the kind */
    DescantInstrumentFamily family;
} InstrumentKind;

static const InstrumentKind instrument_kinds[] = {
    {{"violin", "viola"}, DESCANT_INSTRUMENT_FAMILY_BOWED},
    {{"cello", "double bass"}, DESCANT_INSTRUMENT_FAMILY_BOWED},
    {{"erhu"}, DESCANT_INSTRUMENT_FAMILY_BOWED},
    {{"psaltery"}, DESCANT_INSTRUMENT_FAMILY_BOWED},
    {{"sax"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"flute", "piccolo"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"recorder"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"ocarina"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"clarinet"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"oboe"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"bassoon"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"trumpet"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"trombone"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"horn"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"tuba"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"harmonica"}, DESCANT_INSTRUMENT_FAMILY_WIND},
    {{"accordion", "harmonium"}, DESCANT_INSTRUMENT_FAMILY_OTHER},
    {{"organ"}, DESCANT_INSTRUMENT_FAMILY_OTHER},
    {{"piano"}, DESCANT_INSTRUMENT_FAMILY_OTHER},
    {{"guitar"}, DESCANT_INSTRUMENT_FAMILY_OTHER},
};

/* Returns: (transfer none) (nullable) */
static const InstrumentKind *find_instrument_kind(const DescantCorpusRow *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(instrument_kinds); i++)
        for (const char *const *keyword = instrument_kinds[i].keywords; *keyword; keyword++)
            if (strstr(row->content, *keyword))
                return &instrument_kinds[i];
    return nullptr;
}

DescantInstrumentFamily descant_get_instrument_family(const DescantCorpusRow *row)
{
    g_return_val_if_fail(row != nullptr, DESCANT_INSTRUMENT_FAMILY_OTHER);
    const InstrumentKind *kind = find_instrument_kind(row);
    return kind ? kind->family : DESCANT_INSTRUMENT_FAMILY_OTHER;
}

static guint assign_fold(DescantFoldAssigner *assigner, const DescantBankEntry *entry,
                         DescantClipCategory category)
{
    const InstrumentKind *kind =
        category == DESCANT_CLIP_CATEGORY_INSTRUMENTS ? find_instrument_kind(entry->row) : nullptr;
    return kind ? descant_fold_assigner_get_fold(assigner, kind->keywords[0], kind->family) : entry->fold;
}

/* Returns the name shared by the entries that are balanced as one group. */
static const char *get_group_name(const DescantBankEntry *entry, DescantClipCategory category)
{
    if (category == DESCANT_CLIP_CATEGORY_INSTRUMENTS) {
        const InstrumentKind *kind = find_instrument_kind(entry->row);
        return kind ? kind->keywords[0] : "";
    }
    return category == DESCANT_CLIP_CATEGORY_VOWELS ? entry->row->source : "";
}

typedef struct {
    double frame_count, sampling_weight;
} Group;

/* Repeats @entries so that each group is sampled in proportion to the square root of its duration. Returns:
 * (transfer container) */
static GPtrArray *balance_entries(const GPtrArray *entries, DescantClipCategory category)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    for (guint i = 0; i < entries->len; i++) {
        const DescantBankEntry *entry = entries->pdata[i];
        const char *name = get_group_name(entry, category);
        if (!g_hash_table_contains(groups, name))
            g_hash_table_insert(groups, (char *)name, g_new0(Group, 1));
        Group *group = g_hash_table_lookup(groups, name);
        group->frame_count += entry->clip->f0_hz->len;
        group->sampling_weight += descant_bank_entry_get_weight(entry, category);
    }
    GPtrArray *balanced = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const Group *group = g_hash_table_lookup(groups, get_group_name(entries->pdata[i], category));
        for (int count = (int)(sqrt(group->frame_count) / group->sampling_weight); count >= 0; count--)
            g_ptr_array_add(balanced, entries->pdata[i]);
    }
    return balanced;
}

DescantGateFolds *descant_gate_folds_new(const DescantClipBank *bank)
{
    g_return_val_if_fail(bank != nullptr, nullptr);
    DescantGateFolds *folds = g_new0(DescantGateFolds, 1);
    folds->silence.clip = descant_labeled_clip_new(DESCANT_FRAMES_PER_S);
    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(DESCANT_BANK_FOLDS);
    for (guint index = 0; index < DESCANT_BANK_FOLDS; index++) {
        DescantGateFold *fold = &folds->folds[index];
        fold->recordings.held_out_fold = fold->balanced.held_out_fold = -1;
        for (DescantClipCategory category = 0; category < DESCANT_CLIP_CATEGORY_COUNT; category++) {
            const GPtrArray *all_entries = bank->categories[category];
            GPtrArray *entries = fold->recordings.categories[category] = g_ptr_array_new();
            for (guint i = 0; i < all_entries->len; i++)
                if (assign_fold(assigner, all_entries->pdata[i], category) == index)
                    g_ptr_array_add(entries, all_entries->pdata[i]);
            fold->balanced.categories[category] = balance_entries(entries, category);
            if (entries->len == 0)
                g_ptr_array_add(fold->balanced.categories[category], &folds->silence);
        }
    }
    return folds;
}

void descant_gate_folds_free(DescantGateFolds *folds)
{
    for (guint index = 0; index < DESCANT_BANK_FOLDS; index++) {
        for (DescantClipCategory category = 0; category < DESCANT_CLIP_CATEGORY_COUNT; category++) {
            g_ptr_array_unref(folds->folds[index].recordings.categories[category]);
            g_ptr_array_unref(folds->folds[index].balanced.categories[category]);
        }
    }
    descant_labeled_clip_free(folds->silence.clip);
    g_free(folds);
}

/* The `train` rows of a corpus, decoded and grouped by category. */
#pragma once

#include "train/data/corpus.h"
#include "train/data/labeled_clip.h"

typedef enum {
    DESCANT_CLIP_CATEGORY_SINGING, /* trained singers */
    DESCANT_CLIP_CATEGORY_VOWELS,  /* all other voices */
    DESCANT_CLIP_CATEGORY_SPEECH,
    DESCANT_CLIP_CATEGORY_INSTRUMENTS,
    /* The following categories have no pitch labels. */
    DESCANT_CLIP_CATEGORY_NOISES,
    DESCANT_CLIP_CATEGORY_BACKING, /* the nonvocal segments of songs */
    DESCANT_CLIP_CATEGORY_SONGS,   /* the vocal segments of songs */
    DESCANT_CLIP_CATEGORY_ROOMS,
    DESCANT_CLIP_CATEGORY_COUNT,
} DescantClipCategory;

constexpr int DESCANT_BANK_FOLDS = 3;

typedef struct {
    DescantLabeledClip *clip;    /* (owned) */
    guint fold;                  /* the same for all of one person, one instrument or one recordist */
    const DescantCorpusRow *row; /* (unowned) */
} DescantBankEntry;

typedef struct {
    GPtrArray *categories[DESCANT_CLIP_CATEGORY_COUNT]; /* (owned) (element-type DescantBankEntry) */
    int held_out_fold;                                  /* never sampled; -1 for none */
    GPtrArray *corpus;                                  /* (owned) (element-type DescantCorpusRow) */
} DescantClipBank;

/* Fails unless each category has clips in at least two folds. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantClipBank *descant_clip_bank_load(const char *corpus_directory, GError **error);
void descant_clip_bank_free(DescantClipBank *bank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantClipBank, descant_clip_bank_free)

/* Returns the relative probability, up to 1, with which descant_clip_bank_sample_clip() selects @entry. */
double descant_bank_entry_get_weight(const DescantBankEntry *entry, DescantClipCategory category);

/* Samples a clip with a probability that increases with its length. Returns: (transfer none) */
const DescantLabeledClip *descant_clip_bank_sample_clip(const DescantClipBank *bank,
                                                        DescantClipCategory category, DescantRandom *random);

/* The gate's folds. They equal the clip bank's, except that all recordings of one kind of instrument, such as
 * every cello, share a fold. */
#pragma once

#include "train/data/clip_bank.h"

typedef enum {
    DESCANT_INSTRUMENT_FAMILY_OTHER,
    DESCANT_INSTRUMENT_FAMILY_BOWED,
    DESCANT_INSTRUMENT_FAMILY_WIND,
} DescantInstrumentFamily;

/* Both borrow their entries from the bank that was split. */
typedef struct {
    DescantClipBank recordings; /* each entry once; a category may be empty */
    /* For sampling: entries are repeated to balance the sources, and an empty category holds silence. */
    DescantClipBank balanced;
} DescantGateFold;

typedef struct {
    DescantGateFold folds[DESCANT_BANK_FOLDS];
    DescantBankEntry silence;
} DescantGateFolds;

/* Borrows @bank, which must outlive the result. Returns: (transfer full) */
[[nodiscard]] DescantGateFolds *descant_gate_folds_new(const DescantClipBank *bank);
void descant_gate_folds_free(DescantGateFolds *folds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantGateFolds, descant_gate_folds_free)

/* Looks up the instrument that the `content` column of @row names. */
DescantInstrumentFamily descant_get_instrument_family(const DescantCorpusRow *row);

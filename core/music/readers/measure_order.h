/* Unfolds repeats, voltas and jumps into the order in which measures are performed. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum : unsigned {
    DESCANT_SIGN_REPEAT_START = 1 << 0,
    DESCANT_SIGN_REPEAT_END = 1 << 1,
    DESCANT_SIGN_SEGNO = 1 << 2,
    DESCANT_SIGN_CODA = 1 << 3,
    DESCANT_SIGN_TO_CODA = 1 << 4,
    DESCANT_SIGN_FINE = 1 << 5,
    DESCANT_SIGN_DA_CAPO = 1 << 6,
    DESCANT_SIGN_DAL_SEGNO = 1 << 7,
} DescantSigns;

/* The signs of one printed measure. Targets apply at its start, and jumps at its end. */
typedef struct {
    DescantSigns signs;
    guint repeat_count;   /* the number of passes that a repeat end asks for; 0 if it does not say */
    uint32_t ending_mask; /* bit N - 1 is set if the measure is under volta N */
} DescantNavigation;

typedef struct {
    guint printed_index;
    guint pass_index; /* from 0; selects the verse */
} DescantMeasurePass;

/* Repeats are not taken after a jump, and the last volta is. Stops after @max_count + 1 measures, so that the
 * caller can refuse the piece. Returns: (transfer full) (element-type DescantMeasurePass) */
[[nodiscard]] GArray *descant_unfold_measures(const DescantNavigation *measures, guint count,
                                              guint max_count);

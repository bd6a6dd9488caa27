/* How the file cache handles the value of each DescantProduct. */
#pragma once

#include "engine/file_analysis.h"

typedef struct {
    /* Appends every setting in @options that the value depends on. (nullable) */
    void (*append_settings)(GString *key, const DescantAnalysisOptions *options);
    void *(*copy_value)(const void *value);
    void (*free_value)(void *value);
    size_t (*get_size_bytes)(const void *value);
} DescantProductType;

/* Returns: (transfer none) */
const DescantProductType *descant_product_get_type(DescantProduct product);

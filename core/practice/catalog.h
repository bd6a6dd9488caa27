/* The built-in exercises, by increasing difficulty. */
#pragma once

#include "practice/exercise.h"

/* Returns: (transfer none) (nullable): nullptr if @index is out of range. */
const char *descant_catalog_get_name(guint index);

/* The title and instructions are translated. Returns: (transfer full) (nullable): nullptr if @name is
 * unknown. */
[[nodiscard]] DescantExercise *descant_catalog_load(const char *name);

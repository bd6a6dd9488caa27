/* A synthetic corpus with every clip category, for the pitch and gate trainers. */
#pragma once

#include "tests/support/support.h"

/* Synthesizes 0.15 s syllables with falling pitch. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *test_synthesize_syllables(float midi, guint64 seed);

/* Returns: (transfer full): the corpus directory. */
[[nodiscard]] char *test_create_training_corpus(void);

/* Runs `descant-cli train @model`, which writes into @corpus. Returns: (transfer full): the model's path. */
[[nodiscard]] char *test_run_training(const char *model, const char *corpus, const char *effort,
                                      const char *thread_count);

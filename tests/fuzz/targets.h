/* Wraps each of Descant's parsers as a function of arbitrary bytes, for libFuzzer and the seeded test. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    const char *seed_path; /* a valid input, relative to tests/ */
    /* Returns whether @bytes parsed, and exercises the result. Aborts if a failure has no error message. */
    bool (*run)(GBytes *bytes);
} FuzzTarget;

/* Terminated by an entry with a nullptr name. */
extern const FuzzTarget fuzz_targets[];

/* libFuzzer entry points. DESCANT_FUZZ selects the parser; if it is unset, the parsers and their seeds are
 * listed. */
#include <locale.h>
#include <stdio.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static const FuzzTarget *target = fuzz_targets;

int LLVMFuzzerInitialize([[maybe_unused]] int *argc,
                         [[maybe_unused]] char ***argv) /* NOLINT: libFuzzer's signature */
{
    setlocale(LC_ALL, "C.UTF-8");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (; target->name; target++)
        if (g_strcmp0(target->name, g_getenv("DESCANT_FUZZ")) == 0)
            return 0;
    for (target = fuzz_targets; target->name; target++)
        printf("%s %s\n", target->name, target->seed_path);
    exit(EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    target->run(bytes);
    return 0;
}

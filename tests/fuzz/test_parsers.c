/* A short, deterministic version of tests/fuzz/run. */
#include "dsp/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

static void mutate_text(GString *text, DescantRandom *random)
{
    static const char *const tokens[] = {"-",  "1e308", "1e-320", "nan", "99999999999", "0",    "null",
                                         "[]", "{}",    "\"",     "\\",  "\t",          "\n",   "\r",
                                         ",",  ";",     ":",      "|",   "é",           "\xff", "%s"};
    const gssize offset = (gssize)descant_random_draw_index(random, text->len + 1);
    const gssize length = (gssize)descant_random_draw_index(random, MIN(text->len - (size_t)offset, 24) + 1);
    g_autofree char *substring = g_memdup2(text->str + offset, (size_t)length + 1);
    switch (descant_random_draw_index(random, 8)) {
    case 0:
        g_string_truncate(text, (size_t)offset);
        break;
    case 1:
        g_string_erase(text, offset, length);
        break;
    case 2:
        g_string_insert_len(text, offset, substring, length);
        break;
    case 3:
        g_string_insert_c(text, offset, (char)descant_random_next_bits(random));
        break;
    default:
        g_string_insert(text, offset, tokens[descant_random_draw_index(random, G_N_ELEMENTS(tokens))]);
    }
}

static void test_target(const void *data)
{
    const FuzzTarget *target = data;
    g_autofree char *seed = nullptr;
    size_t size;
    g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, target->seed_path, nullptr), &seed,
                                      &size, nullptr));
    g_autoptr(GBytes) seed_bytes = g_bytes_new(seed, size);
    g_assert_true(target->run(seed_bytes));

    DescantRandom random = {1};
    for (size_t iteration = 0; iteration < MIN(400, 10000000 / size); iteration++) {
        GString *text = g_string_new_len(seed, (gssize)size);
        for (size_t mutation_count = 1 + iteration % 3; mutation_count > 0; mutation_count--)
            mutate_text(text, &random);
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
        target->run(bytes);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        g_autofree char *path = g_strconcat("/parsers/", target->name, nullptr);
        g_test_add_data_func(path, target, test_target);
    }
    return g_test_run();
}

#include "base/json.h"
#include "tests/support/support.h"

static bool parse_with_prefix(const char *prefix, const char *suffix)
{
    char *text = g_strconcat(prefix, suffix, nullptr);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    g_autoptr(JsonObject) document = descant_json_parse(bytes, "a", 1, nullptr);
    return document != nullptr;
}

/* Each prefix has a quotation mark that json-glib does not treat as a string delimiter. */
static void test_deep_nesting_is_rejected(void)
{
    const char *const prefixes[] = {"", "/*\"*/", "//\"\n", "#\"\n", "['\"',", "[\"\\u\"\",", "[\"\\\"\","};
    g_autofree char *brackets = g_strnfill(500000, '[');
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        g_assert_false(parse_with_prefix(prefixes[i], brackets));
}

static void test_brackets_in_strings_are_text(void)
{
    g_autofree char *brackets = g_strnfill(5000, '[');
    g_autofree char *suffix = g_strconcat(brackets, "\"}", nullptr);
    g_assert_true(
        parse_with_prefix("{\"format\": \"a\", \"version\": 1, \"notes\": \"it's /* \\\" \\u00e9", suffix));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/json/deep-nesting-is-rejected", test_deep_nesting_is_rejected);
    g_test_add_func("/json/brackets-in-strings-are-text", test_brackets_in_strings_are_text);
    return g_test_run();
}

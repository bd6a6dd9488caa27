#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "tests/support/support.h"

static JsonObject *parse_document(const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return descant_json_parse(bytes, "demo", 2, error);
}

static void test_json_error_messages(void)
{
    g_autofree char *deeply_nested = g_strnfill(1000000, '[');
    const char *const cases[][2] = {
        {"", "not JSON"},
        {"{\"format\": \"demo\", \"vers", "cut off"},
        {deeply_nested, "not JSON"},
        {"[1]", "not a “demo” file"},
        {"{\"format\": 7, \"version\": 1}", "not a “demo” file"},
        {"{\"format\": \"demo\", \"version\": \"1\"}", "“version”"},
        {"{\"format\": \"demo\", \"version\": 3}", "newer Descant"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(parse_document(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void test_json_round_trip(void)
{
    const float values[] = {0.1f, -3e-20f, 12345.678f};
    float loaded_values[3];
    g_autofree char *path = test_build_path("demo.json");
    g_autoptr(JsonObject) document = descant_json_new_document("demo", 1);
    descant_json_set_packed(document, "packed", values, 3);
    descant_json_set_floats(document, "plain", values, 3, 2);
    g_assert_true(descant_json_save(document, path, nullptr));

    g_autoptr(JsonObject) loaded = descant_json_load(path, "demo", 2, nullptr);
    g_assert_true(descant_json_get_packed(loaded, "packed", loaded_values, 3, nullptr));
    g_assert_cmpmem(loaded_values, sizeof loaded_values, values, sizeof values);
    g_assert_true(descant_json_get_floats(loaded, "plain", loaded_values, 3, nullptr));
    g_assert_cmpfloat_with_epsilon(loaded_values[2], 12345.68, 1e-3);
    g_assert_false(descant_json_get_packed(loaded, "packed", loaded_values, 2, nullptr));
    g_assert_false(descant_json_get_floats(loaded, "packed", loaded_values, 3, nullptr));
}

static void test_text_files(void)
{
    g_autofree char *bom_path = test_save_text("marked.txt", "\xef\xbb\xbfré");
    g_autofree char *text = descant_read_text(bom_path, 100, nullptr);
    g_assert_cmpstr(text, ==, "ré");

    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_read_text(bom_path, 2, &error));
    g_assert_error(error, DESCANT_ERROR, DESCANT_ERROR_LIMIT);
}

static void test_csv_preserves_row_numbers(void)
{
    g_autoptr(GPtrArray) rows = descant_csv_parse("a; b\r\n\r\n\"c;\"\"d\"\"\";\r\n", ';', nullptr);
    g_assert_cmpuint(rows->len, ==, 3);
    g_assert_cmpstrv(rows->pdata[0], ((const char *const[]){"a", "b", nullptr}));
    g_assert_cmpuint(g_strv_length(rows->pdata[1]), ==, 0);
    g_assert_cmpstrv(rows->pdata[2], ((const char *const[]){"c;\"d\"", "", nullptr}));

    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_csv_parse("a\n\"b", ',', &error));
    assert_contains(error->message, "row 2");
}

static void test_csv_writing(void)
{
    const double numbers[] = {0.05, -1.239, -0.001, 99.996, NAN};
    g_autoptr(GString) line = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        descant_csv_append_number(line, numbers[i], 2);
        g_string_append_c(line, ',');
    }
    descant_csv_append_text(line, "=\"x\"");
    g_assert_cmpstr(line->str, ==, "0.05,-1.24,0.00,100.00,,\"'=\"\"x\"\"\"");
}

static void test_csv_escapes_formula_prefixes(void)
{
    for (const char *prefix = "=+-@\t\r"; *prefix; prefix++) {
        g_autofree char *text = g_strdup_printf("%cA1", *prefix),
                        *expected = g_strdup_printf("\"'%s\"", text);
        g_autoptr(GString) line = g_string_new(nullptr);
        descant_csv_append_text(line, text);
        g_assert_cmpstr(line->str, ==, expected);
    }
    g_autoptr(GString) line = g_string_new(nullptr);
    descant_csv_append_text(line, "");
    descant_csv_append_text(line, "a@b");
    g_assert_cmpstr(line->str, ==, "\"\"\"a@b\"");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/json/errors", test_json_error_messages);
    g_test_add_func("/json/round-trip", test_json_round_trip);
    g_test_add_func("/file/text", test_text_files);
    g_test_add_func("/csv/rows", test_csv_preserves_row_numbers);
    g_test_add_func("/csv/writing", test_csv_writing);
    g_test_add_func("/csv/formula-prefixes", test_csv_escapes_formula_prefixes);
    return g_test_run();
}

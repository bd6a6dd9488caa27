#include "tests/support/support.h"
#include "train/data/corpus.h"

static void test_values_in_any_case(void)
{
    g_autoptr(GPtrArray) corpus = descant_corpus_parse(
        "File,Kind,Use,Gender,Singer\na.wav,Voice,TRAIN, Female ,Trained\n", ".", nullptr);
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "voice", "train");
    g_assert_cmpuint(rows->len, ==, 1);
    const DescantCorpusRow *row = rows->pdata[0];
    g_assert_cmpstr(row->gender, ==, "female");
    g_assert_cmpstr(row->singer, ==, "trained");
}

static void test_unknown_value_is_named(void)
{
    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_corpus_parse("file,kind,use\na.wav,voice,train\nb.wav,vocie,train\n", ".", &error));
    assert_contains(error->message, "row 3 has “vocie” in the column “kind”");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/corpus/values-in-any-case", test_values_in_any_case);
    g_test_add_func("/corpus/unknown-value-is-named", test_unknown_value_is_named);
    return g_test_run();
}

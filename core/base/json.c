#include "base/json.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <stdckdint.h>

#include "base/error.h"
#include "base/file.h"
#include "base/leaks.h"

JsonObject *descant_json_new_document(const char *format, int version)
{
    JsonObject *document = json_object_new();
    json_object_set_string_member(document, "format", format);
    json_object_set_int_member(document, "version", version);
    return document;
}

static bool set_member_error(const char *name, GError **error)
{
    return descant_set_error(error, DESCANT_ERROR_FORMAT, _("“%s” is missing or damaged"), name);
}

/* Returns the offset of the first byte that json-glib might tokenize differently from standard JSON: it also
 * accepts comments, single-quoted strings and short \u escapes. Also stops once @depth exceeds @max_depth. */
static size_t scan_standard_json(const char *text, size_t length, int max_depth, int *depth)
{
    bool in_string = false;
    size_t i = 0;
    for (; i < length && text[i] && *depth <= max_depth; i++) {
        if (text[i] == '"') {
            in_string = !in_string;
        } else if (in_string && text[i] == '\\' && i + 1 < length) {
            const size_t digit_count = text[++i] == 'u' ? 4 : 0;
            for (size_t k = 1; k <= digit_count; k++)
                if (i + k >= length || !g_ascii_isxdigit(text[i + k]))
                    return i;
        } else if (!in_string) {
            if (text[i] == '/' || text[i] == '\'' || text[i] == '#' || text[i] == '\\')
                return i;
            *depth = MAX(*depth + (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}'), 0);
        }
    }
    return i;
}

/* The supported json-glib versions recurse once per nesting level, without a depth limit. After the standard
 * part of @text, every opening bracket counts as a level, which is an upper bound for any tokenization. */
static bool exceeds_max_depth(const char *text, size_t length)
{
    constexpr int MAX_DEPTH = 64;
    constexpr int MAX_DEPTH_BOUND = 2000;
    int depth = 0;
    size_t i = scan_standard_json(text, length, MAX_DEPTH, &depth);
    if (depth > MAX_DEPTH)
        return true;
    for (; i < length && depth <= MAX_DEPTH_BOUND; i++)
        depth += text[i] == '[' || text[i] == '{';
    return depth > MAX_DEPTH_BOUND;
}

/* json-glib 1.6 leaks memory on a parse error. */
static bool load_text(JsonParser *parser, const char *text, size_t length)
{
    descant_set_leak_detection(false);
    const bool loaded = json_parser_load_from_data(parser, text, (gssize)length, nullptr);
    descant_set_leak_detection(true);
    return loaded;
}

/* Skips the depth check if @is_builtin, to reduce startup time. */
static JsonObject *parse_document(GBytes *text, bool is_builtin, const char *format, int max_version,
                                  GError **error)
{
    size_t length;
    const char *data = g_bytes_get_data(text, &length);
    g_autoptr(JsonParser) parser = json_parser_new();
    if (length == 0 || (!is_builtin && exceeds_max_depth(data, length)) || !load_text(parser, data, length)) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it is cut off, or is not JSON"));
        return nullptr;
    }
    JsonNode *root = json_parser_get_root(parser);
    JsonObject *document = root && JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : nullptr;
    if (!document || g_strcmp0(descant_json_get_string(document, "format", nullptr), format) != 0) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it is not a “%s” file"), format);
        return nullptr;
    }
    double version = 0;
    if (!descant_json_get_number(document, "version", 1, G_MAXINT, &version, error))
        return nullptr;
    if (version > max_version) {
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("it needs a newer Descant (format version %d)"),
                          (int)version);
        return nullptr;
    }
    return json_object_ref(document);
}

JsonObject *descant_json_parse(GBytes *text, const char *format, int max_version, GError **error)
{
    return parse_document(text, false, format, max_version, error);
}

JsonObject *descant_json_load(const char *path, const char *format, int max_version, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    char *text = descant_read_text(path, DESCANT_MAX_JSON_BYTES, error);
    if (!text)
        return nullptr;
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return descant_json_parse(bytes, format, max_version, error);
}

JsonObject *descant_json_load_builtin(const char *name, const char *format, int max_version)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *path = g_strdup_printf(DESCANT_RESOURCE_ROOT "/models/%s.json", name);
    g_autoptr(GBytes) text = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, &error);
    JsonObject *document = text ? parse_document(text, true, format, max_version, &error) : nullptr;
    if (!document)
        g_error("built-in model %s: %s", name, error->message);
    return document;
}

static char *serialize_object(JsonObject *object, bool pretty)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    return json_to_string(root, pretty);
}

bool descant_json_save(JsonObject *document, const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    g_autofree char *text = serialize_object(document, true);
    g_autofree char *terminated_text = g_strconcat(text, "\n", nullptr);
    return descant_write_file(path, terminated_text, strlen(terminated_text), error);
}

char *descant_json_to_line(JsonObject *object)
{
    return serialize_object(object, false);
}

static double get_number_or_nan(JsonNode *node)
{
    const GType type = node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_value_type(node) : G_TYPE_NONE;
    return type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
}

bool descant_json_get_number(JsonObject *object, const char *name, double min_value, double max_value,
                             double *value, GError **error)
{
    const double number = get_number_or_nan(json_object_get_member(object, name));
    if (!(number >= min_value && number <= max_value))
        return set_member_error(name, error);
    *value = number;
    return true;
}

const char *descant_json_get_string(JsonObject *object, const char *name, GError **error)
{
    JsonNode *node = json_object_get_member(object, name);
    const char *text = node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : nullptr;
    if (text && g_utf8_validate(text, -1, nullptr))
        return text;
    set_member_error(name, error);
    return nullptr;
}

JsonObject *descant_json_get_object(JsonObject *object, const char *name, GError **error)
{
    JsonNode *node = json_object_get_member(object, name);
    if (node && JSON_NODE_HOLDS_OBJECT(node))
        return json_node_get_object(node);
    set_member_error(name, error);
    return nullptr;
}

JsonArray *descant_json_get_array(JsonObject *object, const char *name, JsonNodeType element_type,
                                  GError **error)
{
    JsonNode *node = json_object_get_member(object, name);
    JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : nullptr;
    for (guint i = 0; array && i < json_array_get_length(array); i++)
        if (JSON_NODE_TYPE(json_array_get_element(array, i)) != element_type)
            array = nullptr;
    if (!array)
        set_member_error(name, error);
    return array;
}

bool descant_json_get_floats(JsonObject *object, const char *name, float *values, size_t count,
                             GError **error)
{
    JsonArray *array = descant_json_get_array(object, name, JSON_NODE_VALUE, nullptr);
    if (!array || json_array_get_length(array) != count)
        return set_member_error(name, error);
    for (guint i = 0; i < count; i++) {
        const double number = get_number_or_nan(json_array_get_element(array, i));
        if (!(fabs(number) <= G_MAXFLOAT))
            return set_member_error(name, error);
        values[i] = (float)number;
    }
    return true;
}

JsonNode *descant_json_new_number(double value, int decimals)
{
    const double scale = pow(10, decimals);
    return isfinite(value) ? json_node_init_double(json_node_alloc(), round(value * scale) / scale)
                           : json_node_new(JSON_NODE_NULL);
}

void descant_json_set_floats(JsonObject *object, const char *name, const float *values, size_t count,
                             int decimals)
{
    JsonArray *array = json_array_sized_new((guint)count);
    for (size_t i = 0; i < count; i++)
        json_array_add_element(array, descant_json_new_number(values[i], decimals));
    json_object_set_array_member(object, name, array);
}

typedef union {
    float value;
    guint32 bits;
} FloatBits;

void descant_json_set_packed(JsonObject *object, const char *name, const float *values, size_t count)
{
    g_autofree guint32 *words = g_new(guint32, count);
    for (size_t i = 0; i < count; i++)
        words[i] = GUINT32_TO_LE(((FloatBits){.value = values[i]}).bits);
    g_autofree char *text = g_base64_encode((const guchar *)words, count * sizeof *words);
    json_object_set_string_member(object, name, text);
}

bool descant_json_get_packed(JsonObject *object, const char *name, float *values, size_t count,
                             GError **error)
{
    const char *text = descant_json_get_string(object, name, nullptr);
    size_t size = 0;
    g_autofree guint32 *words = text ? (guint32 *)g_base64_decode(text, &size) : nullptr;
    size_t expected_size;
    if (!words || ckd_mul(&expected_size, count, sizeof *words) || size != expected_size)
        return set_member_error(name, error);
    for (size_t i = 0; i < count; i++) {
        values[i] = ((FloatBits){.bits = GUINT32_FROM_LE(words[i])}).value;
        if (!isfinite(values[i]))
            return set_member_error(name, error);
    }
    return true;
}

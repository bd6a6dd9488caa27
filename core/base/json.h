/* Versioned JSON documents: models and all other stored data. */
#pragma once

#include <json-glib/json-glib.h>

#define DESCANT_RESOURCE_ROOT "/io/github/descant/Descant"
constexpr int DESCANT_MAX_JSON_BYTES = 16 << 20;

/* Returns: (transfer full): an object whose "format" and "version" are set. */
[[nodiscard]] JsonObject *descant_json_new_document(const char *format, int version);

/* Fails unless @text is a document of @format with a version from 1 to @max_version.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] JsonObject *descant_json_parse(GBytes *text, const char *format, int max_version,
                                             GError **error);

/* As descant_json_parse(), from a file. The error message omits the file name.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] JsonObject *descant_json_load(const char *path, const char *format, int max_version,
                                            GError **error);

/* Loads the compiled-in resources/models/@name.json. Aborts on failure, which indicates a broken build.
 * Returns: (transfer full) */
[[nodiscard]] JsonObject *descant_json_load_builtin(const char *name, const char *format, int max_version);

/* Replaces @path atomically and durably. */
[[nodiscard]] bool descant_json_save(JsonObject *document, const char *path, GError **error);

/* Returns: (transfer full): one line, without the newline. */
[[nodiscard]] char *descant_json_to_line(JsonObject *object);

/* Typed member getters. Each fails with an error that names the member if it is missing, has the wrong
 * type or is out of range. */
[[nodiscard]] bool descant_json_get_number(JsonObject *object, const char *name, double min_value,
                                           double max_value, double *value, GError **error);
/* Returns: (transfer none) (nullable) */
[[nodiscard]] const char *descant_json_get_string(JsonObject *object, const char *name, GError **error);
/* Returns: (transfer none) (nullable) */
[[nodiscard]] JsonObject *descant_json_get_object(JsonObject *object, const char *name, GError **error);
/* An array whose elements are all of @element_type. Returns: (transfer none) (nullable) */
[[nodiscard]] JsonArray *descant_json_get_array(JsonObject *object, const char *name,
                                                JsonNodeType element_type, GError **error);
/* An array of exactly @count finite numbers. */
[[nodiscard]] bool descant_json_get_floats(JsonObject *object, const char *name, float *values, size_t count,
                                           GError **error);

/* Returns: (transfer full): @value rounded to @decimals, or null if it is not finite. */
[[nodiscard]] JsonNode *descant_json_new_number(double value, int decimals);
void descant_json_set_floats(JsonObject *object, const char *name, const float *values, size_t count,
                             int decimals);

/* Stores large arrays as Base64 of little-endian IEEE 754 binary32, which is lossless and fast to load. */
void descant_json_set_packed(JsonObject *object, const char *name, const float *values, size_t count);
[[nodiscard]] bool descant_json_get_packed(JsonObject *object, const char *name, float *values, size_t count,
                                           GError **error);

/* A streaming writer for one line of JSON. A json-glib tree of one hour's notes would cost more than their
 * analysis, and json-glib prints 0.1 with 17 digits. @line must start with "{". @key is ASCII, or nullptr
 * inside an array. */
#pragma once

#include <glib.h>

/* Appends @raw unescaped, e.g. "{", "[" or "true". The caller appends the closing bracket. */
void descant_json_line_add_raw(GString *line, const char *key, const char *raw);

/* Appends null if @value is not finite. */
void descant_json_line_add_number(GString *line, const char *key, double value, int decimals);
void descant_json_line_add_string(GString *line, const char *key, const char *value);

/* Read-only access to a libxml2 tree. Every @node is (nullable), so that lookups can be chained. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Loads no DTD or external entity, and refuses a document that declares entities. libxml2 limits the nesting
 * depth. Returns: (transfer full) (nullable) */
[[nodiscard]] xmlDoc *descant_xml_parse(const uint8_t *data, size_t size, GError **error);

bool descant_xml_is_named(const xmlNode *node, const char *name);

/* Each returns: (transfer none) (nullable): the first element named @name among the children or later
 * siblings. */
const xmlNode *descant_xml_find_child(const xmlNode *node, const char *name);
const xmlNode *descant_xml_find_next(const xmlNode *node, const char *name);

#define DESCANT_XML_FOREACH(child, node, name)                                                               \
    for (const xmlNode *(child) = descant_xml_find_child(node, name); (child);                               \
         (child) = descant_xml_find_next(child, name))

/* Each returns: (transfer none): "" if absent. */
const char *descant_xml_get_text(const xmlNode *node);
const char *descant_xml_get_child_text(const xmlNode *node, const char *name);
const char *descant_xml_get_attribute(const xmlNode *node, const char *name);

/* The leading number of @text, or @fallback if it has none from @min to @max. */
double descant_xml_parse_number(const char *text, double min, double max, double fallback);

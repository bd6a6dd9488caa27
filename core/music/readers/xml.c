#include "music/readers/xml.h"

#include <glib/gi18n-lib.h>
#include <libxml/parser.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

xmlDoc *descant_xml_parse(const uint8_t *data, size_t size, GError **error)
{
    g_return_val_if_fail(size <= INT_MAX, nullptr);
    static gsize initialized;
    if (g_once_init_enter(&initialized)) {
        xmlInitParser();
        g_once_init_leave(&initialized, 1);
    }
    g_autoptr(xmlParserCtxt) context = xmlNewParserCtxt();
    g_autoptr(xmlDoc) document =
        xmlCtxtReadMemory(context, (const char *)data, (int)size, nullptr, nullptr,
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOBLANKS |
                              XML_PARSE_NOCDATA | XML_PARSE_COMPACT);
    if (!document) {
        const xmlError *cause = xmlCtxtGetLastError(context);
        g_autofree char *message = g_utf8_make_valid(cause && cause->message ? cause->message : "", -1);
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("the XML is damaged at line %d: %s"),
                          cause ? cause->line : 1, g_strchomp(g_strdelimit(message, "\n", ' ')));
        return nullptr;
    }
    if (document->intSubset && (document->intSubset->entities || document->intSubset->pentities)) {
        descant_set_error(error, DESCANT_ERROR_FORMAT,
                          _("the XML declares entities, which a score does not need"));
        return nullptr;
    }
    return g_steal_pointer(&document);
}

bool descant_xml_is_named(const xmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name);
}

static const xmlNode *find_from(const xmlNode *node, const char *name)
{
    while (node && !descant_xml_is_named(node, name))
        node = node->next;
    return node;
}

const xmlNode *descant_xml_find_child(const xmlNode *node, const char *name)
{
    return node ? find_from(node->children, name) : nullptr;
}

const xmlNode *descant_xml_find_next(const xmlNode *node, const char *name)
{
    return node ? find_from(node->next, name) : nullptr;
}

static const char *find_text(const xmlNode *child)
{
    while (child && child->type != XML_TEXT_NODE)
        child = child->next;
    return child && child->content ? (const char *)child->content : "";
}

const char *descant_xml_get_text(const xmlNode *node)
{
    return find_text(node ? node->children : nullptr);
}

const char *descant_xml_get_child_text(const xmlNode *node, const char *name)
{
    return descant_xml_get_text(descant_xml_find_child(node, name));
}

const char *descant_xml_get_attribute(const xmlNode *node, const char *name)
{
    for (const xmlAttr *attribute = node ? node->properties : nullptr; attribute; attribute = attribute->next)
        if (g_str_equal(attribute->name, name))
            return find_text(attribute->children);
    return "";
}

double descant_xml_parse_number(const char *text, double min, double max, double fallback)
{
    g_return_val_if_fail(text != nullptr, fallback);
    char *end;
    const double value = g_ascii_strtod(text, &end);
    return end > text && value >= min && value <= max ? value : fallback;
}

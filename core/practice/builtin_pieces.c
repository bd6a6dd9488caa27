#include "practice/builtin_pieces.h"

#include <gio/gio.h>

#include "base/json.h"
#include "music/readers/piece_file.h"

static const char *const ids[] = {"frere-jacques",    "ode-to-joy",    "amazing-grace", "silent-night",
                                  "dona-nobis-pacem", "old-hundredth", nullptr};

const char *descant_get_builtin_piece_id(guint index)
{
    return index < G_N_ELEMENTS(ids) ? ids[index] : nullptr;
}

DescantPiece *descant_load_builtin_piece(const char *id)
{
    g_return_val_if_fail(id != nullptr, nullptr);
    if (!g_strv_contains(ids, id))
        return nullptr;
    g_autofree char *path = g_strdup_printf(DESCANT_RESOURCE_ROOT "/pieces/%s.musicxml", id);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr);
    g_autoptr(GError) error = nullptr;
    DescantPiece *piece = descant_piece_parse(bytes, &error);
    g_assert_no_error(error);
    return piece;
}

#include "practice/catalog.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "base/json.h"

/* The notes are in resources/exercises; the strings are here so that xgettext extracts them. */
static const struct {
    const char *name, *title, *instructions;
} entries[] = {
    {"match-a-note", N_("Match a note"),
     N_("Listen to one note, then find it with your voice and hold it. Take as long as you like.")},
    {"major-scale", N_("Major scale"),
     N_("The piano gives each note from do to high do. Sing it back on “ah”, and hold it.")},
    {"five-notes", N_("Five-note scale"), N_("Sing five notes up and down, smoothly and in one breath.")},
    {"arpeggio", N_("Arpeggio"), N_("Sing the chord up to the octave and back, landing on each note.")},
    {"minor-scale", N_("Minor scale"), N_("Sing the natural minor scale up, then down.")},
    {"harmonic-minor", N_("Harmonic minor scale"),
     N_("Sing the minor scale with its raised seventh up, then down.")},
    {"intervals", N_("Intervals"), N_("Leap from do and back. Hear the upper note before you sing it.")},
    {"nine-notes", N_("Nine-note scale"), N_("Sing to the note above the octave and back, lightly.")},
    {"long-tones", N_("Long tones"), N_("Hold each note at an easy, even level to its very end.")},
    {"messa-di-voce", N_("Messa di voce"),
     N_("Begin softly, grow louder, then fade away, keeping the same pitch throughout.")},
    {"vibrato-and-straight", N_("Vibrato and straight tone"),
     N_("Sing the note straight, then let it vibrate, then sing it straight again.")},
    {"siren", N_("Siren"), N_("Slide up an octave and down again on “oo”, with no steps and no gaps.")},
};

const char *descant_catalog_get_name(guint index)
{
    return index < G_N_ELEMENTS(entries) ? entries[index].name : nullptr;
}

DescantExercise *descant_catalog_load(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (!g_str_equal(entries[i].name, name))
            continue;
        g_autofree char *path = g_strdup_printf(DESCANT_RESOURCE_ROOT "/exercises/%s.txt", name);
        g_autoptr(GBytes) text = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr);
        g_autoptr(GError) error = nullptr;
        DescantExercise *exercise = descant_exercise_parse(name, g_bytes_get_data(text, nullptr), &error);
        g_assert_no_error(error);
        g_free(exercise->title);
        exercise->title = g_strdup(_(entries[i].title));
        exercise->instructions = g_strdup(_(entries[i].instructions));
        return exercise;
    }
    return nullptr;
}

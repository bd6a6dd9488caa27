#include "synth/soundfont_synth.h"

#include <dlfcn.h>
#include <fluidsynth.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/leaks.h"
#include "dsp/units.h"

constexpr int CONTROLLER_VOLUME = 7;
constexpr int PERCUSSION_BANK = 128;
constexpr double MASTER_GAIN = 0.5;

#define FOR_EACH_FUNCTION(FUNCTION)                                                                          \
    FUNCTION(new_fluid_settings)                                                                             \
    FUNCTION(delete_fluid_settings)                                                                          \
    FUNCTION(fluid_settings_setint)                                                                          \
    FUNCTION(fluid_settings_setnum)                                                                          \
    FUNCTION(fluid_set_log_function)                                                                         \
    FUNCTION(new_fluid_synth)                                                                                \
    FUNCTION(delete_fluid_synth)                                                                             \
    FUNCTION(fluid_synth_sfload)                                                                             \
    FUNCTION(fluid_synth_program_select)                                                                     \
    FUNCTION(fluid_synth_set_gen)                                                                            \
    FUNCTION(fluid_synth_cc)                                                                                 \
    FUNCTION(fluid_synth_noteon)                                                                             \
    FUNCTION(fluid_synth_all_sounds_off)                                                                     \
    FUNCTION(fluid_synth_process)

/* FluidSynth is loaded on first use: linking it would load SDL and 16 other libraries at every start. */
#define DECLARE_FUNCTION(name) typeof(name) *(name);
static struct {
    FOR_EACH_FUNCTION(DECLARE_FUNCTION)
} library;

struct DescantSoundfontSynth {
    fluid_settings_t *settings;
    fluid_synth_t *fluid;
    int soundfont_id;
};

/* Returns: (transfer none) (nullable): the library's handle. */
static void *load_library([[maybe_unused]] void *data)
{
    void *handle = dlopen("libfluidsynth.so.3", RTLD_NOW | RTLD_NODELETE);
    if (!handle)
        return nullptr;
#define RESOLVE_FUNCTION(name) library.name = dlsym(handle, #name);
    FOR_EACH_FUNCTION(RESOLVE_FUNCTION)
    /* Its messages would be written from the real-time thread; failures are reported by return values. */
    for (int level = 0; level < LAST_LOG_LEVEL; level++)
        library.fluid_set_log_function(level, nullptr, nullptr);

    /* The first synthesizer initializes shared tables and libinstpatch, which leaks each time it is
     * initialized again. One is therefore kept until the process ends. */
    descant_set_leak_detection(false);
    fluid_settings_t *settings = library.new_fluid_settings();
    library.fluid_settings_setint(settings, "synth.polyphony", 1);
    library.new_fluid_synth(settings);
    descant_set_leak_detection(true);
    return handle;
}

/* Returns: (transfer full) (nullable) */
static char *find_soundfont(void)
{
    /* The small one first, since it loads in a few milliseconds; then the defaults of Debian, Fedora and
     * Arch. */
    static const char *const names[] = {"sounds/sf2/TimGM6mb.sf2", "sounds/sf2/default-GM.sf2",
                                        "soundfonts/default.sf2", "soundfonts/FluidR3_GM.sf2"};
    /* In a Flatpak, and where the distribution's packages put it. */
    static const char *const directories[] = {"/app/share", "/usr/share", "/usr/local/share"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(directories); k++) {
            g_autofree char *path = g_build_filename(directories[k], names[i], nullptr);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    }
    return nullptr;
}

DescantSoundfontSynth *descant_soundfont_synth_new(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    if (!g_once(&once, load_library, nullptr)) {
        descant_set_error(error, DESCANT_ERROR_FILE, _("FluidSynth is not installed"));
        return nullptr;
    }
    g_autofree char *path = find_soundfont();
    if (!path) {
        descant_set_error(error, DESCANT_ERROR_FILE,
                          _("no SoundFont is installed; install TimGM6mb or FluidR3_GM"));
        return nullptr;
    }
    g_autoptr(DescantSoundfontSynth) synth = g_atomic_rc_box_new0(DescantSoundfontSynth);
    synth->settings = library.new_fluid_settings();
    library.fluid_settings_setnum(synth->settings, "synth.sample-rate", DESCANT_RATE_HZ);
    library.fluid_settings_setnum(synth->settings, "synth.gain", MASTER_GAIN);
    library.fluid_settings_setint(synth->settings, "synth.midi-channels", DESCANT_SYNTH_CHANNEL_COUNT);
    library.fluid_settings_setint(synth->settings, "synth.polyphony", 96);
    static const char *const disabled_settings[] = {"synth.reverb.active", "synth.chorus.active",
                                                    "synth.threadsafe-api", "synth.lock-memory"};
    for (size_t i = 0; i < G_N_ELEMENTS(disabled_settings); i++)
        library.fluid_settings_setint(synth->settings, disabled_settings[i], 0);
    synth->fluid = library.new_fluid_synth(synth->settings);
    synth->soundfont_id = library.fluid_synth_sfload(synth->fluid, path, false);
    if (synth->soundfont_id == FLUID_FAILED) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("the SoundFont “%s” is damaged"), path);
        return nullptr;
    }
    g_debug("loaded SoundFont %s", path);
    return g_steal_pointer(&synth);
}

DescantSoundfontSynth *descant_soundfont_synth_ref(DescantSoundfontSynth *synth)
{
    return g_atomic_rc_box_acquire(synth);
}

static void clear_synth(void *data)
{
    const DescantSoundfontSynth *synth = data;
    library.delete_fluid_synth(synth->fluid);
    library.delete_fluid_settings(synth->settings);
}

void descant_soundfont_synth_unref(DescantSoundfontSynth *synth)
{
    g_atomic_rc_box_release_full(synth, clear_synth);
}

void descant_soundfont_synth_set_program(DescantSoundfontSynth *synth, int channel, int program, double cents)
{
    g_return_if_fail(synth != nullptr && program >= 0 && program <= DESCANT_PROGRAM_PERCUSSION);
    const bool is_percussion = program == DESCANT_PROGRAM_PERCUSSION;
    library.fluid_synth_program_select(synth->fluid, channel, synth->soundfont_id,
                                       is_percussion ? PERCUSSION_BANK : 0, is_percussion ? 0 : program);
    library.fluid_synth_set_gen(synth->fluid, channel, GEN_FINETUNE, (float)cents);
}

void descant_soundfont_synth_set_gain(DescantSoundfontSynth *synth, int channel, float gain)
{
    g_return_if_fail(synth != nullptr && gain >= 0 && gain <= 1);
    /* General MIDI's gain is the square of the controller's value. */
    library.fluid_synth_cc(synth->fluid, channel, CONTROLLER_VOLUME, (int)lroundf(127 * sqrtf(gain)));
}

void descant_soundfont_synth_send_note(DescantSoundfontSynth *synth, int channel, int key, int velocity)
{
    g_return_if_fail(synth != nullptr);
    library.fluid_synth_noteon(synth->fluid, channel, key, velocity);
}

void descant_soundfont_synth_stop_all(DescantSoundfontSynth *synth)
{
    g_return_if_fail(synth != nullptr);
    library.fluid_synth_all_sounds_off(synth->fluid, -1);
}

void descant_soundfont_synth_render(DescantSoundfontSynth *synth, float *samples, size_t count)
{
    g_return_if_fail(synth != nullptr && count <= INT_MAX);
    /* FluidSynth adds to its output buffers, so one buffer for both channels receives their sum. */
    memset(samples, 0, count * sizeof *samples);
    library.fluid_synth_process(synth->fluid, (int)count, 0, nullptr, 2, (float *[]){samples, samples});
}

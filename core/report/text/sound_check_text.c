#include "report/text/sound_check_text.h"

#include <glib/gi18n-lib.h>

static const struct {
    const char *title, *advice;
} texts[DESCANT_FAULT_COUNT] = {
    [DESCANT_FAULT_NO_NOTE] =
        {N_("No note was heard"),
         N_("Check that this input is not muted in the desktop’s sound settings, or choose another.")},
    [DESCANT_FAULT_CLIPPING] =
        {N_("The input is clipping"),
         N_("Lower the input volume in the desktop’s sound settings, or step back from the microphone.")},
    [DESCANT_FAULT_SUPPRESSION] =
        {N_("The held note faded"),
         N_("If you kept it steady, noise suppression is taking it for noise. Turn off noise or "
            "echo cancelling for this input, or choose the microphone itself rather than a filter.")},
    [DESCANT_FAULT_AUTOMATIC_GAIN] =
        {N_("The gain changes by itself"),
         N_("This hides your loud and soft. Turn off automatic gain in the microphone’s "
            "settings, and close call programs that adjust the input volume.")},
    [DESCANT_FAULT_NARROW_BAND] =
        {N_("The top of the sound is missing"),
         N_("Bluetooth headsets send a narrow band. Pitch still works; for the scores, use the "
            "computer’s own or a wired microphone.")},
    [DESCANT_FAULT_NOISE] = {N_("The background is loud"),
                             N_("Come closer to the microphone, or move it away from fans and windows.")},
};

const char *descant_input_fault_get_title(DescantInputFault fault)
{
    return _(texts[fault].title);
}

const char *descant_input_fault_get_advice(DescantInputFault fault)
{
    return _(texts[fault].advice);
}

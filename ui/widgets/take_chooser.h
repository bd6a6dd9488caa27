/* A dialog that selects a recording: a take of the current singer, or any file. */
#pragma once

#include "ui/services/profile.h"

/* @title: (nullable): the take's title; nullptr for a file outside the library. */
typedef void (*DescantRecordingSelectedFunc)(void *widget, const char *path, const char *title);

/* Opens the file dialog directly if no take has audio. @callback is not called if the user cancels. */
void descant_show_recording_chooser(GtkWidget *widget, DescantProfile *profile, const char *dialog_title,
                                    DescantRecordingSelectedFunc callback);

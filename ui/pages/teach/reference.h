/* Sets a recording as the reference for the live spectrum and pitch trace. */
#pragma once

#include "engine/performance.h"
#include "ui/services/services.h"

/* Shows a toast in @window (nullable). */
void descant_pin_performance(void *window, const DescantServices *services,
                             const DescantPerformance *performance);

/* Analyzes @recording in the background first. */
void descant_pin_recording(const DescantServices *services, DescantTitledPath recording);

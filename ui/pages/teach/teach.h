/* The teaching tools: comparison, voice lab and reports. Each reports its own errors to the user. */
#pragma once

#include "engine/performance.h"
#include "ui/services/services.h"

/* Shows @a and @b side by side. Each path is (nullable); the window then prompts for it. */
void descant_compare_present(GtkWindow *parent, const DescantServices *services, DescantTitledPath a,
                             DescantTitledPath b);

void descant_lab_present(GtkWindow *parent, const DescantServices *services);

/* Prompts for a path and saves a PDF or CSV report of @recording. */
void descant_export_report(GtkWindow *parent, const DescantServices *services, DescantTitledPath recording);

/* Like descant_export_report(), for a choir rehearsal. */
void descant_export_rehearsal(GtkWindow *parent, const DescantServices *services,
                              DescantTitledPath recording);

/* Prompts for a path and saves a PDF or CSV comparison of @first and @second. */
void descant_export_comparison(GtkWindow *parent, const DescantServices *services, DescantPerformance *first,
                               DescantPerformance *second);

/* Prompts for a path and saves the current contents of @view, a DescantCanvas, as PNG or SVG. */
void descant_export_view(GtkWindow *parent, const DescantServices *services, GtkWidget *view);

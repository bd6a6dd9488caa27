/* The card that displays one prediction. */
#pragma once

#include "report/plot/style.h"
#include "report/text/prediction_display.h"

constexpr int DESCANT_CARD_WIDTH = 232;

/* Returns the height at scale 1. */
double descant_card_get_height(const DescantPredictionDisplay *card);

/* Scales the card to fit @area. @status_text: (nullable): dims the card and replaces its caption. */
void descant_plot_card(cairo_t *cr, const DescantStyle *style, DescantRect area,
                       const DescantPredictionDisplay *card, const char *status_text);

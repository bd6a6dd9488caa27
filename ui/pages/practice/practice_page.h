/* The Practice page. Actions: practice.advance (start, stop or advance), practice.back,
 * practice.repeat-weakest, practice.move-selection (row offset), practice.select-exercise (see
 * descant_exercise_list_select_by_name()) and practice.open. */
#pragma once

#include "ui/services/services.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_practice_page_new(const DescantServices *services);

/* Adds the file or song directory @path to the repertoire, and shows it. */
void descant_practice_page_open_piece(GtkWidget *page, const char *path);

/* The application: loads the style sheets and owns one window. */
#pragma once

#include <adwaita.h>

#define DESCANT_TYPE_APPLICATION (descant_application_get_type())
G_DECLARE_FINAL_TYPE(DescantApplication, descant_application, DESCANT, APPLICATION, AdwApplication)

/* Returns: (transfer full) */
[[nodiscard]] GApplication *descant_application_new(void);

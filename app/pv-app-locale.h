/* The locale of both programs. */
#pragma once

/* Takes the user's language, but a decimal point in every locale: numbers are typed as in Python, and other
 * programs read what we write. */
void pv_app_set_locale (void);

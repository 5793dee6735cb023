/* Wording that the window, the command line and the exports share. */
#pragma once

#include <glib.h>

/* "24 bytes", "602 kB", "1.1 MB", or "size unknown" for a negative count. */
char *pv_text_size (gint64 bytes);

/* Reads "512", "1.5 GB" or "16GiB", in any letter case. */
gboolean pv_text_parse_size (const char *text, double *bytes, GError **error);

/* "0.25 µs", "12.3 ms" or "140 s". */
char *pv_text_duration (double nanoseconds);

/* "a", "a and b", "a, b and c"; past @most items, "a, b and 7 more". */
char *pv_text_list (const GPtrArray *items, guint most);

/* Spells out the control characters and stray bytes from @start on, as in "\n" and "\x1b", so that they can
 * neither drive a terminal nor start a line. Returns @text. */
GString *pv_text_escape_controls (GString *text, gsize start);

/* Adds a sentence about something that a reader has skipped, unless @notes has it already, or has plenty. */
void pv_notes_add_slip (GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The length of the part of @name up to and with its scope of gradients and the slash; 0 if it lies in none.
 */
gsize pv_name_measure_gradient_scope (const char *name);

/* Whether @name is @scope or lies under it. Everything lies under "". */
gboolean pv_name_is_in_scope (const char *name, const char *scope);

/* Wording that the window, the command line and the exports share. */
#pragma once

#include <glib.h>

/* "24 bytes", "602 kB", "1.1 MB", or "size unknown" for a negative count. The caller frees it. */
char *pv_text_size (gint64 bytes);

/* "24 bytes", "602 KiB" or "14.6 GiB", as makers give the memory of cards. The caller frees it. */
char *pv_text_binary_size (gint64 bytes);

/* Reads a number with its unit, such as "512B", "1.5 GB" or "16GiB", in any letter case. */
gboolean pv_text_parse_size (const char *text, double *bytes, GError **error);

/* "0.25 µs", "12.3 ms" or "140 s". The caller frees it. */
char *pv_text_duration (double nanoseconds);

/* Joins the strings in @items: "a", "a and b", "a, b and c"; past @most items, "a, b and 7 more". The caller
 * frees the result. */
char *pv_text_list (const GPtrArray *items, guint most);

/* Appends a whole sentence to @text, after a space unless @text is empty. */
void pv_text_add_sentence (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Spells out the control characters and stray bytes from @start on, as in "\n" and "\x1b", so that they can
 * neither drive a terminal nor start a line. Returns @text. */
GString *pv_text_escape_controls (GString *text, gsize start);

/* Adds a sentence about something that a reader has skipped, unless @notes has it already, or has plenty. */
void pv_notes_add_slip (GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A new text for a share from 0 to 1: "12%", or "<1%". */
char *pv_text_share (double share);

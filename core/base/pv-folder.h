/* Operations on a file, or on a folder with all that is in it. Any thread. */
#pragma once

#include <glib.h>

/* The names in @folder, sorted: an array of strings, owned by the caller. NULL, with errno set, if the folder
 * cannot be read. */
GPtrArray *pv_folder_list (const char *folder);

/* Follows links, and waits until the copy is on the disk. Errors name the file under @from that could not be
 * read, or else under @shown the one that could not be written. */
gboolean pv_folder_copy (const char *from, const char *to, const char *shown, GError **error);

/* Makes new folders with hard links to the same files. Each entry takes one from @budget, and it fails when
 * that is used up. */
gboolean pv_folder_link (const char *from, const char *to, guint *budget);

/* Follows no link, and leaves what cannot be removed. */
void pv_folder_remove (const char *path);

/* Waits until a file, or the list of names in a folder, is on the disk. Sets errno. */
gboolean pv_folder_flush (const char *path);

#pragma once

#include <gio/gio.h>

/* Both name the file in their errors. Reading copies, so nothing that later happens to the file matters. */
GBytes *pv_file_read (const char *path, GError **error);

/* Atomic: when it fails, an older file of that name is as it was. */
gboolean pv_file_write (const char *path, GBytes *content, GError **error);

/* Puts "PATH: " before the message of @error. */
void pv_file_blame (const char *path, GError **error);

/* Whether the name ends in @extension, such as ".png", in any letter case. */
gboolean pv_file_has_extension (const char *path, const char *extension);

/* The path of a plug-in or helper program, which the build puts into @folder beside the program's own. */
char *pv_file_find_helper (const char *folder, const char *name);

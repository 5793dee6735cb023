#pragma once

#include <gio/gio.h>
#include <glib/gstdio.h>

/* Of a file that is read whole. A protocol buffer cannot be larger either. */
#define PV_MAX_FILE_SIZE G_MAXINT32

/* As a file chooser offers it. @name is yet to be translated, and @patterns are separated by spaces. */
typedef struct
{
  const char *name;
  const char *patterns;
} PvFileKind;

/* The content of a file or a pipe, owned by the caller. It is a copy, so nothing that later happens to the
 * file matters. Errors name the file. */
GBytes *pv_file_read (const char *path, GError **error);

/* A copy of @size bytes from @offset on, owned by the caller. The file may be of any size. Fails, and names
 * the file, if it ends too soon. */
GBytes *pv_file_read_part (const char *path, guint64 offset, guint64 size, GError **error);

/* Writes a file atomically: when it fails, an older file of that name is as it was. Links are followed, and
 * the permissions stay. */
gboolean pv_file_write (const char *path, GBytes *content, GError **error);

/* Writes the file at @path atomically, as pv_file_write() does, but calls it @shown in errors. */
gboolean pv_file_write_as (const char *path, const char *shown, GBytes *content, GError **error);

/* Gives @path the permissions and, as far as the user may, the owner and the group that are in @model. */
void pv_file_imitate (const char *path, const GStatBuf *model);

/* Sets @error to "PATH: it cannot be written: " and the cause that is in errno. Returns FALSE. */
gboolean pv_file_fail_to_write (const char *path, GError **error);

/* Sets @error to "PATH: it cannot be written: " and the cause that the code of @failure stands for.
 * GLib's own message names its temporary files, so that is used only where the code says nothing, as for an
 * exceeded quota. Returns FALSE. */
gboolean pv_file_pass_on_failure (const char *path, const GError *failure, GError **error);

/* Puts "PATH: " before the message of @error. */
void pv_file_blame (const char *path, GError **error);

/* Whether the name ends in @extension, such as ".png", in any letter case. */
gboolean pv_file_has_extension (const char *path, const char *extension);

/* The path of a plug-in or helper program, which the build puts into @folder beside the program's own. The
 * caller frees it. */
char *pv_file_find_helper (const char *folder, const char *name);

#include "core/base/pv-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/base/pv-error.h"

/* A protocol buffer cannot be larger either. */
#define MAX_FILE_SIZE G_MAXINT32

void
pv_file_blame (const char *path, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);

  g_prefix_error (error, "%s: ", name);
}

static gboolean
check_readable (const char *path, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return pv_fail (error, PV_ERROR_FILE, "%s", g_strerror (errno));
  if (S_ISDIR (status.st_mode))
    return pv_fail (error, PV_ERROR_FILE, _("it is a folder, not a file"));
  if (S_ISCHR (status.st_mode))
    return pv_fail (error, PV_ERROR_FILE, _("it is a device, not a file"));
  if (status.st_size > MAX_FILE_SIZE)
    return pv_fail (error, PV_ERROR_FILE, _("it is larger than the limit of 2 GiB"));
  return TRUE;
}

GBytes *
pv_file_read (const char *path, GError **error)
{
  char *content;
  gsize size;

  if (!check_readable (path, error) || !g_file_get_contents (path, &content, &size, error))
    {
      pv_file_blame (path, error);
      return NULL;
    }
  return g_bytes_new_take (content, size);
}

gboolean
pv_file_write (const char *path, GBytes *content, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GCancellable) abandon = g_cancellable_new ();
  g_autoptr (GFileOutputStream) stream = g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error);
  gsize size;
  const char *data = g_bytes_get_data (content, &size);

  if (stream
      && g_output_stream_write_all (G_OUTPUT_STREAM (stream), data ? data : "", size, NULL, NULL, error)
      && g_output_stream_close (G_OUTPUT_STREAM (stream), NULL, error))
    return TRUE;

  /* Only a cancelled close drops the half-written copy instead of renaming it over the old file. */
  g_cancellable_cancel (abandon);
  if (stream)
    g_output_stream_close (G_OUTPUT_STREAM (stream), abandon, NULL);
  pv_file_blame (path, error);
  return FALSE;
}

gboolean
pv_file_has_extension (const char *path, const char *extension)
{
  const char *dot = strrchr (path, '.');

  return dot && g_ascii_strcasecmp (dot, extension) == 0;
}

char *
pv_file_find_helper (const char *folder, const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *own_folder = g_path_get_dirname (program ? program : ".");

  return g_build_filename (own_folder, "..", folder, name, NULL);
}

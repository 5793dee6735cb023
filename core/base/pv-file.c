#include "core/base/pv-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/pv-arena.h"
#include "core/base/pv-error.h"

#define LARGE_FILE_SIZE (4 << 20)

void
pv_file_blame (const char *path, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);

  g_prefix_error (error, "%s: ", name);
}

static gboolean
check_readable (const char *path, GStatBuf *status, GError **error)
{
  if (g_stat (path, status) != 0)
    return pv_fail (error, PV_ERROR_FILE, "%s", g_strerror (errno));
  if (S_ISDIR (status->st_mode))
    return pv_fail (error, PV_ERROR_FILE, _ ("it is a folder, not a file"));
  if (S_ISCHR (status->st_mode))
    return pv_fail (error, PV_ERROR_FILE, _ ("it is a device, not a file"));
  return TRUE;
}

/* Makes @size less if the file has shrunk. */
static gboolean
read_large (const char *path, off_t offset, char **content, gsize *size, GError **error)
{
  FILE *file = g_fopen (path, "rbe");
  gboolean is_read;

  *content = file && fseeko (file, offset, SEEK_SET) == 0 ? pv_try_alloc_huge (MAX (*size, 1)) : NULL;
  *size = *content ? fread (*content, 1, *size, file) : 0;
  is_read = (*content && !ferror (file))
            || pv_fail (error, PV_ERROR_FILE, "%s", g_strerror (file && !*content ? ENOMEM : errno));
  if (file)
    fclose (file);
  return is_read;
}

/* A pipe has no size, and may have no end. */
static gboolean
read_pipe (const char *path, char **content, gsize *size, GError **error)
{
  FILE *file = g_fopen (path, "rbe");
  GString *text = g_string_new (NULL);
  char block[BUFSIZ];
  gboolean is_read;

  while (file && !feof (file) && !ferror (file) && text->len <= PV_MAX_FILE_SIZE)
    g_string_append_len (text, block, (gssize) fread (block, 1, sizeof block, file));
  is_read = (file && !ferror (file)) || pv_fail (error, PV_ERROR_FILE, "%s", g_strerror (errno));
  if (file)
    fclose (file);
  *size = text->len;
  *content = g_string_free (text, FALSE);
  return is_read;
}

static gboolean
check_size (gsize size, GError **error)
{
  return size <= PV_MAX_FILE_SIZE
         || pv_fail (error, PV_ERROR_FILE, _ ("it is larger than the limit of 2 GiB"));
}

GBytes *
pv_file_read (const char *path, GError **error)
{
  g_autofree char *content = NULL;
  GStatBuf status = { 0 };
  gboolean is_readable = check_readable (path, &status, error) && check_size ((gsize) status.st_size, error);
  gsize size = (gsize) status.st_size;

  if (is_readable
      && (S_ISFIFO (status.st_mode) ? read_pipe (path, &content, &size, error) && check_size (size, error)
          : size >= LARGE_FILE_SIZE ? read_large (path, 0, &content, &size, error)
                                    : g_file_get_contents (path, &content, &size, error)))
    return g_bytes_new_take (g_steal_pointer (&content), size);
  pv_file_blame (path, error);
  return NULL;
}

GBytes *
pv_file_read_part (const char *path, guint64 offset, guint64 size, GError **error)
{
  g_autofree char *content = NULL;
  GStatBuf status = { 0 };
  gsize n_read = size;

  if (check_readable (path, &status, error)
      && (offset > (guint64) status.st_size || size > (guint64) status.st_size - offset
          || read_large (path, (off_t) offset, &content, &n_read, error))
      && ((content && n_read == size)
          || pv_fail (error, PV_ERROR_FILE, _ ("it is cut short: it ends before byte %" PRIu64),
                      offset + size)))
    return g_bytes_new_take (g_steal_pointer (&content), size);
  pv_file_blame (path, error);
  return NULL;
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

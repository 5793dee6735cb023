#include "core/base/pv-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/pv-arena.h"
#include "core/base/pv-error.h"

/* From this size on, a file is read into huge pages. */
#define LARGE_FILE_SIZE (4 << 20)

typedef FILE Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, fclose)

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

static gboolean
check_size (gsize size, GError **error)
{
  if (size > PV_MAX_FILE_SIZE)
    return pv_fail (error, PV_ERROR_FILE, _ ("it is larger than the limit of 2 GiB"));
  return TRUE;
}

/* @cause is a value of errno. Returns NULL. */
static GBytes *
fail_to_read (int cause, GError **error)
{
  g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, g_strerror (cause));
  return NULL;
}

/* Gives fewer than @size bytes if the file has shrunk. */
static GBytes *
read_range (const char *path, off_t offset, gsize size, GError **error)
{
  g_autoptr (Stream) stream = g_fopen (path, "rbe");
  g_autofree char *content = NULL;
  gsize n_read;

  if (!stream)
    return fail_to_read (errno, error);
  if (fseeko (stream, offset, SEEK_SET) != 0)
    return fail_to_read (errno, error);

  content = pv_try_alloc_huge (MAX (size, 1));
  if (!content)
    return fail_to_read (ENOMEM, error);

  n_read = fread (content, 1, size, stream);
  if (ferror (stream))
    return fail_to_read (errno, error);
  return g_bytes_new_take (g_steal_pointer (&content), n_read);
}

/* A pipe has no size, and may have no end, so the limit is checked as it is read. */
static GBytes *
read_pipe (const char *path, GError **error)
{
  g_autoptr (Stream) stream = g_fopen (path, "rbe");
  g_autoptr (GString) content = NULL;

  if (!stream)
    return fail_to_read (errno, error);

  content = g_string_new (NULL);
  while (!feof (stream))
    {
      char block[BUFSIZ];
      gsize n_read = fread (block, 1, sizeof block, stream);

      if (ferror (stream))
        return fail_to_read (errno, error);
      if (!check_size (content->len + n_read, error))
        return NULL;
      g_string_append_len (content, block, (gssize) n_read);
    }
  return g_string_free_to_bytes (g_steal_pointer (&content));
}

static GBytes *
read_whole (const char *path, GError **error)
{
  GStatBuf status = { 0 };
  char *content;
  gsize size;

  if (!check_readable (path, &status, error))
    return NULL;
  if (S_ISFIFO (status.st_mode))
    return read_pipe (path, error);

  size = (gsize) status.st_size;
  if (!check_size (size, error))
    return NULL;
  if (size >= LARGE_FILE_SIZE)
    return read_range (path, 0, size, error);

  if (!g_file_get_contents (path, &content, &size, error))
    return NULL;
  return g_bytes_new_take (content, size);
}

GBytes *
pv_file_read (const char *path, GError **error)
{
  GBytes *content;

  g_return_val_if_fail (path != NULL, NULL);

  content = read_whole (path, error);
  if (!content)
    pv_file_blame (path, error);
  return content;
}

/* Returns NULL. */
static GBytes *
fail_as_cut_short (guint64 end, GError **error)
{
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is cut short: it ends before byte %" PRIu64), end);
  return NULL;
}

static GBytes *
read_part (const char *path, guint64 offset, guint64 size, GError **error)
{
  g_autoptr (GBytes) content = NULL;
  GStatBuf status = { 0 };

  if (!check_readable (path, &status, error))
    return NULL;
  if (offset > (guint64) status.st_size || size > (guint64) status.st_size - offset)
    return fail_as_cut_short (offset + size, error);

  content = read_range (path, (off_t) offset, size, error);
  if (!content)
    return NULL;
  if (g_bytes_get_size (content) < size)
    return fail_as_cut_short (offset + size, error);
  return g_steal_pointer (&content);
}

GBytes *
pv_file_read_part (const char *path, guint64 offset, guint64 size, GError **error)
{
  GBytes *content;

  g_return_val_if_fail (path != NULL, NULL);

  content = read_part (path, offset, size, error);
  if (!content)
    pv_file_blame (path, error);
  return content;
}

gboolean
pv_file_has_extension (const char *path, const char *extension)
{
  gsize length = strlen (path);

  return length >= strlen (extension)
         && g_ascii_strcasecmp (path + length - strlen (extension), extension) == 0;
}

char *
pv_file_find_helper (const char *folder, const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *own_folder = g_path_get_dirname (program ? program : ".");

  return g_build_filename (own_folder, "..", folder, name, NULL);
}

#include "core/base/pv-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"

/* Links can lead in a circle. */
#define MAX_DEPTH_COPIED 16

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
pv_folder_list (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *names;

  if (!dir)
    return NULL;
  names = g_ptr_array_new_with_free_func (g_free);
  for (const char *name = g_dir_read_name (dir); name; name = g_dir_read_name (dir))
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  return names;
}

gboolean
pv_folder_flush (const char *path)
{
  int descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0);
  int cause;

  if (descriptor < 0)
    return FALSE;
  cause = fsync (descriptor) == 0 ? 0 : errno;
  close (descriptor);
  errno = cause;

  /* Some file systems cannot flush a folder, and have no need to. */
  return cause == 0 || cause == EINVAL;
}

static gboolean
fail_to_read (const char *path, int cause, GError **error)
{
  g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, g_strerror (cause));
  pv_file_blame (path, error);
  return FALSE;
}

/* As cp does it: what is private stays so. The copy is its owner's to change. */
static gboolean
keep_privacy (const char *original, const char *copy)
{
  GStatBuf of_original;
  GStatBuf of_copy;
  mode_t mode;

  if (g_stat (original, &of_original) != 0 || g_stat (copy, &of_copy) != 0)
    return FALSE;
  mode = of_copy.st_mode & ~(~of_original.st_mode & (S_IRWXG | S_IRWXO));
  return mode == of_copy.st_mode || g_chmod (copy, (int) (mode & ALLPERMS)) == 0;
}

static gboolean
finish_copy (const char *from, const char *to, const char *shown, GError **error)
{
  if (!keep_privacy (from, to) || !pv_folder_flush (to))
    return pv_file_fail_to_write (shown, error);
  return TRUE;
}

static gboolean
copy_file (const char *from, const char *to, const char *shown, GError **error)
{
  g_autoptr (GFile) original = g_file_new_for_path (from);
  g_autoptr (GFile) copy = g_file_new_for_path (to);
  g_autoptr (GError) failure = NULL;

  if (!g_file_copy (original, copy, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, &failure))
    return pv_file_pass_on_failure (shown, failure, error);
  return finish_copy (from, to, shown, error);
}

static gboolean
copy_entry (const char *from, const char *to, const char *shown, guint depth, GError **error)
{
  g_autoptr (GPtrArray) names = NULL;

  if (g_access (from, R_OK) != 0)
    return fail_to_read (from, errno, error);
  if (!g_file_test (from, G_FILE_TEST_IS_DIR))
    return copy_file (from, to, shown, error);
  if (depth == MAX_DEPTH_COPIED)
    return fail_to_read (from, ELOOP, error);

  names = pv_folder_list (from);
  if (!names)
    return fail_to_read (from, errno, error);
  if (g_mkdir (to, 0777) != 0)
    return pv_file_fail_to_write (shown, error);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *inner_from = g_build_filename (from, names->pdata[i], NULL);
      g_autofree char *inner_to = g_build_filename (to, names->pdata[i], NULL);
      g_autofree char *inner_shown = g_build_filename (shown, names->pdata[i], NULL);

      if (!copy_entry (inner_from, inner_to, inner_shown, depth + 1, error))
        return FALSE;
    }
  return finish_copy (from, to, shown, error);
}

gboolean
pv_folder_copy (const char *from, const char *to, const char *shown, GError **error)
{
  return copy_entry (from, to, shown, 0, error);
}

gboolean
pv_folder_link (const char *from, const char *to, guint *budget)
{
  g_autoptr (GPtrArray) names = NULL;
  GStatBuf status;

  if (*budget == 0 || g_lstat (from, &status) != 0)
    return FALSE;
  (*budget)--;
  if (!S_ISDIR (status.st_mode))
    return link (from, to) == 0;

  names = pv_folder_list (from);
  if (!names || g_mkdir (to, 0700) != 0)
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *inner_from = g_build_filename (from, names->pdata[i], NULL);
      g_autofree char *inner_to = g_build_filename (to, names->pdata[i], NULL);

      if (!pv_folder_link (inner_from, inner_to, budget))
        return FALSE;
    }
  pv_file_imitate (to, &status);
  return pv_folder_flush (to);
}

void
pv_folder_remove (const char *path)
{
  g_autoptr (GPtrArray) names = NULL;
  GStatBuf status;

  if (g_lstat (path, &status) == 0 && S_ISDIR (status.st_mode))
    {
      g_chmod (path, 0700);
      names = pv_folder_list (path);
    }
  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *inner = g_build_filename (path, names->pdata[i], NULL);

      pv_folder_remove (inner);
    }
  g_remove (path);
}

#include <errno.h>
#include <unistd.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"
#include "core/base/pv-path.h"

#define PERMISSION_BITS 07777
#define ACCESS_BITS 0777
#define NEW_FILE_MODE 0666

static gboolean
refuse (const char *path, const char *cause, GError **error)
{
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it cannot be written: %s"), cause);
  pv_file_blame (path, error);
  return FALSE;
}

gboolean
pv_file_fail_to_write (const char *path, GError **error)
{
  return refuse (path, g_strerror (errno), error);
}

void
pv_file_imitate (const char *path, const GStatBuf *model)
{
  /* Only root may give a file away, but any member of its group may keep it in that group. */
  if (chown (path, model->st_uid, model->st_gid) != 0 && chown (path, (uid_t) -1, model->st_gid) != 0)
    g_debug ("%s has changed its group: %s", path, g_strerror (errno));
  g_chmod (path, (int) (model->st_mode & PERMISSION_BITS));
}

/* The system's words for the code of @failure; NULL if GLib has no code of its own for the cause. */
static const char *
find_cause (const GError *failure)
{
  /* GIO has one code for some pairs of these, and then the earlier stands for both. */
  static const int causes[] = { EACCES, EPERM,        ENOSPC, ENOMEM, EROFS,  ENOENT, ENOTDIR, EISDIR,
                                EEXIST, ENAMETOOLONG, ELOOP,  EMFILE, ENFILE, EINVAL, EIO };

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_FAILED))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (causes); i++)
    if (g_error_matches (failure, G_FILE_ERROR, (int) g_file_error_from_errno (causes[i]))
        || g_error_matches (failure, G_IO_ERROR, (int) g_io_error_from_errno (causes[i])))
      return g_strerror (causes[i]);
  return NULL;
}

gboolean
pv_file_pass_on_failure (const char *path, const GError *failure, GError **error)
{
  const char *cause;

  g_return_val_if_fail (failure != NULL, FALSE);

  cause = find_cause (failure);
  return refuse (path, cause ? cause : failure->message, error);
}

/* Not g_file_replace(), which writes in place through a link, and then cannot take a failure back. */
gboolean
pv_file_write_as (const char *path, const char *shown, GBytes *content, GError **error)
{
  g_autofree char *target = pv_path_dup_real (path);
  g_autoptr (GError) failure = NULL;
  GStatBuf old;
  gboolean exists = g_stat (path, &old) == 0;
  gsize size;
  const char *data = g_bytes_get_data (content, &size);
  int mode = exists ? (int) (old.st_mode & ACCESS_BITS) : NEW_FILE_MODE;

  if (!exists && errno != ENOENT)
    return pv_file_fail_to_write (shown, error);
  if (exists && !S_ISREG (old.st_mode))
    return refuse (shown, _ ("it is not a plain file"), error);
  if (!exists && g_str_has_suffix (path, G_DIR_SEPARATOR_S))
    return refuse (shown, _ ("it is not a plain file"), error);

  /* A new file is renamed over the old, which the old one's permissions would not prevent. */
  if (exists && g_access (target, W_OK) != 0)
    return pv_file_fail_to_write (shown, error);

  if (!g_file_set_contents_full (target, data ? data : "", (gssize) size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, mode,
                                 &failure))
    return pv_file_pass_on_failure (shown, failure, error);
  if (exists)
    pv_file_imitate (target, &old);
  return TRUE;
}

gboolean
pv_file_write (const char *path, GBytes *content, GError **error)
{
  return pv_file_write_as (path, path, content, error);
}

/* A draft lives in a hidden workshop beside its folder, which holds up to three more:
 *
 *   new       the parts that have been gathered
 *   old       the parts that have been taken out
 *   stand-in  hard links to the new parts and to all that is kept
 *
 * The stand-in is exchanged with the folder in one step. The folder gets its new parts behind that screen,
 * and is then exchanged back, so that it is still the same one to a shell or a server that has it open. */
#define _GNU_SOURCE /* for renameat2() */

#include "core/base/pv-folder-draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/base/pv-path.h"

#define WORKSHOP_PREFIX ".placeviz-draft-"
#define NAME_DIGITS 8
#define MAX_ENTRIES_LINKED 10000

struct PvFolderDraft
{
  char *shown;  /* as it was typed */
  char *folder; /* the real path of the same */
  char *workshop;
  char *new_parts;
  char *old_parts;
  char *stand_in;
  int lock;                /* on the workshop, which tells it from one that a crash has left */
  gboolean keeps_workshop; /* it has old parts that could not be put back */
};

gboolean
pv_folder_draft_is_named (const char *name)
{
  return g_str_has_prefix (name, WORKSHOP_PREFIX);
}

/* Of the workshops of this folder, as against those of its neighbours. */
static char *
dup_workshop_prefix (const PvFolderDraft *self)
{
  g_autofree char *name = g_path_get_basename (self->folder);
  g_autofree char *digits = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  return g_strdup_printf (WORKSHOP_PREFIX "%.*s-", NAME_DIGITS, digits);
}

/* Parts can be moved only within one file system. */
static char *
choose_site (const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (folder);
  GStatBuf of_folder;
  GStatBuf of_parent;

  if (g_stat (folder, &of_folder) != 0)
    return g_steal_pointer (&parent);
  if (g_stat (parent, &of_parent) == 0 && of_parent.st_dev == of_folder.st_dev
      && g_access (parent, W_OK) == 0)
    return g_steal_pointer (&parent);
  return g_strdup (folder);
}

/* -1 if it is not to be had. */
static int
lock_workshop (const char *path)
{
  int descriptor = g_open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, 0);

  if (descriptor < 0)
    return -1;
  if (flock (descriptor, LOCK_EX | LOCK_NB) != 0)
    {
      close (descriptor);
      return -1;
    }
  return descriptor;
}

static gboolean
open_workshop (PvFolderDraft *self)
{
  g_autofree char *site = choose_site (self->folder);
  g_autofree char *prefix = dup_workshop_prefix (self);
  g_autofree char *workshop = g_strconcat (site, G_DIR_SEPARATOR_S, prefix, "XXXXXX", NULL);

  if (g_mkdir_with_parents (site, 0777) != 0 || !g_mkdtemp (workshop))
    return FALSE;
  self->workshop = g_steal_pointer (&workshop);
  self->lock = lock_workshop (self->workshop);
  self->new_parts = g_build_filename (self->workshop, "new", NULL);
  self->old_parts = g_build_filename (self->workshop, "old", NULL);
  self->stand_in = g_build_filename (self->workshop, "stand-in", NULL);
  return g_mkdir (self->new_parts, 0777) == 0 && g_mkdir (self->old_parts, 0777) == 0;
}

static gboolean
check_folder (const char *path, GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      if (g_access (path, W_OK) != 0)
        return pv_file_fail_to_write (path, error);
      return TRUE;
    }

  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is a file, not a folder"));
  pv_file_blame (path, error);
  return FALSE;
}

PvFolderDraft *
pv_folder_draft_new (const char *path, GError **error)
{
  g_autoptr (PvFolderDraft) self = g_new0 (PvFolderDraft, 1);

  self->shown = g_strdup (path);
  self->folder = pv_path_dup_real (path);
  self->lock = -1;
  if (!check_folder (path, error))
    return NULL;
  if (!open_workshop (self))
    {
      pv_file_fail_to_write (path, error);
      return NULL;
    }
  return g_steal_pointer (&self);
}

void
pv_folder_draft_free (PvFolderDraft *self)
{
  if (self->workshop && !self->keeps_workshop)
    pv_folder_remove (self->workshop);
  if (self->lock >= 0)
    close (self->lock);
  g_free (self->shown);
  g_free (self->folder);
  g_free (self->workshop);
  g_free (self->new_parts);
  g_free (self->old_parts);
  g_free (self->stand_in);
  g_free (self);
}

gboolean
pv_folder_draft_write (PvFolderDraft *self, const char *name, GBytes *content, GError **error)
{
  g_autofree char *path = g_build_filename (self->new_parts, name, NULL);
  g_autofree char *shown = g_build_filename (self->shown, name, NULL);
  GStatBuf old;
  gboolean exists = g_stat (shown, &old) == 0;

  if (exists && g_access (shown, W_OK) != 0)
    return pv_file_fail_to_write (shown, error);
  if (!pv_file_write_as (path, shown, content, error))
    return FALSE;
  if (exists && S_ISREG (old.st_mode))
    pv_file_imitate (path, &old);
  return TRUE;
}

gboolean
pv_folder_draft_copy (PvFolderDraft *self, const char *name, const char *original, GError **error)
{
  g_autofree char *path = g_build_filename (self->new_parts, name, NULL);
  g_autofree char *shown = g_build_filename (self->shown, name, NULL);

  return pv_folder_copy (original, path, shown, error);
}

/* A part that is not there counts as moved. */
static gboolean
move_part (const char *name, const char *from_folder, const char *to_folder)
{
  g_autofree char *from = g_build_filename (from_folder, name, NULL);
  g_autofree char *to = g_build_filename (to_folder, name, NULL);

  return !pv_path_is_taken (from) || g_rename (from, to) == 0;
}

static gboolean
take_parts_out (const char *const *parts, const char *folder, const char *store)
{
  for (guint i = 0; parts[i]; i++)
    if (!move_part (parts[i], folder, store))
      return FALSE;
  return TRUE;
}

static gboolean
put_parts_in (const char *const *parts, const char *folder, const char *store)
{
  for (guint i = g_strv_length ((GStrv) parts); i > 0; i--)
    if (!move_part (parts[i - 1], store, folder))
      return FALSE;
  return TRUE;
}

/* Undoes a replacement that failed. New parts can have arrived only if the folder @was_emptied. */
static gboolean
restore_old_parts (const PvFolderDraft *self, const char *const *parts, gboolean was_emptied)
{
  if (was_emptied && !take_parts_out (parts, self->folder, self->new_parts))
    return FALSE;
  return put_parts_in (parts, self->folder, self->old_parts);
}

static gboolean
replace_parts_in_place (PvFolderDraft *self, const char *const *parts, GError **error)
{
  gboolean is_emptied = take_parts_out (parts, self->folder, self->old_parts);
  g_autofree char *store = NULL;
  g_autofree char *whereabouts = NULL;

  if (is_emptied && put_parts_in (parts, self->folder, self->new_parts))
    return TRUE;

  pv_file_fail_to_write (self->shown, error);
  if (restore_old_parts (self, parts, is_emptied))
    return FALSE;

  self->keeps_workshop = TRUE;
  store = g_filename_display_name (self->old_parts);
  whereabouts = g_strdup_printf (_ ("The old files could not be put back, and are in %s."), store);
  g_prefix_error (error, "%s ", whereabouts);
  return FALSE;
}

/* @skipped may be NULL. */
static gboolean
link_entries (const char *from_folder, const char *const *skipped, const char *to_folder, guint *budget)
{
  g_autoptr (GPtrArray) names = pv_folder_list (from_folder);

  if (!names)
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *from = g_build_filename (from_folder, names->pdata[i], NULL);
      g_autofree char *to = g_build_filename (to_folder, names->pdata[i], NULL);
      gboolean is_skipped = skipped && g_strv_contains (skipped, names->pdata[i]);

      if (!is_skipped && !pv_folder_link (from, to, budget))
        return FALSE;
    }
  return TRUE;
}

static gboolean
make_stand_in (const PvFolderDraft *self, const char *const *parts)
{
  guint budget = MAX_ENTRIES_LINKED;
  GStatBuf status;

  if (pv_path_is_within (self->workshop, self->folder) || g_stat (self->folder, &status) != 0)
    return FALSE;
  if (g_mkdir (self->stand_in, 0700) != 0 || !link_entries (self->folder, parts, self->stand_in, &budget))
    return FALSE;

  budget = G_MAXUINT;
  if (!link_entries (self->new_parts, NULL, self->stand_in, &budget))
    return FALSE;
  pv_file_imitate (self->stand_in, &status);
  return pv_folder_flush (self->stand_in);
}

static gboolean
exchange_with_stand_in (const PvFolderDraft *self)
{
  return renameat2 (AT_FDCWD, self->stand_in, AT_FDCWD, self->folder, RENAME_EXCHANGE) == 0;
}

static gboolean
replace_parts (PvFolderDraft *self, const char *const *parts, GError **error)
{
  const char *hidden_folder = self->stand_in;

  if (!make_stand_in (self, parts) || !exchange_with_stand_in (self))
    return replace_parts_in_place (self, parts, error);

  /* The stand-in lacks nothing, so if any of this fails it simply stays. */
  if (take_parts_out (parts, hidden_folder, self->old_parts)
      && put_parts_in (parts, hidden_folder, self->new_parts) && pv_folder_flush (hidden_folder))
    exchange_with_stand_in (self);
  return TRUE;
}

/* They hold only what has just been replaced, or links to what is kept. */
static void
remove_abandoned_workshops (const PvFolderDraft *self)
{
  g_autofree char *site = g_path_get_dirname (self->workshop);
  g_autofree char *prefix = dup_workshop_prefix (self);
  g_autoptr (GPtrArray) names = pv_folder_list (site);

  if (!names)
    return;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (site, names->pdata[i], NULL);
      int lock;

      if (!g_str_has_prefix (names->pdata[i], prefix))
        continue;
      lock = lock_workshop (path);
      if (lock < 0)
        continue;
      pv_folder_remove (path);
      close (lock);
    }
}

gboolean
pv_folder_draft_commit (PvFolderDraft *self, const char *const *parts, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (self->folder);

  if (!pv_folder_flush (self->new_parts))
    return pv_file_fail_to_write (self->shown, error);

  if (pv_path_is_taken (self->folder))
    {
      if (!replace_parts (self, parts, error))
        return FALSE;
    }
  else if (g_rename (self->new_parts, self->folder) != 0)
    return pv_file_fail_to_write (self->shown, error);

  pv_folder_flush (self->folder);
  pv_folder_flush (parent);
  remove_abandoned_workshops (self);
  return TRUE;
}

#include "core/jobs/pv-recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/document/pv-document-json.h"
#include "core/jobs/pv-recovery-copy.h"

struct PvRecovery
{
  char *path;
  PvRecoveryCopy *copy;
  char *lock_path; /* holds the label: the URI, and on a second line any entity tag */
  GStrv label;     /* of an orphan */
  int lock;
  int n_jobs;
  const char *failure; /* of the last job; interned, atomic */
  GThreadPool *writer; /* of one thread, so that a removal cannot overtake a write */
};

typedef struct
{
  PvDocument *document;
  char *label;
} Job;

static char *
dup_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "placeviz", "recovery", NULL);
}

static gboolean
take_lock (PvRecovery *self)
{
  g_autofree char *folder = dup_folder ();

  if (self->lock < 0 && g_mkdir_with_parents (folder, 0700) == 0)
    self->lock = g_open (self->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  return self->lock >= 0 && flock (self->lock, LOCK_EX | LOCK_NB) == 0;
}

static void
drop_lock (PvRecovery *self)
{
  if (self->lock >= 0)
    g_close (self->lock, NULL);
  self->lock = -1;
}

static void
remove_files (PvRecovery *self)
{
  pv_recovery_copy_remove (self->copy);
  g_remove (self->lock_path);
  drop_lock (self);
}

static gboolean
write_label (PvRecovery *self, const char *label, GError **error)
{
  gssize length = (gssize) strlen (label);

  if (pwrite (self->lock, label, (gsize) length, 0) != length || ftruncate (self->lock, length) != 0)
    return pv_file_fail_to_write (self->lock_path, error);
  return TRUE;
}

/* A first copy never appears without its label. Later the label goes last: with an older one, saving asks
 * once too often, and never once too seldom. */
static gboolean
write_files (PvRecovery *self, PvDocument *document, const char *label, GError **error)
{
  if (!take_lock (self))
    return pv_file_fail_to_write (self->lock_path, error);
  if (!g_file_test (self->path, G_FILE_TEST_EXISTS))
    return write_label (self, label, error) && pv_recovery_copy_write (self->copy, document, error);
  return pv_recovery_copy_write (self->copy, document, error) && write_label (self, label, error);
}

static void
do_job (gpointer data, gpointer recovery)
{
  g_autofree Job *job = data;
  g_autoptr (PvDocument) document = job->document;
  g_autofree char *label = job->label;
  g_autoptr (GError) error = NULL;
  PvRecovery *self = recovery;
  gboolean is_latest = g_atomic_int_dec_and_test (&self->n_jobs);
  const char *failure = NULL;

  /* A large graph takes longer to write than to edit, so a write that is out of date already is skipped. */
  if (!is_latest && document)
    return;

  if (!document)
    remove_files (self);
  else if (!write_files (self, document, label, &error))
    failure = g_intern_string (error->message);
  g_atomic_pointer_set (&self->failure, failure);
}

static PvRecovery *
new_at (const char *name)
{
  g_autofree char *folder = dup_folder ();
  PvRecovery *self = g_new0 (PvRecovery, 1);

  self->path = g_build_filename (folder, name, NULL);
  self->lock_path = g_strconcat (self->path, PV_RECOVERY_LOCK_SUFFIX, NULL);
  self->copy = pv_recovery_copy_new (self->path);
  self->lock = -1;
  self->writer = g_thread_pool_new (do_job, self, 1, FALSE, NULL);
  return self;
}

PvRecovery *
pv_recovery_new (void)
{
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *name =
      g_strdup_printf ("%" G_GINT64_FORMAT "-%s" PV_DOCUMENT_EXTENSION, g_get_real_time (), unique);

  return new_at (name);
}

/* The name of the copy that a file in the folder belongs to; NULL if it is nothing of ours. */
static char *
dup_copy_name (const char *name)
{
  const char *extension = strstr (name, PV_DOCUMENT_EXTENSION);

  return extension ? g_strndup (name, (gsize) (extension - name) + strlen (PV_DOCUMENT_EXTENSION)) : NULL;
}

/* NULL if it is in use. A crash during the first write leaves only litter, which is removed. */
static PvRecovery *
try_to_adopt (const char *name)
{
  g_autoptr (PvRecovery) self = new_at (name);
  g_autofree char *label = NULL;

  if (!take_lock (self))
    return NULL;
  if (!g_file_test (self->path, G_FILE_TEST_EXISTS))
    {
      remove_files (self);
      return NULL;
    }
  if (g_file_get_contents (self->lock_path, &label, NULL, NULL) && label[0])
    self->label = g_strsplit (label, "\n", 2);
  return g_steal_pointer (&self);
}

PvRecovery *
pv_recovery_adopt_orphan (void)
{
  g_autofree char *folder = dup_folder ();
  g_autoptr (GPtrArray) names = pv_folder_list (folder);
  PvRecovery *newest = NULL;

  /* Names begin with the time. A copy that has been adopted is locked, so its other files lead to nothing. */
  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *name = dup_copy_name (names->pdata[i]);
      PvRecovery *orphan = name ? try_to_adopt (name) : NULL;

      if (!orphan)
        continue;
      g_clear_pointer (&newest, pv_recovery_free);
      newest = orphan;
    }
  return newest;
}

void
pv_recovery_free (PvRecovery *self)
{
  g_thread_pool_free (self->writer, FALSE, TRUE);
  drop_lock (self);
  pv_recovery_copy_free (self->copy);
  g_strfreev (self->label);
  g_free (self->lock_path);
  g_free (self->path);
  g_free (self);
}

const char *
pv_recovery_get_failure (PvRecovery *self)
{
  return g_atomic_pointer_get (&self->failure);
}

static void
push_job (PvRecovery *self, Job job)
{
  g_atomic_int_inc (&self->n_jobs);
  g_thread_pool_push (self->writer, g_memdup2 (&job, sizeof job), NULL);
}

void
pv_recovery_keep (PvRecovery *self, PvDocument *document, const char *uri, const char *etag)
{
  push_job (self,
            (Job){ .document = pv_document_ref (document), .label = g_strjoin ("\n", uri, etag, NULL) });
}

void
pv_recovery_discard (PvRecovery *self)
{
  push_job (self, (Job){ 0 });
}

PvStudy *
pv_recovery_open (const PvRecovery *self, GPtrArray *notes, PvProgressSink *progress, GError **error)
{
  g_autoptr (GBytes) text = pv_recovery_copy_read (self->path, error);

  if (!text)
    return NULL;
  return pv_open_bytes (text, _ ("The recovered work"), &(PvOptions){ 0 }, notes, progress, error);
}

const char *
pv_recovery_get_path (const PvRecovery *self)
{
  return self->path;
}

const char *
pv_recovery_get_uri (const PvRecovery *self)
{
  return self->label ? self->label[0] : "";
}

const char *
pv_recovery_get_etag (const PvRecovery *self)
{
  return self->label ? self->label[1] : NULL;
}

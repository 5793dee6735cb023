#include "core/frameworks/tensorflow/files/pv-keras.h"

#include <errno.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/base/pv-path.h"
#include "core/frameworks/tensorflow/files/pv-tf-format.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"

#define SNIFFED_BYTES 64

/* In each entry of the cache: the state of its Keras file on one line, and then that file's path. */
#define STAMP_NAME "placeviz-stamp"

/* In seconds. An entry without a stamp may be one that another process is still writing. */
#define LIFE_OF_DRAFT ((gint64) 24 * 60 * 60)

gboolean
pv_keras_is_model_file (const char *path)
{
  g_autoptr (GBytes) start = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    start = pv_file_read_part (path, 0, SNIFFED_BYTES, NULL);
  return start && pv_tf_sniff_keras (start, path);
}

static char *
dup_cache_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "placeviz", "keras", NULL);
}

/* A file has one entry, whatever its state. */
static char *
dup_entry (const char *path)
{
  g_autofree char *cache = dup_cache_folder ();
  g_autofree char *real = pv_path_dup_real (path);
  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_SHA256, real, -1);

  return g_build_filename (cache, name, NULL);
}

/* NULL if there is no such file. */
static char *
dup_stamp (const char *path)
{
  g_autofree char *real = pv_path_dup_real (path);
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return NULL;
  return g_strdup_printf ("%lld %lld.%09ld\n%s", (long long) status.st_size,
                          (long long) status.st_ctim.tv_sec, status.st_ctim.tv_nsec, real);
}

static char *
read_stamp (const char *entry)
{
  g_autofree char *path = g_build_filename (entry, STAMP_NAME, NULL);
  char *stamp = NULL;

  g_file_get_contents (path, &stamp, NULL, NULL);
  return stamp;
}

/* Whether the file that @stamp names is still as that says. @stamp may be NULL. */
static gboolean
is_current (const char *stamp)
{
  const char *line_end = stamp ? strchr (stamp, '\n') : NULL;
  g_autofree char *now = line_end ? dup_stamp (line_end + 1) : NULL;

  return now && g_str_equal (now, stamp);
}

char *
pv_keras_dup_graph_path (const char *path, GError **error)
{
  g_autofree char *entry = dup_entry (path);
  g_autofree char *stamp = read_stamp (entry);
  g_autofree char *graph = g_build_filename (entry, PV_SAVED_MODEL_BINARY, NULL);

  if (is_current (stamp) && g_file_test (graph, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&graph);

  g_set_error (
      error, PV_ERROR, PV_ERROR_NEEDS_PYTHON,
      _ ("it is a Keras model, whose graph only Keras can make. Name a Python that has Keras and TensorFlow, as in --python python3. Loading a model can run code from it."));
  pv_file_blame (path, error);
  return NULL;
}

static gboolean
is_useless (const char *entry)
{
  g_autofree char *stamp = read_stamp (entry);
  GStatBuf status;

  if (stamp)
    return !is_current (stamp);
  return g_stat (entry, &status) == 0
         && g_get_real_time () / G_USEC_PER_SEC - status.st_mtime > LIFE_OF_DRAFT;
}

/* Each entry is as large as its model. */
static void
prune_cache (const char *cache)
{
  g_autoptr (GPtrArray) names = pv_folder_list (cache);

  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *entry = g_build_filename (cache, names->pdata[i], NULL);

      if (is_useless (entry))
        pv_folder_remove (entry);
    }
}

static gboolean
publish (const char *draft, const char *stamp, const char *entry, GError **error)
{
  g_autofree char *stamp_path = g_build_filename (draft, STAMP_NAME, NULL);

  if (!is_current (stamp))
    return pv_fail (error, PV_ERROR_FILE, _ ("it has changed while it was being read"));
  if (!g_file_set_contents (stamp_path, stamp, -1, error))
    return FALSE;

  /* If another process has just done the same, its entry serves. */
  pv_folder_remove (entry);
  return g_rename (draft, entry) == 0 || errno == ENOTEMPTY || pv_file_fail_to_write (entry, error);
}

static gboolean
make_entry (const char *path, const char *python, PvProgressSink *progress, GError **error)
{
  g_autofree char *cache = dup_cache_folder ();
  g_autofree char *draft = g_build_filename (cache, "draft-XXXXXX", NULL);
  g_autofree char *entry = dup_entry (path);
  g_autofree char *stamp = dup_stamp (path);
  gboolean is_made;

  if (g_mkdir_with_parents (cache, 0700) != 0 || !g_mkdtemp (draft))
    return pv_file_fail_to_write (cache, error);
  is_made =
      pv_keras_run_python (python, path, draft, progress, error) && publish (draft, stamp, entry, error);
  pv_folder_remove (draft);
  prune_cache (cache);
  return is_made;
}

gboolean
pv_keras_convert (const char *location, const char *python, PvProgressSink *progress, GError **error)
{
  g_autofree char *graph = NULL;

  g_return_val_if_fail (location != NULL && python != NULL, FALSE);

  if (!pv_keras_is_model_file (location))
    return TRUE;
  graph = pv_keras_dup_graph_path (location, NULL);
  if (graph || make_entry (location, python, progress, error))
    return TRUE;
  pv_file_blame (location, error);
  return FALSE;
}

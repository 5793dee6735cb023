#include "core/frameworks/tensorflow/files/pv-locate.h"

#include <glib/gstdio.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"
#include "core/base/pv-folder-draft.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-events.h"
#include "core/frameworks/tensorflow/files/pv-keras.h"

#define EVENT_FILES "*tfevents*"
#define META_FILES "*.meta"
#define MAX_FOLDERS_SEARCHED 2000

/* As in logs/fit/DATE/train. */
#define MAX_LEVELS_TO_EVENTS 3

/* The best first, in lower case. */
static const char *const patterns[] = { "saved_model.pb", "saved_model.pbtxt", EVENT_FILES, META_FILES,
                                        "graph.pbtxt" };

/* Gives the newest first. Keys sort numbers by their value. */
static int
compare_names (gconstpointer a, gconstpointer b)
{
  g_autofree char *x_name = g_filename_display_name (*(const char *const *) a);
  g_autofree char *y_name = g_filename_display_name (*(const char *const *) b);
  g_autofree char *x = g_utf8_collate_key_for_filename (x_name, -1);
  g_autofree char *y = g_utf8_collate_key_for_filename (y_name, -1);

  return strcmp (y, x);
}

static GPtrArray *
list_folder (const char *folder, const char *pattern, GFileTest kind)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *lower = g_ascii_strdown (name, -1);
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (g_pattern_match_simple (pattern, lower) && !pv_folder_draft_is_named (name)
          && g_file_test (path, kind))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, compare_names);
  return paths;
}

/* A run has event files with nothing but numbers, too. A damaged one is the reader's to report. */
static gboolean
is_without_graph (GBytes *content)
{
  g_autoptr (GArray) enclosures = pv_events_sniff (content) ? pv_events_read (content, NULL) : NULL;

  return g_bytes_get_size (content) == 0 || (enclosures && enclosures->len == 0);
}

gboolean
pv_locate_has_checkpoint (const char *path, PvTfFormat format)
{
  g_autofree char *prefix = NULL;
  g_autofree char *index = NULL;

  if (!path)
    return FALSE;
  prefix = pv_locate_checkpoint (path, format);
  if (!prefix)
    return FALSE;
  index = pv_checkpoint_dup_index_path (prefix);
  return g_file_test (index, G_FILE_TEST_EXISTS);
}

static int
compare_having_weights (gconstpointer a, gconstpointer b)
{
  return pv_locate_has_checkpoint (*(const char *const *) b, PV_TF_META_GRAPH)
         - pv_locate_has_checkpoint (*(const char *const *) a, PV_TF_META_GRAPH);
}

/* The files that may hold a graph, the best first. */
static GPtrArray *
list_graph_files (const char *folder)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++)
    {
      GPtrArray *paths = list_folder (folder, patterns[i], G_FILE_TEST_IS_REGULAR);

      if (g_str_equal (patterns[i], META_FILES))
        g_ptr_array_sort (paths, compare_having_weights);
      g_ptr_array_extend_and_steal (all, paths);
    }
  return all;
}

static gboolean
is_event_file (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return g_pattern_match_simple (EVENT_FILES, lower);
}

/* NULL, with no error, if it has none. */
static GBytes *
read_best (const char *folder, char **path, GError **error)
{
  g_autoptr (GPtrArray) paths = list_graph_files (folder);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GBytes) content = pv_file_read (paths->pdata[i], error);

      if (content && is_event_file (paths->pdata[i]) && is_without_graph (content))
        continue;
      *path = g_strdup (paths->pdata[i]);
      return g_steal_pointer (&content);
    }
  return NULL;
}

/* Level by level, so that the nearest wins. Links can lead in a circle, which the limit also ends. */
static GBytes *
search (const char *top, char **path, GError **error)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (top));
  for (guint i = 0; i < MIN (folders->len, MAX_FOLDERS_SEARCHED); i++)
    {
      g_autoptr (GBytes) content = read_best (folders->pdata[i], path, error);

      if (*path)
        return g_steal_pointer (&content);
      if (folders->len < MAX_FOLDERS_SEARCHED)
        g_ptr_array_extend_and_steal (folders, list_folder (folders->pdata[i], "*", G_FILE_TEST_IS_DIR));
    }
  return NULL;
}

static void
add_versions (GPtrArray *paths, const char *folder, guint n_levels_below)
{
  g_autoptr (GPtrArray) folders = NULL;

  if (n_levels_below == 0)
    {
      g_ptr_array_extend_and_steal (paths, list_graph_files (folder));
      return;
    }
  folders = list_folder (folder, "*", G_FILE_TEST_IS_DIR);
  for (guint i = 0; i < MIN (folders->len, MAX_FOLDERS_SEARCHED); i++)
    add_versions (paths, folders->pdata[i], n_levels_below - 1);
}

GPtrArray *
pv_locate_versions (const char *location, guint max_levels)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  if (g_file_test (location, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add (paths, g_strdup (location));
  for (guint level = 0; level <= max_levels && paths->len == 0; level++)
    add_versions (paths, location, level);
  return paths;
}

char *
pv_locate_checkpoint (const char *path, PvTfFormat format)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (format == PV_TF_SAVED_MODEL)
    return g_build_filename (folder, "variables", "variables", NULL);
  if (pv_file_has_extension (path, ".meta"))
    return g_strndup (path, strlen (path) - strlen (".meta"));
  return NULL;
}

static gboolean
has_event_files (const char *folder)
{
  g_autoptr (GPtrArray) paths = pv_locate_versions (folder, MAX_LEVELS_TO_EVENTS);

  return paths->len > 0 && is_event_file (paths->pdata[0]);
}

static const char *
explain_lack_of_graph (const char *folder)
{
  g_autoptr (GPtrArray) indices = list_folder (folder, "*.index", G_FILE_TEST_IS_REGULAR);

  if (indices->len > 0)
    return _ (
        "it is a folder with a checkpoint, which has weights but no graph. Open the SavedModel that belongs to it, or build the model in Python and save it with tf.saved_model.save().");
  if (has_event_files (folder))
    return _ (
        "its TensorBoard event files hold no graph; Keras's callback writes none. In Python, placeviz.capture(model, x, y, train=True).show() shows the step that model.fit takes.");
  return _ (
      "it is a folder with no saved_model.pb, no .meta file, and no TensorBoard event file that holds a graph");
}

GBytes *
pv_locate_and_read (const char *location, char **path, GError **error)
{
  GBytes *content;

  if (!g_file_test (location, G_FILE_TEST_IS_DIR))
    {
      *path =
          pv_keras_is_model_file (location) ? pv_keras_dup_graph_path (location, error) : g_strdup (location);
      return *path ? pv_file_read (*path, error) : NULL;
    }

  *path = NULL;

  content = search (location, path, error);
  if (*path)
    return content;

  g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, explain_lack_of_graph (location));
  pv_file_blame (location, error);
  return NULL;
}

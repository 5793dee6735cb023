#include "core/frameworks/tensorflow/files/pv-tf-source.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/base/pv-path.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-locate.h"
#include "core/frameworks/tensorflow/files/pv-model.h"

const PvFormat pv_tf_formats[] = {
  [PV_TF_GRAPHDEF] = { .key = "graphdef", .is_rewritable = TRUE },
  [PV_TF_META_GRAPH] = { .key = "meta_graph", .is_model = TRUE, .is_rewritable = TRUE },
  [PV_TF_SAVED_MODEL] = { .key = "saved_model", .is_model = TRUE, .is_folder = TRUE, .is_rewritable = TRUE },
  [PV_TF_RUN_METADATA] = { .key = "run_metadata" },
  [PV_TF_EVENTS] = { .key = "events", .keeps_growing = TRUE },
  { 0 },
};

const char *const pv_saved_model_companions[] = {
  "variables", "assets", "assets.extra", "debug", "keras_metadata.pb", NULL,
};

gboolean
pv_source_has_format (const PvSource *self, PvTfFormat format)
{
  return self && self->format == &pv_tf_formats[format];
}

gboolean
pv_source_is_saved_model (const PvSource *self)
{
  return pv_source_has_format (self, PV_TF_SAVED_MODEL);
}

PvTfFormat
pv_source_get_tf_format (const PvSource *self)
{
  g_return_val_if_fail (self->format != &pv_foreign_format, PV_TF_GRAPHDEF);

  return (PvTfFormat) (self->format - pv_tf_formats);
}

gboolean
pv_tf_read_source (PvSource *self, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
                   GError **error)
{
  PvTfFormat format = pv_tf_sniff (self->content);
  gboolean holds_one_graph = format == PV_TF_GRAPHDEF || format == PV_TF_META_GRAPH;
  g_autoptr (PvModel) model = pv_model_parse (self->content, format, notes, progress, error);
  const PvModelGraph *chosen;

  if (!model)
    return FALSE;
  chosen = pv_model_find_graph (model, graph_name, error);
  if (!chosen)
    return FALSE;
  self->format = &pv_tf_formats[format];
  self->graph_names = pv_model_dup_graph_names (model);
  self->graph_name = holds_one_graph ? NULL : g_strdup (chosen->name);
  self->signatures = pv_model_graph_dup_signatures (chosen);
  self->graph = pv_graphdef_decode (chosen->proto, chosen->graph_def, error);
  return self->graph != NULL;
}

static gboolean
has_restore_op (const PvGraph *graph)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if (g_str_has_prefix (graph->nodes[i]->op, "Restore"))
      return TRUE;
  return FALSE;
}

/* Reading the file settles it, if this says that there may be a model. */
const PvFormat *
pv_tf_guess_format (const PvSource *self, const PvGraph *graph)
{
  g_autofree char *name = g_path_get_basename (self->location);
  gboolean is_folder = g_file_test (self->location, G_FILE_TEST_IS_DIR);
  gboolean was_folder = !pv_path_is_taken (self->location) && !strchr (name, '.') && has_restore_op (graph);

  if (self->graph_name)
    return &pv_tf_formats[PV_TF_SAVED_MODEL];
  if (is_folder || was_folder || pv_file_has_extension (name, ".meta")
      || json_object_size (self->signatures) > 0)
    return &pv_tf_formats[PV_TF_META_GRAPH];
  return &pv_tf_formats[PV_TF_GRAPHDEF];
}

char *
pv_source_dup_checkpoint (const PvSource *self)
{
  if (!self || !self->path || self->format == &pv_foreign_format)
    return NULL;
  return pv_locate_checkpoint (self->path, pv_source_get_tf_format (self));
}

/* The index has a checksum of each tensor. */
char *
pv_tf_dup_weights_digest (const PvSource *self)
{
  g_autofree char *prefix = pv_source_dup_checkpoint (self);
  g_autofree char *path = NULL;
  g_autoptr (GBytes) index = NULL;

  if (!prefix)
    return NULL;
  path = pv_checkpoint_dup_index_path (prefix);
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  index = pv_file_read (path, NULL);
  if (!index)
    return NULL;
  return g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, index);
}

gboolean
pv_saved_model_is_graph_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return g_ascii_strcasecmp (name, PV_SAVED_MODEL_BINARY) == 0
         || g_ascii_strcasecmp (name, PV_SAVED_MODEL_TEXT) == 0;
}

char *
pv_saved_model_dup_folder (const PvSource *source)
{
  if (!pv_source_is_saved_model (source) || !source->path || !pv_saved_model_is_graph_name (source->path))
    return NULL;
  return g_path_get_dirname (source->path);
}

static void
add_checkpoint (GPtrArray *paths, const char *prefix)
{
  g_autofree char *folder = g_path_get_dirname (prefix);
  g_autofree char *index = pv_checkpoint_dup_index_path (prefix);
  g_autofree char *shard_prefix = g_strconcat (prefix, ".data-", NULL);
  g_autoptr (GPtrArray) names = pv_folder_list (folder);

  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);

      if (g_str_equal (path, index) || g_str_has_prefix (path, shard_prefix))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
}

GPtrArray *
pv_tf_list_companions (const PvSource *self)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *prefix = pv_source_dup_checkpoint (self);
  g_autofree char *folder = pv_saved_model_dup_folder (self);

  if (prefix)
    add_checkpoint (paths, prefix);
  for (guint i = 0; folder && pv_saved_model_companions[i]; i++)
    g_ptr_array_add (paths, g_build_filename (folder, pv_saved_model_companions[i], NULL));
  return paths;
}

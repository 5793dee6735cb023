#include "core/frameworks/tensorflow/files/pv-weights.h"

#include "core/document/pv-source-find.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-saved-variables.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"

static PvTensor *
read_weight (const PvCheckpoint *checkpoint, const char *key, const PvNode *variable, GError **error)
{
  g_autoptr (PvTensor) tensor = pv_checkpoint_read (checkpoint, key, error);
  PvShape declared = pv_value_get_shape (pv_node_get_attr (variable, "shape"), 0);

  if (!tensor)
    return NULL;
  if (tensor->dtype == pv_node_get_type (variable, "dtype") && pv_shape_merge (&declared, &tensor->shape))
    return g_steal_pointer (&tensor);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE,
               _ ("the checkpoint has %s %s for it, so it belongs to another model"),
               pv_dtype_get_name (tensor->dtype), PV_SHAPE_TEXT (&tensor->shape));
  return NULL;
}

/* The nodes of the variables that the step uses and that have one of the @keys, as guint. */
static GArray *
list_restored (const PvStudy *study, GHashTable *keys)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint node = 0; g_hash_table_size (keys) > 0 && node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && g_hash_table_contains (keys, GUINT_TO_POINTER (node))
        && pv_typing_has_role (study->typing, node, PV_ROLE_VARIABLE))
      g_array_append_val (nodes, node);
  return nodes;
}

static gboolean
blame_variable (const PvNode *variable, GError **error)
{
  g_prefix_error (error, _ ("The variable '%s' cannot be restored: "), variable->name);
  return FALSE;
}

static gboolean
read_weights (const PvStudy *study, const GArray *nodes, GHashTable *keys, GHashTable *weights,
              GError **error)
{
  g_autofree char *prefix = pv_source_dup_checkpoint (study->document->source);
  g_autoptr (PvCheckpoint) checkpoint = NULL;

  if (!prefix)
    return TRUE;
  checkpoint = pv_checkpoint_open (prefix, error);
  if (!checkpoint)
    return blame_variable (study->graph->nodes[g_array_index (nodes, guint, 0)], error);

  for (guint i = 0; i < nodes->len; i++)
    {
      gpointer node = GUINT_TO_POINTER (g_array_index (nodes, guint, i));
      const PvNode *variable = study->graph->nodes[GPOINTER_TO_UINT (node)];
      PvTensor *tensor = read_weight (checkpoint, g_hash_table_lookup (keys, node), variable, error);

      if (!tensor)
        return blame_variable (variable, error);
      g_hash_table_insert (weights, node, tensor);
    }
  return TRUE;
}

GHashTable *
pv_study_read_weights (const PvStudy *study, GError **error)
{
  g_autoptr (GHashTable) weights = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_tensor_unref);
  g_autoptr (GHashTable) keys = pv_find_checkpoint_keys (study->typing);
  g_autoptr (GArray) nodes = list_restored (study, keys);

  if (nodes->len == 0)
    return g_steal_pointer (&weights);
  if (!pv_source_check_model (study->document->source, error))
    return NULL;
  if (!read_weights (study, nodes, keys, weights, error))
    return NULL;
  return g_steal_pointer (&weights);
}

char *
pv_study_dup_weights_caution (const PvStudy *study)
{
  const PvSource *source = study->document->source;
  g_autofree char *prefix = pv_source_dup_checkpoint (source);
  g_autoptr (GHashTable) keys = NULL;
  g_autoptr (GArray) nodes = NULL;

  if (prefix || (source && source->loss))
    return NULL;
  keys = pv_find_checkpoint_keys (study->typing);
  nodes = list_restored (study, keys);
  if (nodes->len == 0)
    return NULL;
  return g_strdup_printf (
      _ ("The graph restores '%s' from a checkpoint, but the file that it was read from leads to none. So its variables have only what their initialisers give them, and not the trained weights. For those, open the SavedModel's folder, or the .meta file itself, which lies beside the checkpoint."),
      study->graph->nodes[g_array_index (nodes, guint, 0)]->name);
}

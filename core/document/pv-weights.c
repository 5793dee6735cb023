#include "core/document/pv-weights.h"

#include "core/formats/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-saved-variables.h"

static PvTensor *
read_weight (const PvCheckpoint *checkpoint, const char *key, const PvNode *variable, GError **error)
{
  g_autoptr (PvTensor) tensor = pv_checkpoint_read (checkpoint, key, error);
  PvShape declared = pv_value_get_shape (pv_node_get_attr (variable, "shape"), 0);

  if (!tensor
      || (tensor->dtype == pv_node_get_type (variable, "dtype")
          && pv_shape_merge (&declared, &tensor->shape)))
    return g_steal_pointer (&tensor);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE,
               _ ("the checkpoint has %s %s for it, so it belongs to another model"),
               pv_dtype_get_name (tensor->dtype), PV_SHAPE_TEXT (&tensor->shape));
  return NULL;
}

GHashTable *
pv_study_read_weights (const PvStudy *study, GError **error)
{
  g_autoptr (GHashTable) weights = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_tensor_unref);
  g_autoptr (GHashTable) keys = pv_find_checkpoint_keys (study->typing);
  g_autofree char *prefix =
      g_hash_table_size (keys) > 0 ? pv_source_dup_checkpoint (study->document->source) : NULL;
  g_autoptr (PvCheckpoint) checkpoint = NULL;

  for (guint node = 0; prefix && node < study->graph->n_nodes; node++)
    {
      const PvNode *variable = study->graph->nodes[node];
      const char *key = study->step->runs[node] ? g_hash_table_lookup (keys, GUINT_TO_POINTER (node)) : NULL;
      PvTensor *tensor;

      if (!key || !g_str_equal (variable->op, "VarHandleOp"))
        continue;
      checkpoint = checkpoint ? checkpoint : pv_checkpoint_open (prefix, error);
      tensor = checkpoint ? read_weight (checkpoint, key, variable, error) : NULL;
      if (!tensor)
        {
          g_prefix_error (error, _ ("The variable '%s' cannot be restored: "), variable->name);
          return NULL;
        }
      g_hash_table_insert (weights, GUINT_TO_POINTER (node), tensor);
    }
  return g_steal_pointer (&weights);
}

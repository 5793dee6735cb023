/* What a study says of itself and its nodes, in words. */
#include <string.h>

#include "core/study/pv-study.h"

#define MAX_SHORT_NAME_LENGTH 32

/* NULL unless a cost placer has chosen the node's device. */
static char *
dup_alternatives (const PvStudy *self, guint node)
{
  return self->prediction ? pv_prediction_dup_alternatives (self->prediction, node) : NULL;
}

char *
pv_study_dup_reason (const PvStudy *self, guint node)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&((PvStudy *) self)->lock);
  g_autofree char *reason = NULL;
  g_autofree char *fate = NULL;

  g_return_val_if_fail (node < self->graph->n_nodes, NULL);

  reason = dup_alternatives (self, node);
  if (!reason)
    reason = self->placement->explainer->dup_reason (self->placement, node);
  fate = pv_optimised_describe_fate (self->optimised, node);
  return g_strjoin (" ", reason, fate, NULL);
}

/* What follows the scope of @layer in @name, or else the last part of @name. */
static const char *
find_rest (const char *name, const PvLayer *layer)
{
  const char *slash = strrchr (name, '/');
  const char *scope = layer ? g_strrstr (name, layer->scope) : NULL;

  if (scope && scope[strlen (layer->scope)] == '/')
    return scope + strlen (layer->scope) + 1;
  return slash && slash[1] ? slash + 1 : name;
}

/* @name is that of @node, or of one of its outputs. */
static char *
dup_short_name (const PvStudy *self, guint node, const char *name)
{
  const PvLayerMap *layers;
  const PvLayer *layer;

  if (strlen (name) <= MAX_SHORT_NAME_LENGTH)
    return g_strdup (name);

  layers = pv_study_get_layers (self);
  if (pv_layer_map_get_link_of (layers, node) == PV_NONE)
    return g_strconcat (strchr (name, '/') ? "…/" : "", find_rest (name, NULL), NULL);

  layer = pv_layer_map_get_link (layers, pv_layer_map_get_link_of (layers, node));
  if (g_str_has_suffix (name, layer->scope))
    return g_strdup (layer->title);
  if (layers->parts[node] == PV_LAYER_PART_GRADIENTS)
    return g_strjoin ("/", layer->title, _ ("gradients"), find_rest (name, NULL), NULL);
  if (layers->parts[node] == PV_LAYER_PART_OPTIMISER)
    return g_strjoin ("/", layer->title, _ ("optimiser"), find_rest (name, NULL), NULL);
  return g_strjoin ("/", layer->title, find_rest (name, layer), NULL);
}

char *
pv_study_dup_short_name (const PvStudy *self, guint node)
{
  g_return_val_if_fail (node < self->graph->n_nodes, NULL);

  node = pv_graph_get_shown_node (self->graph, node);
  return dup_short_name (self, node, self->graph->nodes[node]->name);
}

char *
pv_study_dup_short_tensor_name (const PvStudy *self, PvEndpoint tensor)
{
  PvEndpoint shown = pv_graph_get_shown_tensor (self->graph, tensor);
  const char *own_name = pv_node_get_output_name (self->graph->nodes[shown.node], shown.port);
  g_autofree char *name = NULL;

  if (own_name)
    return dup_short_name (self, shown.node, own_name);

  name = pv_study_dup_short_name (self, shown.node);
  if (self->typing->node_types[shown.node].n_outputs <= 1)
    return g_steal_pointer (&name);
  return g_strdup_printf ("%s:%d", name, shown.port);
}

static char *
describe_nodes (guint n_shown, guint n_hidden)
{
  if (n_hidden == 0)
    return g_strdup_printf (ngettext ("%u node", "%u nodes", n_shown), n_shown);
  return g_strdup_printf (ngettext ("%u node, %u more hidden", "%u nodes, %u more hidden", n_shown), n_shown,
                          n_hidden);
}

char *
pv_study_dup_summary (const PvStudy *self, guint n_hidden)
{
  guint n_errors = self->placement->errors->len;
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (parts, describe_nodes (pv_typing_count_listed (self->typing) - n_hidden, n_hidden));
  g_ptr_array_add (parts, pv_copy_total_dup_per_run (&self->copies->in_step));
  if (n_errors > 0)
    g_ptr_array_add (
        parts, g_strdup_printf (ngettext ("%u placement error", "%u placement errors", n_errors), n_errors));

  g_ptr_array_add (parts, NULL);
  return g_strjoinv ("  ·  ", (GStrv) parts->pdata);
}

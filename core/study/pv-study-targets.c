/* Changes to the targets of a study's step. */
#include "core/study/pv-study.h"

gboolean
pv_study_is_target (const PvStudy *self, guint node)
{
  for (guint i = 0; i < self->step->targets->len; i++)
    if (g_array_index (self->step->targets, PvEndpoint, i).node == node)
      return TRUE;
  return FALSE;
}

static char *
dup_target_name (const PvStudy *self, guint node)
{
  gboolean has_output = self->typing->node_types[node].n_outputs > 0;
  PvEndpoint target = { .node = node, .port = has_output ? 0 : PV_CONTROL };

  return pv_graph_dup_tensor_name (self->graph, target);
}

PvDocument *
pv_study_set_target (const PvStudy *self, guint node, gboolean is_target)
{
  PvDocument *document;

  g_return_val_if_fail (node < self->graph->n_nodes, NULL);

  document = pv_document_copy (self->document);
  pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));
  for (guint i = 0; i < self->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (self->step->targets, PvEndpoint, i);

      if (target.node != node)
        g_ptr_array_add (document->targets, pv_graph_dup_tensor_name (self->graph, target));
    }
  if (is_target)
    g_ptr_array_add (document->targets, dup_target_name (self, node));
  return document;
}

PvStudy *
pv_study_with_target (const PvStudy *self, guint node)
{
  g_autoptr (PvDocument) document = NULL;

  g_return_val_if_fail (node < self->graph->n_nodes, NULL);

  document = pv_document_copy (self->document);
  pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (document->targets, dup_target_name (self, node));
  return pv_study_update (self, document);
}

/* What a study says of itself and its nodes, in words. */
#include "core/study/pv-study.h"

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

char *
pv_study_dup_summary (const PvStudy *self)
{
  guint n_nodes = pv_graph_count_shown_nodes (self->graph);
  g_autofree char *in_step = pv_copy_total_to_string (&self->copies->in_step);
  guint n_errors = self->placement->errors->len;
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (parts, g_strdup_printf (ngettext ("%u node", "%u nodes", n_nodes), n_nodes));

  /* Translators: %s is a total such as "3 copies, 602 kB". */
  g_ptr_array_add (parts, g_strdup_printf (_ ("in the step: %s"), in_step));
  if (self->copies->outside.count > 0)
    /* Translators: a number of copies. "It" is the step. */
    g_ptr_array_add (parts, g_strdup_printf (_ ("%u outside it"), self->copies->outside.count));
  if (n_errors > 0)
    g_ptr_array_add (
        parts, g_strdup_printf (ngettext ("%u placement error", "%u placement errors", n_errors), n_errors));

  g_ptr_array_add (parts, NULL);
  return g_strjoinv ("  ·  ", (GStrv) parts->pdata);
}

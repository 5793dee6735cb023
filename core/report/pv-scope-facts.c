#include "core/report/pv-scope-facts.h"

static gboolean
is_variable (const PvStudy *study, guint node)
{
  return pv_typing_has_role (study->typing, node, PV_ROLE_VARIABLE)
         || pv_shapes_is_captured_variable (study->shapes, node);
}

gint64
pv_study_get_node_bytes (const PvStudy *study, guint node)
{
  gint64 bytes = 0;

  g_return_val_if_fail (node < study->graph->n_nodes, PV_UNKNOWN);

  if (is_variable (study, node))
    return pv_shapes_get_variable_bytes (study->shapes, node);
  for (guint port = 0; port < study->typing->node_types[node].n_outputs; port++)
    bytes = pv_dim_add (
        bytes, pv_shapes_get_bytes (study->shapes, (PvEndpoint){ .node = node, .port = (int) port }));
  return bytes;
}

static void
count_node (PvScopeFacts *self, const PvStudy *study, const PvPrediction *prediction, guint node)
{
  self->n_nodes++;
  self->time += pv_prediction_get_node_time (prediction, node);
  if (pv_typing_is_listed (study->typing, node))
    self->n_on_device[MIN (study->placement->devices[node], study->machine->n_devices)]++;
  if (is_variable (study, node))
    pv_copy_total_add (&self->variables, &(PvCopy){ .bytes = pv_study_get_node_bytes (study, node) });
}

static const PvCopy *
get_copy (const PvStudy *study, const PvCrossing *crossing)
{
  return crossing->copy == PV_NONE ? NULL : pv_copies_get (study->copies->between, crossing->copy);
}

static int
compare_crossings (gconstpointer a, gconstpointer b, gpointer data)
{
  const PvStudy *study = data;

  return PV_COMPARE (pv_shapes_get_bytes (study->shapes, ((const PvCrossing *) b)->tensor),
                     pv_shapes_get_bytes (study->shapes, ((const PvCrossing *) a)->tensor));
}

static void
count_copy (PvScopeFacts *self, const PvCopy *copy, gboolean crosses)
{
  if (!copy->in_step)
    return;
  pv_copy_total_add (crosses ? &self->copies_across : &self->copies_inside, copy);
  g_ptr_array_add (self->copies, (gpointer) copy);
}

/* A tensor counts once for each of its copies, or once if it crosses without one. */
static void
count_edge (PvScopeFacts *self, const PvStudy *study, guint shown, const guint8 *is_covered, GHashTable *seen)
{
  const PvEdge *edge = pv_graph_get_shown_edge (study->graph, shown);
  PvCrossing crossing = { .tensor = pv_edge_get_source (edge),
                          .is_incoming = !is_covered[edge->from],
                          .copy = PV_NONE };
  gboolean crosses = is_covered[edge->from] != is_covered[edge->to];

  if (pv_edge_is_control (edge) || (!is_covered[edge->from] && !is_covered[edge->to]))
    return;

  /* Copies are numbered after the tensors. */
  PV_FOR_EACH_COPY_ON (copy, study, shown)
    {
      crossing.copy = copy;
      if (!g_hash_table_add (seen, GSIZE_TO_POINTER ((gsize) study->typing->n_tensors + copy)))
        continue;
      count_copy (self, get_copy (study, &crossing), crosses);
      if (crosses)
        g_array_append_val (self->crossings, crossing);
    }
  if (crosses && crossing.copy == PV_NONE
      && g_hash_table_add (seen, GSIZE_TO_POINTER (pv_typing_get_tensor_id (study->typing, crossing.tensor))))
    g_array_append_val (self->crossings, crossing);
}

static int
compare_copies (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvCopy *const *) b)->bytes, (*(const PvCopy *const *) a)->bytes);
}

PvScopeFacts *
pv_scope_facts_new (const PvStudy *study, const PvPrediction *prediction, const guint8 *is_covered,
                    gboolean step_only)
{

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  PvScopeFacts *self = g_new0 (PvScopeFacts, 1);

  self->n_on_device = g_new0 (guint, study->machine->n_devices + 1);
  self->crossings = g_array_new (FALSE, FALSE, sizeof (PvCrossing));
  self->copies = g_ptr_array_new ();
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (is_covered[node] && !pv_graph_is_helper (study->graph, node))
      count_node (self, study, prediction, node);
  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    if (!step_only || study->step->runs[pv_graph_get_shown_edge (study->graph, i)->to])
      count_edge (self, study, i, is_covered, seen);
  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);

      /* No shown edge leads to where the runtime wants it. */
      if (is_covered[pv_graph_get_shown_node (study->graph, copy->tensor.node)] && copy->is_loose)
        count_copy (self, copy, FALSE);
    }

  g_array_sort_with_data (self->crossings, compare_crossings, (gpointer) study);
  g_ptr_array_sort (self->copies, compare_copies);
  return self;
}

void
pv_scope_facts_free (PvScopeFacts *self)
{
  g_array_unref (self->crossings);
  g_ptr_array_unref (self->copies);
  g_free (self->n_on_device);
  g_free (self);
}

#include "core/report/pv-scope-facts.h"

/* Crossings are sorted by the bytes that the step copies. These come after even a copy of unknown size. */
#define WEIGHT_OUTSIDE_STEP (PV_UNKNOWN - 1)
#define WEIGHT_WITHOUT_COPY (PV_UNKNOWN - 2)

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
count_node (PvScopeFacts *self, const PvStudy *study, guint node)
{
  self->n_nodes++;
  self->n_on_device[MIN (study->placement->devices[node], study->machine->n_devices)]++;
  if (is_variable (study, node))
    pv_copy_total_add (&self->variables, &(PvCopy){ .bytes = pv_study_get_node_bytes (study, node) });
}

static const PvCopy *
get_copy (const PvStudy *study, const PvCrossing *crossing)
{
  return crossing->copy == PV_NONE ? NULL : pv_copies_get (study->copies->between, crossing->copy);
}

static gint64
weigh (const PvStudy *study, const PvCrossing *crossing)
{
  const PvCopy *copy = get_copy (study, crossing);

  if (!copy)
    return WEIGHT_WITHOUT_COPY;
  return copy->in_step ? copy->bytes : WEIGHT_OUTSIDE_STEP;
}

static int
compare_crossings (gconstpointer a, gconstpointer b, gpointer study)
{
  return PV_COMPARE (weigh (study, b), weigh (study, a));
}

/* A tensor counts once for each of its copies, or once if it crosses without one. */
static void
count_edge (PvScopeFacts *self, const PvStudy *study, guint index, const guint8 *is_covered, GHashTable *seen)
{
  const PvEdge *edge = &study->graph->edges[index];
  PvCrossing crossing = {
    .tensor = pv_edge_get_source (edge),
    .is_incoming = !is_covered[edge->from],
    .copy = study->copies->by_edge[index],
  };
  gboolean crosses = is_covered[edge->from] != is_covered[edge->to];
  const PvCopy *copy = get_copy (study, &crossing);
  gsize id;

  if (pv_edge_is_control (edge))
    return;
  if (!is_covered[edge->from] && !is_covered[edge->to])
    return;

  /* Copies are numbered after the tensors, and each has one key for crossing and one for lying inside. */
  if (copy)
    id = (gsize) study->typing->n_tensors + crossing.copy;
  else
    id = pv_typing_get_tensor_id (study->typing, crossing.tensor);
  if (!g_hash_table_add (seen, GSIZE_TO_POINTER (2 * id + (gsize) crosses)))
    return;

  if (crosses)
    g_array_append_val (self->crossings, crossing);
  if (copy && copy->in_step)
    pv_copy_total_add (crosses ? &self->copies_across : &self->copies_inside, copy);
}

PvScopeFacts *
pv_scope_facts_new (const PvStudy *study, const GArray *scopes)
{
  g_autofree guint8 *is_covered = pv_requests_find_covered (study->graph, scopes);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  PvScopeFacts *self = g_new0 (PvScopeFacts, 1);

  self->n_on_device = g_new0 (guint, study->machine->n_devices + 1);
  self->crossings = g_array_new (FALSE, FALSE, sizeof (PvCrossing));
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (is_covered[node] && !pv_graph_is_helper (study->graph, node))
      count_node (self, study, node);
  for (guint i = 0; i < study->graph->n_edges; i++)
    count_edge (self, study, i, is_covered, seen);
  g_array_sort_with_data (self->crossings, compare_crossings, (gpointer) study);
  return self;
}

void
pv_scope_facts_free (PvScopeFacts *self)
{
  g_array_unref (self->crossings);
  g_free (self->n_on_device);
  g_free (self);
}

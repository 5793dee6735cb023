#include "core/report/pv-filter.h"

#include <string.h>

#include "core/graph/pv-reach.h"

#define MAX_NODES_ALL_OPEN 20

#define FIRST_RADIUS 2

static guint8 *
find_covered (const PvGraph *graph, const PvPins *pins)
{
  g_autoptr (GArray) scopes = pv_pins_dup_array (pins);

  return pv_requests_find_covered (graph, scopes);
}

/* What is fed does not run, but the step needs it. */
static void
keep_step (const PvFilter *self, const PvStudy *study, guint8 *is_kept)
{
  memcpy (is_kept, study->step->runs, study->graph->n_nodes);
  for (guint i = 0; i < study->graph->n_edges; i++)
    is_kept[study->graph->edges[i].from] |= study->step->runs[study->graph->edges[i].to];
  for (guint i = 0; i < study->step->targets->len; i++)
    is_kept[g_array_index (study->step->targets, PvEndpoint, i).node] = TRUE;
}

static void
keep_boundaries (const PvFilter *self, const PvStudy *study, guint8 *is_kept)
{
  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);
      guint hop = 0;

      if (pv_study_next_copy_on (study, i, &hop) == PV_NONE)
        continue;
      if (self->step_only && !study->step->runs[edge->to])
        continue;
      is_kept[edge->from] = TRUE;
      is_kept[edge->to] = TRUE;
    }
}

static void
keep_neighbourhood (const PvFilter *self, const PvStudy *study, guint8 *is_kept)
{
  g_autofree guint8 *is_start = find_covered (study->graph, self->isolated);

  pv_graph_reach (study->graph, is_start, PV_UPSTREAM, self->radius, is_kept);
  pv_graph_reach (study->graph, is_start, PV_DOWNSTREAM, self->radius, is_kept);
}

static void
hide_the_rest (const PvFilter *self, const PvStudy *study,
               void (*keep) (const PvFilter *, const PvStudy *, guint8 *), guint8 *is_hidden)
{
  g_autofree guint8 *is_kept = g_new0 (guint8, study->graph->n_nodes + 1);

  keep (self, study, is_kept);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    is_hidden[node] |= !is_kept[node];
}

guint8 *
pv_filter_dup_hidden (const PvFilter *self, const PvStudy *study)
{
  guint8 *is_hidden =
      self->aside ? find_covered (study->graph, self->aside) : g_new0 (guint8, study->graph->n_nodes + 1);

  if (self->step_only)
    hide_the_rest (self, study, keep_step, is_hidden);
  if (self->boundaries_only)
    hide_the_rest (self, study, keep_boundaries, is_hidden);
  if (self->isolated)
    hide_the_rest (self, study, keep_neighbourhood, is_hidden);
  return is_hidden;
}

static void
replace_scopes (PvPins **pins, const GArray *scopes)
{
  pv_pins_unref (*pins);
  *pins = scopes->len > 0 ? pv_pins_new_from_array (scopes) : NULL;
}

void
pv_filter_set_aside (PvFilter *self, const GArray *scopes)
{
  g_autoptr (GArray) all = pv_pins_dup_array (self->aside);

  replace_scopes (&self->aside, g_array_append_vals (all, scopes->data, scopes->len));
}

void
pv_filter_isolate (PvFilter *self, const GArray *scopes)
{
  replace_scopes (&self->isolated, scopes);
  self->radius = FIRST_RADIUS;
}

static gboolean
hides_any (PvFilter filter, const PvStudy *study, const guint *nodes, guint n_nodes)
{
  g_autofree guint8 *is_hidden = pv_filter_dup_hidden (&filter, study);

  for (guint i = 0; i < n_nodes; i++)
    if (is_hidden[nodes[i]])
      return TRUE;
  return FALSE;
}

static void
bring_back (PvFilter *self, const PvGraph *graph, const guint *nodes, guint n_nodes)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) kept = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; i < n_nodes; i++)
    g_hash_table_add (
        wanted, (gpointer) pv_pins_find_for_node (self->aside, pv_node_get_pinned (graph->nodes[nodes[i]])));
  for (guint i = 0; i < pv_pins_get_n_pins (self->aside); i++)
    if (!g_hash_table_contains (wanted, pv_pins_get_pin (self->aside, i)))
      g_array_append_vals (kept, pv_pins_get_pin (self->aside, i), 1);
  replace_scopes (&self->aside, kept);
}

gboolean
pv_filter_let_through (PvFilter *self, const PvStudy *study, const guint *nodes, guint n_nodes)
{
  if (!hides_any (*self, study, nodes, n_nodes))
    return FALSE;

  while (hides_any ((PvFilter){ .aside = self->aside }, study, nodes, n_nodes))
    bring_back (self, study->graph, nodes, n_nodes);
  if (hides_any ((PvFilter){ .isolated = self->isolated, .radius = self->radius }, study, nodes, n_nodes))
    g_clear_pointer (&self->isolated, pv_pins_unref);
  if (hides_any ((PvFilter){ .step_only = TRUE }, study, nodes, n_nodes))
    self->step_only = FALSE;
  if (hides_any (*self, study, nodes, n_nodes))
    self->boundaries_only = FALSE;
  return TRUE;
}

char *
pv_scopes_describe (const PvPins *scopes)
{
  guint n_scopes = pv_pins_get_n_pins (scopes);
  const char *first;

  g_return_val_if_fail (n_scopes > 0, NULL);

  first = pv_pins_get_pin (scopes, 0)->scope;
  if (n_scopes == 1)
    return g_strdup (first);
  return g_strdup_printf (_ ("%s and %u more"), first, n_scopes - 1);
}

gboolean
pv_study_is_of_model (const PvStudy *study)
{
  return pv_graph_count_shown_nodes (study->graph) > PV_MAX_NODES_OF_DRAWING;
}

gboolean
pv_study_is_of_signature (const PvStudy *study)
{
  return study->graph->expansion
         && pv_source_find_signature (study->document->source, study->document->targets);
}

static gboolean
has_scopes (const PvGraph *graph)
{
  for (guint node = 0; node < graph->n_nodes; node++)
    if (strchr (pv_node_get_path (graph->nodes[node]), '/'))
      return TRUE;
  return FALSE;
}

/* With every scope open, all but the smallest graphs are too wide to read. */
static void
close_inner_scopes (PvView *self, const PvGraph *graph)
{
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      const char *name = pv_node_get_path (graph->nodes[node]);
      const char *first_slash = strchr (name + 1, '/');
      const char *second_slash = first_slash ? strchr (first_slash + 1, '/') : NULL;

      if (second_slash)
        g_hash_table_insert (self->is_open, g_strndup (name, (gsize) (second_slash - name)),
                             GINT_TO_POINTER (FALSE));
    }
}

void
pv_view_prepare_first (PvView *self, const PvStudy *study)
{
  if (study->document->was_saved)
    return;

  self->is_folded =
      pv_study_is_of_model (study) && has_scopes (study->graph) && !pv_typing_has_given_costs (study->typing);
  if (pv_study_is_of_signature (study) || (self->is_folded && study->step->targets->len > 0))
    self->filter.step_only = TRUE;
  if (!pv_study_is_of_model (study) && !study->graph->expansion && study->graph->n_nodes > MAX_NODES_ALL_OPEN)
    close_inner_scopes (self, study->graph);
}

/* Every copy leaves a trace: on a connector, on a stub, on the closed group that holds it, or in the legend.
 */
#include "ui/scene/paint/pv-picture.h"

typedef struct
{
  const PvCopy *copy;
  PvTraffic *traffic;
} Tally;

PvTrafficKind
pv_traffic_get_kind (const PvTraffic *self)
{
  if (self->in_step.count > 0)
    return self->n_off_bus == self->in_step.count ? PV_TRAFFIC_OFF_BUS : PV_TRAFFIC_COPY;
  if (self->host.count > 0)
    return PV_TRAFFIC_HOST;
  return self->outside.count > 0 ? PV_TRAFFIC_OUTSIDE : PV_TRAFFIC_NONE;
}

gboolean
pv_traffic_is_of_step (const PvTraffic *self)
{
  return pv_traffic_get_kind (self) > PV_TRAFFIC_OUTSIDE;
}

const PvCopyTotal *
pv_traffic_get_shown (const PvTraffic *self)
{
  if (self->in_step.count > 0)
    return &self->in_step;
  return self->host.count > 0 ? &self->host : &self->outside;
}

static char *
dup_amount (const PvCopyTotal *total)
{
  if (total->n_unknown == 0)
    return pv_copy_total_dup_size (total);
  return total->count == 1 ? g_strdup (_ ("copy")) : g_strdup_printf (_ ("%u copies"), total->count);
}

char *
pv_traffic_dup_label (const PvTraffic *self)
{
  g_autofree char *amount = dup_amount (pv_traffic_get_shown (self));

  if (pv_traffic_get_kind (self) == PV_TRAFFIC_OFF_BUS)
    return g_strdup_printf (_ ("%s, off bus"), amount);
  if (pv_traffic_get_kind (self) == PV_TRAFFIC_HOST)
    return g_strdup_printf (_ ("host %s"), amount);
  return g_steal_pointer (&amount);
}

/* A mark shows its copies of the step between devices before any others. */
static gboolean
outweighs (const PvCopy *copy, const PvCopy *other)
{
  if (copy->in_step != other->in_step)
    return copy->in_step;
  if ((copy->from == copy->to) != (other->from == other->to))
    return copy->from != copy->to;
  return copy->bytes > other->bytes;
}

static void
add_to_traffic (PvTraffic *self, const PvCopy *copy)
{
  if (!self->largest || outweighs (copy, self->largest))
    self->largest = copy;
  if (copy->from == copy->to)
    pv_copy_total_add (&self->host, copy);
  else
    pv_copy_total_add (copy->in_step ? &self->in_step : &self->outside, copy);
  if (copy->in_step && pv_copy_is_free (copy))
    self->n_off_bus++;
}

static void
add_tally (GArray *tallies, const PvCopy *copy, PvTraffic *traffic)
{
  if (copy)
    g_array_append_vals (tallies, &(Tally){ copy, traffic }, 1);
}

/* Nearly every layer has edges to what is folded away, so there only a copy of the step is worth a stub. */
static void
mark_stub (PvPicture *self, PvBoxMarks *marks, gboolean is_output, const PvCopy *copy, GArray *tallies)
{
  if (self->layout->tree->is_folded && !(copy && copy->in_step))
    return;

  self->has_stubs |= !self->layout->tree->is_folded;
  marks->has_stub[is_output] = TRUE;
  add_tally (tallies, copy, &marks->stub[is_output]);
}

/* A copy to or from the shade that was picked is lit too. */
static gboolean
is_edge_lit (const PvPicture *self, const PvEdge *edge, const PvCopy *copy)
{
  if (!self->is_lit)
    return TRUE;
  if (self->copy)
    return copy == self->copy;
  if (self->overlay.has_picked && copy)
    return self->is_lit[edge->from] || self->is_lit[edge->to];
  return self->is_lit[edge->from] && self->is_lit[edge->to];
}

static void
mark_connector (PvPicture *self, guint index, const PvEdge *edge, const PvCopy *copy, GArray *tallies)
{
  const PvConnector *connector = self->layout->connectors->pdata[index];

  self->connectors[index].is_lit |= is_edge_lit (self, edge, copy);
  add_tally (tallies, copy, &self->connectors[index].traffic);
  if (connector->has_stub_at_from)
    mark_stub (self, &self->boxes[connector->from], TRUE, copy, tallies);
  if (connector->has_stub_at_to)
    mark_stub (self, &self->boxes[connector->to], FALSE, copy, tallies);
}

static void
mark_edge (PvPicture *self, guint index, const PvCopy *copy, GArray *tallies)
{
  const PvEdge *edge = pv_graph_get_shown_edge (self->study->graph, index);
  struct PvEdgeConnectors of = self->layout->connectors_of_edge[index];

  gboolean hides_from = pv_tree_hides (self->layout->tree, edge->from);
  gboolean hides_to = pv_tree_hides (self->layout->tree, edge->to);

  if (!hides_from || !hides_to)
    add_tally (tallies, copy, &self->on_show);
  if (of.shown != PV_NONE)
    mark_connector (self, of.shown, edge, copy, tallies);
  if (of.hidden != PV_NONE)
    mark_connector (self, of.hidden, edge, copy, tallies);

  if (hides_from != hides_to && (!pv_edge_is_control (edge) || copy))
    mark_stub (self, pv_picture_get_marks_of_node (self, hides_to ? edge->from : edge->to), hides_to, copy,
               tallies);
  else if (of.shown == PV_NONE && of.hidden == PV_NONE)
    add_tally (tallies, copy, &pv_picture_get_marks_of_node (self, edge->from)->inside);
}

static void
mark_host_copies (PvPicture *self, guint shown, GArray *tallies)
{
  const PvGraph *graph = self->study->graph;
  const PvCopies *copies = self->study->copies;

  for (guint hop = 0; copies->within->len > 0 && hop < pv_graph_count_hops (graph, shown); hop++)
    {
      guint copy = copies->within_by_edge[pv_graph_get_hop (graph, shown, hop)];

      if (copy != PV_NONE && pv_copies_get (copies->within, copy)->in_step)
        mark_edge (self, shown, pv_copies_get (copies->within, copy), tallies);
    }
}

/* No edge leads to where they go, so each hangs on its producer. */
static void
mark_loose_copies (PvPicture *self, const GArray *copies, GArray *tallies)
{
  for (guint i = 0; i < copies->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies, i);
      guint node;

      if (!copy->is_loose)
        continue;
      node = pv_graph_get_shown_node (self->study->graph, copy->tensor.node);
      if (pv_tree_hides (self->layout->tree, node))
        {
          add_tally (tallies, copy, &self->boxes[0].inside);
          continue;
        }
      add_tally (tallies, copy, &self->on_show);
      mark_stub (self, pv_picture_get_marks_of_node (self, node), TRUE, copy, tallies);
    }
}

static int
compare_tallies (gconstpointer a, gconstpointer b)
{
  const Tally *x = a, *y = b;

  return x->copy != y->copy ? PV_COMPARE (x->copy, y->copy) : PV_COMPARE (x->traffic, y->traffic);
}

/* Many edges can share one copy, which each mark counts once. */
static void
count_tallies (GArray *tallies)
{
  if (tallies->len > 1)
    g_array_sort (tallies, compare_tallies);
  for (guint i = 0; i < tallies->len; i++)
    {
      const Tally *tally = &g_array_index (tallies, Tally, i);

      if (i == 0 || compare_tallies (tally - 1, tally) != 0)
        add_to_traffic (tally->traffic, tally->copy);
    }
}

void
pv_picture_mark_edges (PvPicture *self)
{
  g_autoptr (GArray) tallies = g_array_new (FALSE, FALSE, sizeof (Tally));
  const PvGraph *graph = self->study->graph;

  for (guint i = 0; i < pv_graph_count_shown_edges (graph); i++)
    {
      mark_edge (self, i, NULL, tallies);
      PV_FOR_EACH_COPY_ON (copy, self->study, i)
        mark_edge (self, i, pv_copies_get (self->study->copies->between, copy), tallies);
      mark_host_copies (self, i, tallies);
    }
  mark_loose_copies (self, self->study->copies->between, tallies);
  mark_loose_copies (self, self->study->copies->within, tallies);
  count_tallies (tallies);
}

static int
compare_copies (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvCopy *const *) b)->bytes, (*(const PvCopy *const *) a)->bytes);
}

GPtrArray *
pv_picture_list_copies_beside (const PvPicture *self, const PvCopy *copy)
{
  const PvStudy *study = self->study;
  g_autoptr (GArray) consumers = pv_copy_list_consumers (copy, study);
  g_autofree guint8 *is_listed = g_new0 (guint8, study->copies->between->len + 1);
  const PvBox *from = pv_layout_get_box_of_node (self->layout, pv_copy_get_producer (copy, study));
  const PvBox *to = consumers->len > 0
                        ? pv_layout_get_box_of_node (self->layout, g_array_index (consumers, guint, 0))
                        : NULL;
  GPtrArray *others = g_ptr_array_new ();

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);

      if (pv_layout_get_box_of_node (self->layout, edge->from) != from
          || pv_layout_get_box_of_node (self->layout, edge->to) != to)
        continue;
      PV_FOR_EACH_COPY_ON (index, study, i)
        {
          PvCopy *other = pv_copies_get (study->copies->between, index);

          if (other != copy && other->in_step && !is_listed[index])
            g_ptr_array_add (others, other);
          is_listed[index] = TRUE;
        }
    }
  g_ptr_array_sort (others, compare_copies);
  return others;
}

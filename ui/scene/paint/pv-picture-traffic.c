/* Every copy leaves a trace: on a connector, on a stub, on the closed group that holds it, or in the legend.
 */
#include <string.h>

#include "ui/scene/paint/pv-occupancy.h"
#include "ui/scene/paint/pv-picture.h"

#define LABEL_CHARACTER_WIDTH 6.6
#define LABEL_PADDING 14
#define LABEL_LIFT 3
#define NARROW_GAP_COST 0.5 /* less than that of one cell that is taken */

/* Past this many, labels cannot be read anyway, and each takes the middle of its first gap. */
#define MAX_LABELS_KEPT_APART 2000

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
  if (total->n_unknown < total->count)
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

static void
add_to_traffic (PvTraffic *self, const PvCopy *copy)
{
  if (copy->from == copy->to)
    pv_copy_total_add (&self->host, copy);
  else
    pv_copy_total_add (copy->in_step ? &self->in_step : &self->outside, copy);
  if (copy->in_step && copy->stays_on_host)
    self->n_off_bus++;
}

static void
add_tally (GArray *tallies, const PvCopy *copy, PvTraffic *traffic)
{
  if (copy)
    g_array_append_vals (tallies, &(Tally){ copy, traffic }, 1);
}

static void
mark_stub (PvBoxMarks *marks, gboolean is_output, const PvCopy *copy, GArray *tallies)
{
  marks->has_stub[is_output] = TRUE;
  add_tally (tallies, copy, &marks->stub[is_output]);
}

/* A copy to or from the shade that was picked is lit too. */
static gboolean
is_edge_lit (const PvPicture *self, const PvEdge *edge, const PvCopy *copy)
{
  if (!self->is_lit)
    return TRUE;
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
  self->has_stubs |= connector->has_stub_at_from || connector->has_stub_at_to;
  if (connector->has_stub_at_from)
    mark_stub (&self->boxes[connector->from], TRUE, copy, tallies);
  if (connector->has_stub_at_to)
    mark_stub (&self->boxes[connector->to], FALSE, copy, tallies);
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
    mark_stub (pv_picture_get_marks_of_node (self, hides_to ? edge->from : edge->to), hides_to, copy,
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
      mark_stub (pv_picture_get_marks_of_node (self, node), TRUE, copy, tallies);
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

/* Labels go in the gaps between layers, where no box is: the roomiest first, and else the least crowded. */
static PvRect
find_label_place (const PvLayout *layout, const PvConnector *connector, double width, PvOccupancy *taken)
{
  static const double fractions[] = { 0.5, 0.3, 0.7 };
  const PvStretch *stretches = &g_array_index (layout->stretches, PvStretch, connector->route.first);
  double best_cost = G_MAXDOUBLE;
  PvRect best = { 0 };

  for (guint gap = 0; gap + 1 < connector->route.n && best_cost > 0; gap++)
    for (guint i = 0; i < G_N_ELEMENTS (fractions) && best_cost > 0; i++)
      {
        double t = fractions[i];
        double along = t * t * (3 - 2 * t);
        double height = stretches[gap + 1].top - stretches[gap].bottom;
        PvPoint centre = { stretches[gap].x + along * (stretches[gap + 1].x - stretches[gap].x),
                           stretches[gap].bottom + t * height - LABEL_LIFT };
        PvRect rect = pv_rect_around (centre, width, PV_COPY_LABEL_HEIGHT);
        double cost = 0;

        if (taken)
          cost = pv_occupancy_count (taken, rect) + (height < 2 * PV_COPY_LABEL_HEIGHT ? NARROW_GAP_COST : 0);

        if (cost < best_cost)
          {
            best_cost = cost;
            best = rect;
          }
      }
  return best;
}

/* As in x + x, where one copy serves both edges. */
static gboolean
repeats_previous (const PvLayout *layout, guint index)
{
  const PvConnector *connector = layout->connectors->pdata[index];
  const PvConnector *previous = index > 0 ? layout->connectors->pdata[index - 1] : NULL;

  return previous && previous->from == connector->from && previous->to == connector->to
         && previous->is_hidden == connector->is_hidden && connector->tensor.node != PV_NONE
         && pv_endpoint_equal (previous->tensor, connector->tensor);
}

/* Short connectors choose first, having the least choice. Copies outside the step have no label. */
static void
place_labels (PvPicture *self)
{
  g_autoptr (PvOccupancy) taken = pv_occupancy_new ();
  guint n_kept_apart = 0;

  for (int is_short = TRUE; is_short >= FALSE; is_short--)
    for (guint i = 0; i < self->layout->connectors->len; i++)
      {
        const PvConnector *connector = self->layout->connectors->pdata[i];
        PvConnectorMarks *marks = &self->connectors[i];
        g_autofree char *text = NULL;
        gboolean keeps_apart;

        if (!pv_traffic_is_of_step (&marks->traffic) || (connector->route.n == 2) != is_short
            || (repeats_previous (self->layout, i) && pv_traffic_is_of_step (&marks[-1].traffic)))
          continue;
        text = pv_traffic_dup_label (&marks->traffic);
        keeps_apart = !connector->is_hidden && n_kept_apart++ < MAX_LABELS_KEPT_APART;
        marks->label = find_label_place (self->layout, connector,
                                         LABEL_PADDING + LABEL_CHARACTER_WIDTH * (double) strlen (text),
                                         keeps_apart ? taken : NULL);
        if (keeps_apart)
          pv_occupancy_claim (taken, marks->label);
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
  place_labels (self);
}

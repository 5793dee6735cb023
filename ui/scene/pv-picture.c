#include "ui/scene/pv-picture.h"

#include <math.h>
#include <string.h>

#include "ui/scene/pv-theme.h"

#define LABEL_CHARACTER_WIDTH 6.6
#define LABEL_PADDING 14
#define CELL 8

typedef struct
{
  guint copy;
  PvTraffic *traffic;
} Tally;

const PvCopyTotal *
pv_traffic_get_shown (const PvTraffic *self)
{
  return self->in_step.count ? &self->in_step : &self->outside;
}

char *
pv_traffic_dup_label (const PvTraffic *self)
{
  const PvCopyTotal *total = pv_traffic_get_shown (self);

  if (total->n_unknown < total->count)
    return pv_copy_total_dup_size (total);
  return total->count == 1 ? g_strdup (_ ("copy")) : g_strdup_printf (_ ("%u copies"), total->count);
}

static void
add_share (PvBoxMarks *marks, PvShare share)
{
  guint at = 0;

  if (!marks->shares)
    marks->shares = g_array_new (FALSE, FALSE, sizeof (PvShare));
  while (at < marks->shares->len && g_array_index (marks->shares, PvShare, at).device < share.device)
    at++;

  if (at < marks->shares->len && g_array_index (marks->shares, PvShare, at).device == share.device)
    g_array_index (marks->shares, PvShare, at).n_nodes += share.n_nodes;
  else
    g_array_insert_val (marks->shares, at, share);
}

/* The box of the node if it is a closed group's, else that of the group around it. */
static PvBoxMarks *
get_group_marks (const PvPicture *self, guint node)
{
  const PvTree *tree = self->layout->tree;
  guint item = pv_layout_get_box_of (self->layout, tree->item_of_node[node])->item;

  while (tree->items[item].kind != PV_ITEM_GROUP)
    item = tree->items[item].parent;
  return &self->boxes[self->layout->box_of_item[item]];
}

static PvBoxMarks *
get_marks (const PvPicture *self, guint node)
{
  return &self->boxes[self->layout->box_of_item[self->layout->tree->item_of_node[node]]];
}

static void
mark_nodes (PvPicture *self)
{
  const PvPlacement *placement = self->study->placement;
  const GArray *problems = self->study->shapes->problems;

  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    {
      add_share (get_group_marks (self, node), (PvShare){ placement->devices[node], 1 });
      if (placement->requests[node][0] && get_marks (self, node) != get_group_marks (self, node))
        get_marks (self, node)->request =
            pv_placement_is_overridden (placement, node) ? PV_REQUEST_OVERRIDDEN : PV_REQUEST_MET;
    }
  for (guint i = 0; i < problems->len; i++)
    get_marks (self, pv_problems_get (problems, i)->node)->has_problem = TRUE;
  for (guint i = 0; i < self->study->step->targets->len; i++)
    get_marks (self, g_array_index (self->study->step->targets, PvEndpoint, i).node)->is_target = TRUE;
}

/* Some of a group's nodes often have to be elsewhere. Its pin is overridden only if they all are. */
static PvRequestState
judge_pin (const PvPicture *self, const PvPin *pin, const GArray *shares)
{
  PvDeviceName request;

  if (pin->spec[0] == '\0')
    return PV_REQUEST_NONE;

  pv_device_name_parse (pin->spec, &request);
  for (guint i = 0; i < shares->len; i++)
    {
      guint device = g_array_index (shares, PvShare, i).device;

      if (device == PV_NONE
          || !pv_device_name_clashes (&self->study->machine->devices[device].name, &request))
        return PV_REQUEST_MET;
    }
  return PV_REQUEST_OVERRIDDEN;
}

static void
mark_groups (PvPicture *self)
{
  const PvTree *tree = self->layout->tree;
  const PvPins *pins = self->study->document->pins;

  for (guint i = self->layout->boxes->len - 1; i > 0; i--)
    {
      PvBoxMarks *outer =
          &self->boxes[self->layout
                           ->box_of_item[tree->items[pv_layout_get_box (self->layout, i)->item].parent]];

      for (guint k = 0; self->boxes[i].shares && k < self->boxes[i].shares->len; k++)
        add_share (outer, g_array_index (self->boxes[i].shares, PvShare, k));
    }
  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    {
      const PvPin *pin = pv_pins_get_pin (pins, i);
      guint item = GPOINTER_TO_UINT (g_hash_table_lookup (tree->groups, pin->scope));

      if (item != PV_ROOT && !pin->node_only && pv_layout_get_box_of (self->layout, item)->item == item)
        self->boxes[self->layout->box_of_item[item]].request =
            judge_pin (self, pin, self->boxes[self->layout->box_of_item[item]].shares);
    }
}

static void
add_tally (GArray *tallies, guint copy, PvTraffic *traffic)
{
  g_array_append_vals (tallies, &(Tally){ copy, traffic }, 1);
}

static int
compare_tallies (gconstpointer a, gconstpointer b)
{
  const Tally *x = a, *y = b;

  return x->copy != y->copy ? (x->copy > y->copy) - (x->copy < y->copy)
                            : (x->traffic > y->traffic) - (x->traffic < y->traffic);
}

static void
mark_stubs (PvPicture *self, const PvConnector *hidden, guint copy, GArray *tallies)
{
  for (int at_from = FALSE; at_from <= TRUE; at_from++)
    if (at_from ? hidden->has_stub_at_from : hidden->has_stub_at_to)
      {
        PvBoxMarks *marks = &self->boxes[at_from ? hidden->from : hidden->to];

        marks->has_stub[at_from] = TRUE;
        if (copy != PV_NONE)
          add_tally (tallies, copy, &marks->stub[at_from]);
      }
}

/* Many edges can share one copy, which each mark counts once. */
static void
mark_copies (PvPicture *self)
{
  g_autoptr (GArray) tallies = g_array_new (FALSE, FALSE, sizeof (Tally));
  const PvGraph *graph = self->study->graph;

  for (guint i = 0; i < graph->n_edges; i++)
    {
      struct PvEdgeConnectors of = self->layout->connectors_of_edge[i];
      guint copy = self->study->copies->by_edge[i];

      if (of.hidden != PV_NONE)
        mark_stubs (self, self->layout->connectors->pdata[of.hidden], copy, tallies);
      if (copy == PV_NONE)
        continue;
      if (of.shown != PV_NONE)
        add_tally (tallies, copy, &self->connectors[of.shown].traffic);
      if (of.hidden != PV_NONE)
        add_tally (tallies, copy, &self->connectors[of.hidden].traffic);
      if (of.shown == PV_NONE && of.hidden == PV_NONE)
        add_tally (tallies, copy, &get_marks (self, graph->edges[i].from)->inside);
    }

  g_array_sort (tallies, compare_tallies);
  for (guint i = 0; i < tallies->len; i++)
    {
      const Tally *tally = &g_array_index (tallies, Tally, i);
      const PvCopy *copy = pv_copies_get (self->study->copies->between, tally->copy);

      if (i == 0 || compare_tallies (tally - 1, tally) != 0)
        pv_copy_total_add (copy->in_step ? &tally->traffic->in_step : &tally->traffic->outside, copy);
    }
}

/* Counts the cells under @rect that other labels have taken, and if @claim takes them all. */
static guint
visit_cells (GHashTable *taken, PvRect rect, gboolean claim)
{
  guint n_taken = 0;

  for (gint64 row = llround (rect.y / CELL); row <= llround ((rect.y + rect.height) / CELL); row++)
    for (gint64 column = llround (rect.x / CELL); column <= llround ((rect.x + rect.width) / CELL); column++)
      {
        gpointer cell = GSIZE_TO_POINTER ((gsize) (row * 1000003 + column));

        n_taken += claim ? !g_hash_table_add (taken, cell) : (guint) g_hash_table_contains (taken, cell);
      }
  return n_taken;
}

/* Labels go in the gaps between layers, where no box is: the roomiest first, and else the least crowded. */
static PvRect
find_label_place (const PvLayout *layout, const PvConnector *connector, double width, GHashTable *taken)
{
  static const double fractions[] = { 0.5, 0.3, 0.7 };
  const PvStretch *stretches = &g_array_index (layout->stretches, PvStretch, connector->route.first);
  double best_cost = G_MAXDOUBLE;
  PvRect best = { 0 };

  for (guint gap = 0; gap + 1 < connector->route.n && best_cost > 0; gap++)
    for (guint i = 0; i < G_N_ELEMENTS (fractions) && best_cost > 0; i++)
      {
        double t = fractions[i], along = t * t * (3 - 2 * t),
               height = stretches[gap + 1].top - stretches[gap].bottom;
        PvPoint centre = { stretches[gap].x + along * (stretches[gap + 1].x - stretches[gap].x),
                           stretches[gap].bottom + t * height - 3 };
        PvRect rect = pv_rect_around (centre, width, PV_COPY_LABEL_HEIGHT);
        double cost = visit_cells (taken, rect, FALSE) + (height < 2 * PV_COPY_LABEL_HEIGHT ? 0.5 : 0);

        if (cost < best_cost)
          {
            best_cost = cost;
            best = rect;
          }
      }
  return best;
}

/* Short connectors choose first, having the least choice. Copies outside the step have no label. */
static void
place_labels (PvPicture *self)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  for (int is_short = TRUE; is_short >= FALSE; is_short--)
    for (guint i = 0; i < self->layout->connectors->len; i++)
      {
        const PvConnector *connector = self->layout->connectors->pdata[i];
        PvConnectorMarks *marks = &self->connectors[i];
        g_autofree char *text = NULL;

        if (marks->traffic.in_step.count == 0 || (connector->route.n == 2) != is_short)
          continue;
        text = pv_traffic_dup_label (&marks->traffic);
        marks->label = find_label_place (
            self->layout, connector, LABEL_PADDING + LABEL_CHARACTER_WIDTH * (double) strlen (text), taken);
        visit_cells (taken, marks->label, !connector->is_hidden);
      }
}

PvPicture *
pv_picture_new (PvLayout *layout, PvStudy *study)
{
  PvPicture *self = g_atomic_rc_box_new0 (PvPicture);

  self->layout = pv_layout_ref (layout);
  self->study = pv_study_ref (study);
  self->boxes = g_new0 (PvBoxMarks, layout->boxes->len);
  self->connectors = g_new0 (PvConnectorMarks, layout->connectors->len + 1);
  self->colours = pv_palette_assign (study->machine);
  mark_nodes (self);
  mark_groups (self);
  mark_copies (self);
  place_labels (self);
  return self;
}

PvPicture *
pv_picture_ref (PvPicture *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvPicture *self = data;

  for (guint i = 0; i < self->layout->boxes->len; i++)
    g_clear_pointer (&self->boxes[i].shares, g_array_unref);
  g_free (self->colours);
  g_free (self->connectors);
  g_free (self->boxes);
  pv_study_unref (self->study);
  pv_layout_unref (self->layout);
}

void
pv_picture_unref (PvPicture *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

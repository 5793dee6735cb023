#include "ui/scene/paint/pv-picture.h"

static void
add_share (PvBoxMarks *marks, PvShare share)
{
  guint at = 0;

  if (!marks->shares)
    marks->shares = g_array_new (FALSE, FALSE, sizeof (PvShare));
  while (at < marks->shares->len && g_array_index (marks->shares, PvShare, at).shade < share.shade)
    at++;

  if (at < marks->shares->len && g_array_index (marks->shares, PvShare, at).shade == share.shade)
    {
      g_array_index (marks->shares, PvShare, at).n_nodes += share.n_nodes;
      g_array_index (marks->shares, PvShare, at).n_listed += share.n_listed;
      g_array_index (marks->shares, PvShare, at).time += share.time;
    }
  else
    g_array_insert_val (marks->shares, at, share);
}

/* At small sizes every op takes about as long, so the one that applies a matrix of weights goes first. */
static gboolean
has_more_telling_op (const PvPicture *self, const PvBoxMarks *marks, const PvBoxMarks *other)
{
  if (other->main_op == PV_NONE || marks->applies_matrix != other->applies_matrix)
    return other->main_op == PV_NONE || marks->applies_matrix;
  return pv_prediction_get_node_time (self->times, marks->main_op)
         > pv_prediction_get_node_time (self->times, other->main_op);
}

static void
absorb_ops (const PvPicture *self, PvBoxMarks *group, const PvBoxMarks *inner)
{
  group->time += inner->time;
  if (inner->main_op == PV_NONE)
    return;
  if (has_more_telling_op (self, inner, group))
    {
      group->main_op = inner->main_op;
      group->applies_matrix = inner->applies_matrix;
    }
  if (inner->last_op != PV_NONE && (group->last_op == PV_NONE || inner->last_op > group->last_op))
    group->last_op = inner->last_op;
}

/* @inner is a node, a chip or a group in @group. */
static void
absorb (const PvPicture *self, PvBoxMarks *group, const PvBoxMarks *inner)
{
  if (!group->shares)
    {
      group->device = inner->device;
      group->shade = PV_SEVERAL;
      group->amount = PV_UNKNOWN;
      group->main_op = PV_NONE;
      group->last_op = PV_NONE;
    }
  else if (group->device != inner->device)
    group->device = MAX (PV_SEVERAL, MAX (group->device, inner->device));

  if (inner->amount != PV_UNKNOWN)
    group->amount = MAX (group->amount, 0) + MIN (inner->amount, G_MAXINT64 - MAX (group->amount, 0));
  group->n_moved += inner->n_moved;
  group->n_overridden += inner->n_overridden;
  group->is_lit |= inner->is_lit;
  absorb_ops (self, group, inner);

  if (!inner->shares)
    add_share (
        group,
        (PvShare){ .shade = inner->shade, .n_nodes = 1, .n_listed = inner->is_listed, .time = inner->time });
  for (guint i = 0; inner->shares && i < inner->shares->len; i++)
    add_share (group, g_array_index (inner->shares, PvShare, i));
}

static PvBoxMarks *
get_enclosing_group (const PvPicture *self, guint item)
{
  const PvTree *tree = self->layout->tree;

  return &self->boxes[self->layout->box_of_item[tree->items[pv_tree_get_host (tree, item)].parent]];
}

/* Neighbours mostly ask for the same and get the same, and parsing a request is dear. */
static gboolean
is_overridden (const PvPlacement *placement, guint node, gboolean was_previous)
{
  if (node > 0 && placement->requests[node] == placement->requests[node - 1]
      && placement->devices[node] == placement->devices[node - 1])
    return was_previous;
  return placement->requests[node][0] && pv_placement_is_overridden (placement, node);
}

static guint8 *
dup_moved_flags (const PvPicture *self)
{
  guint8 *has_moved = g_new0 (guint8, self->study->graph->n_nodes + 1);

  for (guint i = 0; self->overlay.difference && i < self->overlay.difference->moved->len; i++)
    has_moved[g_array_index (self->overlay.difference->moved, guint, i)] = TRUE;
  return has_moved;
}

/* A weight may be cast or reshaped on its way, which takes no time. */
static gboolean
is_weight (const PvPicture *self, const PvLayerMap *layers, guint node)
{
  while (layers->parts[node] != PV_LAYER_PART_WEIGHTS)
    {
      const PvEdge *first = pv_graph_get_input (self->study->graph, node, 0);

      if (!first || first->from >= node || pv_prediction_get_node_time (self->times, node) > 0)
        return FALSE;
      node = first->from;
    }
  return TRUE;
}

static gboolean
applies_matrix (const PvPicture *self, const PvLayerMap *layers, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->study->graph, node);

  for (guint i = 0; i < in.n; i++)
    {
      PvEndpoint input = { .node = in.items[i]->from, .port = in.items[i]->output };

      if (!pv_edge_is_control (in.items[i]) && pv_shapes_get (self->study->shapes, input)->shape.rank >= 2
          && is_weight (self, layers, input.node))
        return TRUE;
    }
  return FALSE;
}

/* A shape, a counter, a condition or the list of a loop is not what a layer hands on. */
static gboolean
only_keeps_books (const PvStudy *study, guint node)
{
  const PvTensorInfo *output;

  if (study->typing->node_types[node].n_outputs == 0)
    return FALSE;
  output = pv_shapes_get (study->shapes, (PvEndpoint){ .node = node, .port = 0 });
  return output->dtype == PV_DTYPE_BOOL || output->dtype == PV_DTYPE_VARIANT
         || output->dtype == PV_DTYPE_INT32 || (output->dtype == PV_DTYPE_INT64 && output->values);
}

static void
mark_nodes (PvPicture *self)
{
  const PvPlacement *placement = self->study->placement;
  const PvLayerMap *layers = self->layout->tree->is_folded ? pv_study_get_layers (self->study) : NULL;
  g_autofree guint8 *has_moved = dup_moved_flags (self);
  gboolean overridden = FALSE;

  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    {
      guint item = self->layout->tree->item_of_node[node];
      PvBoxMarks marks = { .amount = self->shading.amounts ? self->shading.amounts[node] : PV_UNKNOWN,
                           .shade = self->shading.shades[node],
                           .device = placement->devices[node],
                           .time = pv_prediction_get_node_time (self->times, node),
                           .main_op = PV_NONE,
                           .n_moved = has_moved[node],
                           .fate = pv_optimised_get_fate (self->study->optimised, node),
                           .is_listed = pv_typing_is_listed (self->study->typing, node) != FALSE,
                           .is_lit = !self->is_lit || self->is_lit[node] };

      overridden = is_overridden (placement, node, overridden);
      if (item == PV_ROOT)
        continue;
      if (marks.time > 0 && (!layers || pv_is_forward_op (layers, node)))
        marks.main_op = node;
      marks.applies_matrix = layers && marks.main_op != PV_NONE && applies_matrix (self, layers, node);
      marks.last_op = only_keeps_books (self->study, node) ? PV_NONE : marks.main_op;
      marks.n_overridden = overridden != FALSE;
      if (placement->requests[node][0])
        marks.request = overridden ? PV_REQUEST_OVERRIDDEN : PV_REQUEST_MET;
      if (pv_layout_get_box_of (self->layout, item)->item == item)
        *pv_picture_get_marks_of_node (self, node) = marks;
      absorb (self, get_enclosing_group (self, item), &marks);
    }
}

/* A node that is folded away lights the box that stands for it. */
static void
mark_silent_chips (PvPicture *self)
{
  const PvTree *tree = self->layout->tree;

  for (guint item = PV_ROOT + 1; self->is_lit && item < tree->n_items; item++)
    if (tree->items[item].is_silent && self->is_lit[tree->items[item].node])
      self->boxes[self->layout->box_of_item[item]].is_lit = TRUE;
}

static void
count_hidden (PvPicture *self)
{
  const PvGraph *graph = self->study->graph;

  self->n_hidden = pv_typing_count_listed (self->study->typing) - self->layout->tree->items[PV_ROOT].n_listed;
  for (guint node = 0; self->n_hidden > 0 && node < graph->n_nodes; node++)
    if (self->study->step->runs[node] && pv_tree_hides (self->layout->tree, node)
        && !pv_graph_is_helper (graph, node))
      self->hides_step = TRUE;
}

static void
mark_problems (PvPicture *self, const GArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    {
      guint node = pv_graph_get_shown_node (self->study->graph, pv_problems_get (problems, i)->node);

      pv_picture_get_marks_of_node (self, node)->has_problem = TRUE;
    }
}

static void
mark_special_nodes (PvPicture *self)
{
  guint decider = pv_graph_get_shown_node (self->study->graph,
                                           pv_highlight_find_decider (&self->overlay.highlight, self->study));

  mark_problems (self, self->study->shapes->problems);
  mark_problems (self, self->study->hazards);
  for (guint i = 0; i < self->study->step->targets->len; i++)
    pv_picture_get_marks_of_node (self, g_array_index (self->study->step->targets, PvEndpoint, i).node)
        ->is_target = TRUE;
  if (decider != PV_NONE)
    pv_picture_get_marks_of_node (self, decider)->is_decider = TRUE;
}

/* The stand-in has the name of the call, and so of the scope that holds the body. */
static void
mark_compiled_calls (PvPicture *self)
{
  const PvGraph *graph = self->study->graph;
  const PvTree *tree = self->layout->tree;

  for (guint node = 0; graph->expansion && node < graph->n_nodes; node++)
    if (pv_graph_is_compiled_call (graph, node))
      {
        guint group = GPOINTER_TO_UINT (g_hash_table_lookup (tree->groups, graph->nodes[node]->name));
        guint item = group == PV_ROOT ? tree->item_of_node[node] : group;

        if (pv_layout_get_box_of (self->layout, item)->item == item)
          self->boxes[self->layout->box_of_item[item]].is_compiled = TRUE;
      }
}

static void
mark_feeds (PvPicture *self)
{
  const GArray *copies = self->study->copies->feeds;

  for (guint i = 0; pv_study_shows_feed_copies (self->study) && i < copies->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies, i);
      guint node = pv_graph_get_shown_node (self->study->graph, copy->tensor.node);
      PvBoxMarks *marks = pv_picture_get_marks_of_node (self, node);

      if (pv_tree_hides (self->layout->tree, node))
        continue;
      pv_copy_total_add (copy->to_host ? &marks->results : &marks->feeds, copy);
      self->has_feeds = TRUE;
    }
}

static void
mark_groups (PvPicture *self)
{
  for (guint i = self->layout->boxes->len - 1; i > 0; i--)
    if (self->boxes[i].shares)
      {
        absorb (self, get_enclosing_group (self, pv_layout_get_box (self->layout, i)->item), &self->boxes[i]);
        if (self->shading.amounts)
          self->boxes[i].shade = pv_shading_grade (&self->shading, self->boxes[i].amount);
      }
}

/* Some of a group's nodes often have to be elsewhere. Its pin is overridden only if they all are. */
static void
mark_pinned_groups (PvPicture *self)
{
  const PvTree *tree = self->layout->tree;
  const PvPins *pins = self->study->document->pins;

  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    {
      const PvPin *pin = pv_pins_get_pin (pins, i);
      guint item = GPOINTER_TO_UINT (g_hash_table_lookup (tree->groups, pin->scope));
      PvBoxMarks *marks = &self->boxes[self->layout->box_of_item[item]];

      if (item == PV_ROOT || pin->node_only || pv_layout_get_box_of (self->layout, item)->item != item)
        continue;
      if (pin->spec[0] == '\0')
        marks->request = PV_REQUEST_NONE;
      else if (marks->n_overridden == tree->items[item].n_nodes)
        marks->request = PV_REQUEST_OVERRIDDEN;
      else
        marks->request = PV_REQUEST_MET;
    }
}

static guint8 *
dup_ends_of_copy (const PvPicture *self)
{
  g_autoptr (GArray) consumers = pv_copy_list_consumers (self->copy, self->study);
  guint8 *is_end = g_new0 (guint8, self->study->graph->n_nodes + 1);

  is_end[pv_copy_get_producer (self->copy, self->study)] = TRUE;
  for (guint i = 0; i < consumers->len; i++)
    is_end[g_array_index (consumers, guint, i)] = TRUE;
  return is_end;
}

static guint8 *
dup_lit_flags (const PvPicture *self)
{
  guint8 *is_lit = pv_highlight_dup_lit (&self->overlay.highlight, self->study);
  gboolean is_highlighted = is_lit != NULL;

  if (!self->overlay.has_picked)
    return is_lit;

  if (!is_highlighted)
    is_lit = g_new0 (guint8, self->study->graph->n_nodes + 1);
  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    is_lit[node] = (!is_highlighted || is_lit[node]) && self->shading.shades[node] == self->overlay.picked;
  return is_lit;
}

static PvPrediction *
dup_times (const PvStudy *study, const PvOverlay *overlay)
{
  PvPrediction *times =
      overlay->is_unpredicted ? overlay->stand_in : (PvPrediction *) pv_study_get_prediction (study);

  return times ? pv_prediction_ref (times) : NULL;
}

PvPicture *
pv_picture_new (PvLayout *layout, PvStudy *study, const PvOverlay *overlay)
{
  PvPicture *self;

  g_return_val_if_fail (layout->tree->typing->graph->n_nodes == study->graph->n_nodes, NULL);

  self = g_atomic_rc_box_new0 (PvPicture);

  self->layout = pv_layout_ref (layout);
  self->study = pv_study_ref (study);
  self->overlay = overlay ? *overlay : (PvOverlay){ 0 };
  pv_pins_ref (self->overlay.highlight.scopes);
  if (self->overlay.timeline)
    pv_timeline_ref (self->overlay.timeline);
  if (self->overlay.difference)
    pv_difference_ref (self->overlay.difference);

  self->times = dup_times (study, &self->overlay);
  self->overlay.is_unpredicted = FALSE;
  self->overlay.stand_in = NULL;

  pv_shading_init (&self->shading, study, self->overlay.colour_by, self->overlay.timeline);
  self->copy = pv_study_find_copy (study, self->overlay.copy);
  self->is_lit = self->copy ? dup_ends_of_copy (self) : dup_lit_flags (self);
  self->boxes = g_new0 (PvBoxMarks, layout->boxes->len);
  self->connectors = g_new0 (PvConnectorMarks, layout->connectors->len + 1);
  count_hidden (self);
  mark_nodes (self);
  mark_silent_chips (self);
  mark_special_nodes (self);
  mark_compiled_calls (self);
  mark_feeds (self);
  mark_groups (self);
  mark_pinned_groups (self);
  pv_picture_mark_edges (self);
  pv_picture_place_labels (self);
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
  g_array_unref (self->labels);
  g_free (self->connectors);
  g_free (self->boxes);
  g_free (self->is_lit);
  pv_shading_clear (&self->shading);
  g_clear_pointer (&self->overlay.difference, pv_difference_unref);
  g_clear_pointer (&self->overlay.timeline, pv_timeline_unref);
  pv_pins_unref (self->overlay.highlight.scopes);
  g_clear_pointer (&self->times, pv_prediction_unref);
  pv_study_unref (self->study);
  pv_layout_unref (self->layout);
}

void
pv_picture_unref (PvPicture *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

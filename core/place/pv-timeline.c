#include "core/place/pv-timeline.h"

#include "core/base/pv-text.h"

#define MAX_PARTNERS_NAMED 3

static void
free_lane (gpointer data)
{
  PvLane *lane = data;

  g_array_unref (lane->spans);
  g_free (lane);
}

PvTimeline *
pv_timeline_new (PvPlacement *placement, PvStep *step)
{
  PvTimeline *self = g_atomic_rc_box_new0 (PvTimeline);

  self->placement = pv_placement_ref (placement);
  self->step = pv_step_ref (step);
  self->lanes = g_ptr_array_new_with_free_func (free_lane);
  self->arena = pv_arena_new (NULL);
  self->peaks = pv_arena_new0 (self->arena, gsize, placement->machine->n_devices);
  self->times = pv_arena_new0 (self->arena, PvNodeTime, placement->typing->graph->n_nodes);
  self->by_route = g_hash_table_new (NULL, NULL);
  return self;
}

PvTimeline *
pv_timeline_ref (PvTimeline *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvTimeline *self = data;

  g_hash_table_unref (self->by_route);
  pv_arena_unref (self->arena);
  g_ptr_array_unref (self->lanes);
  pv_step_unref (self->step);
  pv_placement_unref (self->placement);
}

void
pv_timeline_unref (PvTimeline *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* A key that sorts the critical path first, then the devices, then the links. */
static guint
get_route (guint from, guint to)
{
  if (from == PV_NONE)
    return 0;
  if (from == to)
    return 1 + from;
  return 1 + (from + 1) * PV_MAX_DEVICES + to;
}

PvLane *
pv_timeline_get_lane (PvTimeline *self, guint from, guint to)
{
  gpointer route = GUINT_TO_POINTER (get_route (from, to));
  PvLane *lane = g_hash_table_lookup (self->by_route, route);

  if (lane)
    return lane;

  lane = g_new (PvLane, 1);
  *lane = (PvLane){ .from = from, .to = to, .spans = g_array_new (FALSE, FALSE, sizeof (PvSpan)) };
  g_ptr_array_add (self->lanes, lane);
  g_hash_table_insert (self->by_route, route, lane);
  return lane;
}

static int
compare_lanes (gconstpointer a, gconstpointer b)
{
  const PvLane *x = *(const PvLane *const *) a;
  const PvLane *y = *(const PvLane *const *) b;

  return (int) get_route (x->from, x->to) - (int) get_route (y->from, y->to);
}

static void
share_time (PvTimeline *self, const PvSpan *span)
{
  if (!pv_span_is_computing (span))
    return;
  for (guint i = 0; i < span->n_nodes; i++)
    {
      PvNodeTime *time = &self->times[span->nodes[i]];
      gint64 share = MAX ((span->end - span->start) / span->n_nodes, 1);

      if (span->in_set_up)
        time->in_set_up += share;
      else
        time->in_step += share;
      if (span->n_nodes > 1)
        time->shared = span;
    }
}

void
pv_timeline_finish (PvTimeline *self)
{
  g_ptr_array_sort (self->lanes, compare_lanes);
  for (guint i = 0; i < self->lanes->len; i++)
    {
      const PvLane *lane = self->lanes->pdata[i];

      /* The critical path repeats the spans of other lanes. */
      if (lane->from == PV_NONE)
        continue;
      for (guint k = 0; k < lane->spans->len; k++)
        share_time (self, pv_lane_get_span (lane, k));
    }
}

gint64
pv_timeline_sum (const PvTimeline *self, gboolean in_set_up, gboolean copying)
{
  gint64 sum = 0;

  for (guint i = 0; i < self->lanes->len; i++)
    {
      const PvLane *lane = self->lanes->pdata[i];

      if (lane->from == PV_NONE)
        continue;
      for (guint k = 0; k < lane->spans->len; k++)
        {
          const PvSpan *span = pv_lane_get_span (lane, k);
          gboolean is_wanted = copying ? pv_span_is_copying (span) : pv_span_is_computing (span);

          if (is_wanted && span->in_set_up == in_set_up)
            sum += span->end - span->start;
        }
    }
  return sum;
}

gboolean
pv_timeline_is_emulated (const PvTimeline *self, const PvLane *lane)
{
  const PvDevice *devices = self->placement->machine->devices;

  if (self->is_predicted || self->observer)
    return FALSE;
  return pv_device_is_planned (&devices[lane->from]) || pv_device_is_planned (&devices[lane->to]);
}

char *
pv_timeline_summarise (const PvTimeline *self, gboolean in_set_up)
{
  g_autofree char *whole =
      pv_text_duration ((double) (in_set_up ? self->step_start : self->end - self->step_start));
  g_autofree char *computing = pv_text_duration ((double) pv_timeline_sum (self, in_set_up, FALSE));
  g_autofree char *copying = pv_text_duration ((double) pv_timeline_sum (self, in_set_up, TRUE));

  if (self->observer)
    /* Translators: a time, a framework, and a time. */
    return g_strdup_printf (_ ("%s, measured by %s: computing %s"), whole, self->observer, computing);
  for (guint i = 0; i < self->lanes->len; i++)
    if (pv_timeline_is_emulated (self, self->lanes->pdata[i]))
      return g_strdup_printf (_ ("%s, emulated: the CPU stood in for simulated devices"), whole);
  if (self->is_predicted)
    /* Translators: each %s is a time. */
    return g_strdup_printf (
        _ ("%s, predicted. The lanes overlap, and add up to %s of computing and %s of copying"), whole,
        computing, copying);
  /* Translators: each %s is a time. */
  return g_strdup_printf (
      _ ("%s from the first op to the last, measured. The lanes add up to %s of computing and %s of copying"),
      whole, computing, copying);
}

char *
pv_timeline_dup_lane_name (const PvTimeline *self, const PvLane *lane)
{
  const PvDevice *devices = self->placement->machine->devices;

  if (lane->from == PV_NONE)
    return g_strdup (_ ("Critical path"));
  if (lane->from == lane->to)
    return g_strdup (devices[lane->from].label);
  return g_strconcat (devices[lane->from].label, " → ", devices[lane->to].label, NULL);
}

char *
pv_timeline_dup_span_name (const PvTimeline *self, const PvSpan *span)
{
  const PvGraph *graph = self->placement->typing->graph;
  PvEndpoint shown_tensor = pv_graph_get_shown_tensor (graph, (PvEndpoint){ span->nodes[0], span->port });
  const char *name = graph->nodes[shown_tensor.node]->name;

  switch (span->kind)
    {
    case PV_SPAN_PREPARE:
      return g_strdup_printf (_ ("Prepare %s"), name);
    case PV_SPAN_UPLOAD:
      return g_strdup_printf (_ ("Load %s"), name);
    case PV_SPAN_DOWNLOAD:
      return g_strdup_printf (_ ("Fetch %s"), name);
    case PV_SPAN_COPY:
      return g_strdup_printf (_ ("Copy %s:%d"), name, shown_tensor.port);
    case PV_SPAN_HOST:
      return g_strdup_printf (_ ("%s, on the host"), name);
    case PV_SPAN_COMPUTE:
      if (span->n_nodes > 1)
        return g_strdup_printf (_ ("%s + %u more"), name, span->n_nodes - 1);
      return g_strdup (name);
    }
  g_return_val_if_reached (NULL);
}

char *
pv_timeline_describe_span (const PvTimeline *self, const PvLane *lane, const PvSpan *span)
{
  const PvNode *const *nodes = self->placement->typing->graph->nodes;
  g_autofree char *name = pv_timeline_dup_span_name (self, span);
  g_autofree char *duration = pv_text_duration ((double) (span->end - span->start));
  g_autofree char *size = pv_text_size ((gint64) span->bytes);
  GString *text = g_string_new (NULL);

  if (span->kind == PV_SPAN_COMPUTE)
    for (guint i = 0; i < span->n_nodes; i++)
      g_string_append_printf (text, "%s (%s)\n", nodes[span->nodes[i]]->name, nodes[span->nodes[i]]->op);
  else if (pv_span_is_copying (span))
    g_string_append_printf (text, "%s, %s\n", name, size);
  else
    g_string_append_printf (text, "%s\n", name);

  if (pv_timeline_is_emulated (self, lane))
    g_string_append (text, _ ("Not measured: the CPU stood in for a simulated device."));
  else if (self->is_predicted)
    g_string_append_printf (text, _ ("%s, predicted"), duration);
  else
    g_string_append (text, duration);
  return g_string_free (text, FALSE);
}

static char *
describe_share (const PvTimeline *self, guint node, const char *own)
{
  const PvSpan *span = self->times[node].shared;
  g_autoptr (GPtrArray) partners = g_ptr_array_new ();
  g_autofree char *whole = pv_text_duration ((double) (span->end - span->start));
  g_autofree char *list = NULL;

  for (guint i = 0; i < span->n_nodes; i++)
    if (span->nodes[i] != node)
      g_ptr_array_add (partners, (gpointer) self->placement->typing->graph->nodes[span->nodes[i]]->op);
  list = pv_text_list (partners, MAX_PARTNERS_NAMED);
  /* Translators: a time, a list of ops and another time. */
  return g_strdup_printf (_ ("%s a step. It is fused with %s, and they share %s equally."), own, list, whole);
}

char *
pv_timeline_describe_node (const PvTimeline *self, guint node)
{
  const PvNodeTime *time = &self->times[node];
  const PvDevice *device = pv_placement_get_device (self->placement, node);
  g_autofree char *own = pv_text_duration ((double) (time->in_step ? time->in_step : time->in_set_up));

  if (self->observer && time->in_step)
    return g_strdup_printf (_ ("%s, measured by %s"), own, self->observer);
  if (self->observer)
    return g_strdup_printf (_ ("%s did not time it."), self->observer);
  if (pv_device_is_planned (device))
    return g_strdup_printf (_ ("Not measured: %s is simulated."), device->label);
  if (time->shared)
    return describe_share (self, node, own);
  if (time->in_step)
    return g_strdup_printf (_ ("%s a step"), own);
  if (time->in_set_up)
    return g_strdup_printf (_ ("%s, once: it is the same on every step."), own);
  return g_strdup (_ ("None: it has nothing to compute."));
}

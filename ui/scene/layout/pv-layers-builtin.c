#include <stdlib.h>

#include "ui/scene/layout/pv-layers.h"

#define N_SWEEPS 4

typedef struct
{
  gint32 box;
  gint32 layer;
  double wish;
} Entry;

static int
compare_arcs (const void *a, const void *b)
{
  return ((const PvArc *) a)->from - ((const PvArc *) b)->from;
}

static PvArc *
dup_sorted_arcs (const PvLayersQuestion *question)
{
  PvArc *arcs = g_new0 (PvArc, (gsize) question->n_arcs + 1);

  memcpy (arcs, pv_layers_get_arcs (question), sizeof (PvArc) * (gsize) question->n_arcs);
  qsort (arcs, (gsize) question->n_arcs, sizeof (PvArc), compare_arcs);
  return arcs;
}

static gint64
measure_span (const PvLayersQuestion *question, const gint32 *layers)
{
  const PvArc *arcs = pv_layers_get_arcs (question);
  gint64 span = 0;

  for (int i = 0; i < question->n_arcs; i++)
    span += layers[arcs[i].to] - layers[arcs[i].from];
  return span;
}

/* Every box as early as it can be, or as late, whichever makes the arcs shorter. */
static gint32 *
assign_layers (const PvLayersQuestion *question)
{
  g_autofree PvArc *arcs = dup_sorted_arcs (question);
  g_autofree gint32 *early = g_new0 (gint32, (gsize) question->n_boxes);
  g_autofree gint32 *late = g_new0 (gint32, (gsize) question->n_boxes);
  int first_exit = question->n_boxes - question->n_exits;
  gint32 last = 0;

  for (int i = question->n_entries; i < question->n_boxes; i++)
    early[i] = question->n_entries > 0;
  for (int i = 0; i < question->n_arcs; i++)
    early[arcs[i].to] = MAX (early[arcs[i].to], early[arcs[i].from] + 1);
  for (int i = 0; i < first_exit; i++)
    last = MAX (last, early[i]);

  for (int i = 0; i < question->n_boxes; i++)
    late[i] = i < question->n_entries ? 0 : last + (i >= first_exit);
  for (int i = question->n_arcs; i-- > 0;)
    late[arcs[i].from] = MIN (late[arcs[i].from], late[arcs[i].to] - 1);
  for (int i = first_exit; i < question->n_boxes; i++)
    early[i] = last + 1;

  if (measure_span (question, early) <= measure_span (question, late))
    return g_steal_pointer (&early);
  return g_steal_pointer (&late);
}

gint64
pv_layers_estimate_span (const PvLayersQuestion *question)
{
  g_autofree gint32 *layers = assign_layers (question);

  return measure_span (question, layers);
}

static int
compare_entries (const void *a, const void *b)
{
  const Entry *x = a, *y = b;

  if (x->layer != y->layer)
    return x->layer - y->layer;
  if (x->wish != y->wish)
    return x->wish > y->wish ? 1 : -1;
  return x->box - y->box;
}

/* Each box wishes to be at the mean of itself and its neighbours. */
static void
make_wishes (const PvLayersQuestion *question, const PvSpot *spots, Entry *entries)
{
  g_autofree guint *n_neighbours = g_new0 (guint, (gsize) question->n_boxes);
  const PvArc *arcs = pv_layers_get_arcs (question);

  for (int i = 0; i < question->n_boxes; i++)
    entries[i] = (Entry){ .box = i, .layer = spots[i].layer, .wish = spots[i].x };
  for (int i = 0; i < question->n_arcs; i++)
    {
      entries[arcs[i].from].wish += spots[arcs[i].to].x;
      entries[arcs[i].to].wish += spots[arcs[i].from].x;
      n_neighbours[arcs[i].from]++;
      n_neighbours[arcs[i].to]++;
    }
  for (int i = 0; i < question->n_boxes; i++)
    entries[i].wish /= n_neighbours[i] + 1;
}

/* Sets each layer's boxes side by side, centred on 0. */
static void
line_up (const PvLayersQuestion *question, const Entry *entries, PvSpot *spots)
{
  for (int start = 0, end = 0; start < question->n_boxes; start = end)
    {
      gint64 width = 0, x = 0;

      for (; end < question->n_boxes && entries[end].layer == entries[start].layer; end++)
        width += question->widths[entries[end].box] + PV_BOX_GAP;
      for (int i = start; i < end; i++)
        {
          gint32 box = entries[i].box;

          spots[box].x = (gint32) (x + (question->widths[box] - width) / 2);
          x += question->widths[box] + PV_BOX_GAP;
        }
    }
}

GBytes *
pv_layers_solve_builtin (const PvLayersQuestion *question)
{
  gsize size = sizeof (PvSpot) * (gsize) question->n_boxes + sizeof (gint32) * (gsize) question->n_arcs;
  g_autofree gint32 *layers = assign_layers (question);
  g_autofree Entry *entries = g_new0 (Entry, (gsize) question->n_boxes);
  PvSpot *spots = g_malloc0 (size);

  for (int i = 0; i < question->n_boxes; i++)
    spots[i].layer = layers[i];
  for (int sweep = 0; sweep < N_SWEEPS; sweep++)
    {
      make_wishes (question, spots, entries);
      qsort (entries, (gsize) question->n_boxes, sizeof (Entry), compare_entries);
      line_up (question, entries, spots);
    }
  return g_bytes_new_take (spots, size);
}

/* Where the labels of copies go, and which copies a point is on. */
#include <string.h>

#include "ui/scene/layout/pv-curve.h"
#include "ui/scene/paint/pv-occupancy.h"
#include "ui/scene/paint/pv-picture.h"

#define CHARACTER_WIDTH 6.6
#define PADDING 14
#define LIFT 3
#define NARROW_GAP_COST 0.5 /* less than that of one cell that is taken */
#define STUB_DISTANCE 13    /* from a box to the middle of the label of its stub */
#define INSIDE_DISTANCE 7
#define REACH_PIXELS 5

/* Past this many, labels cannot be read anyway, and each takes the middle of its first gap. */
#define MAX_LABELS_KEPT_APART 2000

/* Of the labels for one copy, the first of these is kept. */
typedef enum
{
  RANK_SHORT_CONNECTOR,
  RANK_LONG_CONNECTOR,
  RANK_INSIDE,
  RANK_OUTPUT_STUB,
  RANK_INPUT_STUB,
} Rank;

typedef struct
{
  const PvTraffic *traffic;
  Rank rank;
  guint index; /* of the connector, or of the box */
} Candidate;

typedef struct
{
  PvOccupancy *taken; /* NULL if labels may overlap */
  PvRect rect;
  double cost;
} Choice;

static void
consider (Choice *best, PvRect rect, double cost)
{
  cost = best->taken ? cost + pv_occupancy_count (best->taken, rect) : 0;
  if (cost >= best->cost)
    return;
  best->cost = cost;
  best->rect = rect;
}

static gboolean
leads_back (const PvStretch *stretch)
{
  return stretch->bottom < stretch->top - PV_COPY_LABEL_HEIGHT;
}

/* Labels go where no box is: on the lane back to the next row of a wrapped chain, or in the gaps between
 * layers. */
static PvRect
find_place (const PvLayout *layout, const PvConnector *connector, double width, PvOccupancy *taken)
{
  static const double fractions[] = { 0.5, 0.3, 0.7 };
  PvArrow arrow = pv_connector_get_arrow (connector, layout);
  Choice best = { .taken = taken, .cost = G_MAXDOUBLE };

  for (guint gap = 0; gap + 1 < arrow.n_stretches && best.cost > 0; gap++)
    for (guint i = 0; i < G_N_ELEMENTS (fractions) && best.cost > 0; i++)
      {
        const PvStretch *from = &arrow.stretches[gap];
        const PvStretch *to = from + 1;
        double t = fractions[i];
        double length = to->top - from->bottom;
        PvPoint centre = { .x = from->x + t * t * (3 - 2 * t) * (to->x - from->x),
                           .y = from->bottom + t * length - LIFT };

        if (gap > 0 && leads_back (from))
          continue;
        if (gap + 2 < arrow.n_stretches && leads_back (to))
          {
            length = to->top - to->bottom;
            centre = (PvPoint){ .x = to->x, .y = to->bottom + t * length };
          }
        consider (&best,
                  pv_rect_around (pv_point_turn (centre, arrow.is_sideways), width, PV_COPY_LABEL_HEIGHT),
                  length < 2 * PV_COPY_LABEL_HEIGHT ? NARROW_GAP_COST : 0);
      }
  return best.rect;
}

static PvRect
find_place_at_box (const PvBox *box, Rank rank, double width)
{
  gboolean is_output = rank == RANK_OUTPUT_STUB;
  PvPoint centre = { .x = box->rect.x + width / 2,
                     .y = is_output ? box->rect.y + box->rect.height + STUB_DISTANCE
                                    : box->rect.y - STUB_DISTANCE };

  if (rank == RANK_INSIDE)
    centre = (PvPoint){ .x = box->rect.x + box->rect.width - width / 2,
                        .y = box->rect.y + box->rect.height + INSIDE_DISTANCE };
  return pv_rect_around (centre, width, PV_COPY_LABEL_HEIGHT);
}

static void
add_candidate (GArray *candidates, const PvTraffic *traffic, Rank rank, guint index)
{
  Candidate candidate = { .traffic = traffic, .rank = rank, .index = index };

  if (pv_traffic_is_of_step (traffic))
    g_array_append_val (candidates, candidate);
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const Candidate *x = a;
  const Candidate *y = b;
  const PvCopyTotal *of_x = pv_traffic_get_shown (x->traffic);
  const PvCopyTotal *of_y = pv_traffic_get_shown (y->traffic);

  if (of_x->bytes != of_y->bytes)
    return PV_COMPARE (of_y->bytes, of_x->bytes);
  if (of_x->count != of_y->count)
    return PV_COMPARE (of_y->count, of_x->count);
  return PV_COMPARE (x->rank, y->rank);
}

/* A hidden connector leaves its copies to its stubs, or to the connector that is shown in its place. */
static GArray *
list_candidates (const PvPicture *self)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));

  for (guint i = 0; i < self->layout->connectors->len; i++)
    {
      const PvConnector *connector = self->layout->connectors->pdata[i];

      if (!connector->is_hidden)
        add_candidate (candidates, &self->connectors[i].traffic,
                       connector->route.n == 2 ? RANK_SHORT_CONNECTOR : RANK_LONG_CONNECTOR, i);
    }
  for (guint i = 1; i < self->layout->boxes->len; i++)
    {
      if (self->boxes[i].shares && pv_traffic_get_kind (&self->boxes[i].inside) == PV_TRAFFIC_COPY)
        add_candidate (candidates, &self->boxes[i].inside, RANK_INSIDE, i);
      add_candidate (candidates, &self->boxes[i].stub[TRUE], RANK_OUTPUT_STUB, i);
      add_candidate (candidates, &self->boxes[i].stub[FALSE], RANK_INPUT_STUB, i);
    }
  if (candidates->len > 1)
    g_array_sort (candidates, compare_candidates);
  return candidates;
}

/* @labelled maps the largest copy of each label so far to its traffic. */
static gboolean
is_told_already (GHashTable *labelled, const PvTraffic *traffic)
{
  const PvTraffic *earlier = g_hash_table_lookup (labelled, traffic->largest);
  const PvCopyTotal *own = pv_traffic_get_shown (traffic);

  if (!earlier)
    return FALSE;
  return own->count == 1
         || (own->count == pv_traffic_get_shown (earlier)->count
             && own->bytes == pv_traffic_get_shown (earlier)->bytes);
}

char *
pv_copy_label_dup_text (const PvCopyLabel *label)
{
  g_autofree char *amount = pv_traffic_dup_label (label->traffic);

  if (label->is_inside)
    /* Translators: %s is how much is copied within a closed group. */
    return g_strdup_printf (_ ("%s inside"), amount);
  return g_steal_pointer (&amount);
}

static PvCopyLabel
make_label (const PvPicture *self, const Candidate *candidate, PvOccupancy *taken)
{
  gboolean is_inside = candidate->rank == RANK_INSIDE;
  g_autofree char *text =
      pv_copy_label_dup_text (&(PvCopyLabel){ .traffic = candidate->traffic, .is_inside = is_inside });
  double width = PADDING + CHARACTER_WIDTH * (double) strlen (text);
  guint index = candidate->index;

  if (candidate->rank >= RANK_INSIDE)
    return (PvCopyLabel){
      .rect = find_place_at_box (pv_layout_get_box (self->layout, index), candidate->rank, width),
      .traffic = candidate->traffic,
      .connector = PV_NONE,
      .is_inside = is_inside,
      .is_lit = self->boxes[index].is_lit != FALSE,
    };
  return (PvCopyLabel){
    .rect = find_place (self->layout, self->layout->connectors->pdata[index], width, taken),
    .traffic = candidate->traffic,
    .connector = index,
    .is_lit = self->connectors[index].is_lit,
  };
}

void
pv_picture_place_labels (PvPicture *self)
{
  g_autoptr (GArray) candidates = list_candidates (self);
  g_autoptr (GHashTable) labelled = g_hash_table_new (NULL, NULL);
  g_autoptr (PvOccupancy) taken = pv_occupancy_new ();

  self->labels = g_array_new (FALSE, FALSE, sizeof (PvCopyLabel));
  for (guint i = 0; i < candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);
      gboolean keeps_apart = self->labels->len < MAX_LABELS_KEPT_APART;
      PvCopyLabel label;

      if (is_told_already (labelled, candidate->traffic))
        continue;
      g_hash_table_insert (labelled, (gpointer) candidate->traffic->largest, (gpointer) candidate->traffic);
      label = make_label (self, candidate, keeps_apart ? taken : NULL);
      g_array_append_val (self->labels, label);
      if (keeps_apart)
        pv_occupancy_claim (taken, label.rect);
    }
}

PvRect
pv_copy_label_get_rect (const PvCopyLabel *label, double zoom)
{
  double scale = MAX (1, PV_MIN_ZOOM_OF_LABELS / zoom);

  return pv_rect_around (pv_rect_get_centre (label->rect), scale * label->rect.width,
                         scale * label->rect.height);
}

static const PvTraffic *
pick_line (const PvPicture *self, PvPoint point, double reach)
{
  PvRect near = pv_rect_around (point, 2 * reach, 2 * reach);
  const PvTraffic *nearest = NULL;

  PV_FOR_EACH_CONNECTOR_NEAR (i, self->layout, near)
    {
      const PvConnector *connector = self->layout->connectors->pdata[i];
      g_auto (PvCurve) curve = { 0 };
      double distance;

      if (connector->is_hidden || !self->connectors[i].traffic.largest
          || !pv_rect_overlaps (pv_rect_grow (connector->bounds, PV_OVERHANG), near))
        continue;
      curve = pv_curve_trace (pv_connector_get_arrow (connector, self->layout), 1);
      distance = pv_curve_measure_distance (&curve, point);
      if (distance > reach)
        continue;
      reach = distance;
      nearest = &self->connectors[i].traffic;
    }
  return nearest;
}

const PvTraffic *
pv_picture_pick_traffic (const PvPicture *self, PvPoint point, double zoom)
{
  gboolean is_on_box = !pv_layout_pick (self->layout, point)->is_open;

  /* A label that has grown may not be painted, so it takes no click from a box. */
  for (guint i = 0; i < self->labels->len; i++)
    {
      const PvCopyLabel *label = &g_array_index (self->labels, PvCopyLabel, i);

      if (pv_rect_contains (is_on_box ? label->rect : pv_copy_label_get_rect (label, zoom), point))
        return label->traffic;
    }
  return is_on_box ? NULL : pick_line (self, point, REACH_PIXELS / zoom);
}

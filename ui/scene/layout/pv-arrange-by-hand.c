#include <math.h>

#include "ui/scene/layout/pv-arrange.h"
#include "ui/scene/tree/pv-parts.h"

#define NEWCOMER_GAP 48
#define LANE_CLEARANCE 14
#define LANE_PITCH 6
#define N_STAGGERED_LANES 3
#define MIN_TURN 12

/* Each edge looks at each box, so in a vast group they go straight. */
#define MAX_ROUTING_WORK 4000000

static const PvPosition *
get_position (const PvArrangement *self, guint item)
{
  return pv_positions_get (self->positions, self->tree->items[item].name,
                           self->tree->items[item].kind == PV_ITEM_GROUP);
}

gboolean
pv_is_arranged_by_hand (const PvArrangement *self, guint group)
{
  if (self->tree->items[group].is_auto_grouped || g_hash_table_size (self->positions) == 0)
    return FALSE;
  for (guint i = 0; i < self->tree->items[group].n_children; i++)
    if (get_position (self, self->tree->items[group].children[i]))
      return TRUE;
  return FALSE;
}

/* A group that has grown since it was put there pushes on what lay below it, and beside it. */
static void
make_room (PvArrangement *self, const PvItem *group, guint grown)
{
  const PvPosition *was = get_position (self, grown);
  PvRect now = self->seats[grown].rect;

  if (!was || was->width <= 0)
    return;
  if (now.width <= was->width && now.height <= was->height)
    return;

  for (guint i = 0; i < group->n_children; i++)
    {
      const PvPosition *other = group->children[i] == grown ? NULL : get_position (self, group->children[i]);

      if (other && other->y >= was->y + was->height)
        self->seats[group->children[i]].rect.y += MAX (now.height - was->height, 0);
      else if (other && other->x >= was->x + was->width)
        self->seats[group->children[i]].rect.x += MAX (now.width - was->width, 0);
    }
}

/* Of the children that have a position, or of those that lack one. FALSE if there are none. */
static gboolean
measure (const PvArrangement *self, const PvItem *group, gboolean positioned, PvRect *bounds)
{
  gboolean found = FALSE;

  for (guint i = 0; i < group->n_children; i++)
    if ((get_position (self, group->children[i]) != NULL) == positioned)
      {
        *bounds = found ? pv_rect_union (*bounds, self->seats[group->children[i]].rect)
                        : self->seats[group->children[i]].rect;
        found = TRUE;
      }
  return found;
}

/* Those that lack a position keep their automatic arrangement, to the right of the rest. */
static PvRect
seat_children (PvArrangement *self, guint index)
{
  const PvItem *group = &self->tree->items[index];
  g_autofree PvPoint *overhangs = g_new0 (PvPoint, group->n_children);
  PvRect all = { 0 }, newcomers = { 0 };

  /* An open group that is arranged by hand comes with how far its content reaches up and left. */
  for (guint i = 0; i < group->n_children; i++)
    overhangs[i] =
        (PvPoint){ self->seats[group->children[i]].rect.x, self->seats[group->children[i]].rect.y };
  if (measure (self, group, FALSE, &newcomers))
    pv_arrange_group (self, index);

  for (guint i = 0; i < group->n_children; i++)
    if (get_position (self, group->children[i]))
      {
        self->seats[group->children[i]].rect.x = get_position (self, group->children[i])->x + overhangs[i].x;
        self->seats[group->children[i]].rect.y = get_position (self, group->children[i])->y + overhangs[i].y;
      }
  for (guint i = 0; i < group->n_children; i++)
    make_room (self, group, group->children[i]);

  measure (self, group, TRUE, &all);
  if (!measure (self, group, FALSE, &newcomers))
    return all;

  for (guint i = 0; i < group->n_children; i++)
    if (!get_position (self, group->children[i]))
      {
        self->seats[group->children[i]].rect.x += all.x + all.width + NEWCOMER_GAP - newcomers.x;
        self->seats[group->children[i]].rect.y += all.y - newcomers.y;
      }
  return (PvRect){ .x = all.x,
                   .y = all.y,
                   .width = all.width + NEWCOMER_GAP + newcomers.width,
                   .height = MAX (all.height, newcomers.height) };
}

/* The extent of the boxes that lie wholly between two heights and overlap @reach in x. */
static gboolean
find_obstacles (const PvArrangement *self, const PvItem *group, PvRect reach, PvRect *extent)
{
  gboolean found = FALSE;

  for (guint i = 0; i < group->n_children; i++)
    {
      PvRect rect = self->seats[group->children[i]].rect;

      if (rect.y >= reach.y + MIN_TURN && rect.y + rect.height <= reach.y + reach.height - MIN_TURN
          && pv_rect_overlaps (pv_rect_grow (rect, LANE_CLEARANCE - 1), reach))
        {
          *extent = found ? pv_rect_union (*extent, rect) : rect;
          found = TRUE;
        }
    }
  return found;
}

static double
slide_clear (const PvArrangement *self, const PvItem *group, PvRect lane, gboolean leftwards)
{
  PvRect blocking;

  while (find_obstacles (self, group, lane, &blocking))
    lane.x = leftwards ? blocking.x - LANE_CLEARANCE : blocking.x + blocking.width + LANE_CLEARANCE;
  return lane.x;
}

/* Takes an edge round the boxes in its way, by the nearer side. */
static void
route_around (PvArrangement *self, const PvItem *group, PvPoint from, PvPoint to, guint serial,
              PvRoute *route)
{
  PvRect lane = { .x = (from.x + to.x) / 2, .y = from.y, .width = 0, .height = to.y - from.y }, blocking;
  double left, right;
  double stagger = serial % N_STAGGERED_LANES * LANE_PITCH;

  if (to.y <= from.y || (gint64) group->n_children * group->n_links > MAX_ROUTING_WORK
      || !find_obstacles (self, group, pv_rect_between (from, to), &blocking))
    return;

  left = slide_clear (self, group, lane, TRUE);
  right = slide_clear (self, group, lane, FALSE);
  pv_arrange_extend_route (
      self, route,
      (PvStretch){ .x = lane.x - left < right - lane.x ? left - stagger : right + stagger,
                   .top = blocking.y,
                   .bottom = blocking.y + blocking.height });
}

static PvPoint
get_middle (const PvArrangement *self, guint item, gboolean of_bottom)
{
  PvRect rect = self->seats[item].rect;

  return (PvPoint){ pv_rect_get_centre (rect).x, rect.y + (of_bottom ? rect.height : 0) };
}

/* A border port is straight above or below its box, or above or below the lane that leads round what is
 * between. */
static void
route_border_ports (PvArrangement *self, const PvItem *group, PvRect all)
{
  for (guint i = 0; i < group->n_children; i++)
    {
      const PvItem *item = &self->tree->items[group->children[i]];
      PvSeat *seat = &self->seats[group->children[i]];
      PvPoint top = get_middle (self, group->children[i], FALSE);
      PvPoint bottom = get_middle (self, group->children[i], TRUE);

      if (item->reads_outside && pv_parts_has_border_ports (self->tree, group, FALSE))
        {
          route_around (self, group, (PvPoint){ top.x, all.y - MIN_TURN }, top, i, &seat->entry);
          if (seat->entry.n == 0)
            pv_arrange_extend_route (self, &seat->entry,
                                     (PvStretch){ .x = top.x, .top = all.y, .bottom = top.y - 2 * MIN_TURN });
        }
      if (item->feeds_outside && pv_parts_has_border_ports (self->tree, group, TRUE))
        {
          route_around (self, group, bottom, (PvPoint){ bottom.x, all.y + all.height + MIN_TURN }, i,
                        &seat->exit);
          if (seat->exit.n == 0)
            pv_arrange_extend_route (
                self, &seat->exit,
                (PvStretch){ .x = bottom.x, .top = bottom.y + MIN_TURN, .bottom = all.y + all.height });
        }
    }
}

PvRect
pv_arrange_by_hand (PvArrangement *self, guint index)
{
  const PvItem *group = &self->tree->items[index];
  PvRect all = seat_children (self, index);

  for (guint i = 0; i < group->n_children; i++)
    {
      PvSeat *seat = &self->seats[group->children[i]];

      *seat = (PvSeat){ .rect = seat->rect,
                        .layer_top = seat->rect.y,
                        .layer_bottom = seat->rect.y + seat->rect.height,
                        .is_by_hand = TRUE };
    }
  for (guint i = 0; i < group->n_links; i++)
    {
      const PvLink *link = &self->tree->links[group->links[i]];

      self->routes[group->links[i]] = (PvRoute){ 0 };
      if (!link->is_set_aside)
        route_around (self, group, get_middle (self, link->from, TRUE), get_middle (self, link->to, FALSE), i,
                      &self->routes[group->links[i]]);
    }
  route_border_ports (self, group, all);
  return all;
}

#include "ui/scene/layout/pv-layout.h"

#include <math.h>
#include <string.h>

#include "ui/scene/layout/pv-connect.h"

#define MIN_WIDTH 160
#define MIN_WIDTH_WITH_SHAPES 180 /* of a group, or of a node with rows */
#define MAX_WIDTH 300
#define WIDTH_STEP 20
#define CHARACTER_WIDTH 7.8
#define GROUP_HEIGHT 62
#define PADDING PV_GROUP_INSET_X
#define MARGIN 8
#define MAX_PORTS 6
#define PORT_PITCH 40
#define TOGGLE_SIZE 24

/* What a row of a box needs beside its text: insets, and a toggle or badges. */
#define NODE_NAME_ROOM 22
#define NODE_DETAIL_ROOM 100
#define GROUP_NAME_ROOM 44

/* One character of an op, in characters of a name. */
#define OP_CHARACTER_SHARE 0.8

#define CHIP_INSET 6
#define CHIP_LIFT 2
#define CHIP_GAP 3

/* Estimated, not measured: the layout is then the same whatever the fonts, and needs none. */
static double
estimate_width (const PvTree *tree, const PvItem *item)
{
  double width = CHARACTER_WIDTH * (double) g_utf8_strlen (item->label, -1);

  width += item->kind == PV_ITEM_GROUP || tree->is_folded ? GROUP_NAME_ROOM : NODE_NAME_ROOM;
  if (item->kind != PV_ITEM_GROUP)
    {
      const char *op = pv_graph_get_shown_op (tree->typing->graph, item->node);

      width = MAX (width, OP_CHARACTER_SHARE * CHARACTER_WIDTH * (double) strlen (op) + NODE_DETAIL_ROOM);
    }
  if (item->kind == PV_ITEM_GROUP || item->n_rows > 0)
    width = MAX (width, MIN_WIDTH_WITH_SHAPES);
  return CLAMP (ceil (width / WIDTH_STEP) * WIDTH_STEP, MIN_WIDTH, MAX_WIDTH);
}

static void
add_boxes (PvLayout *self, const guint8 *is_open)
{
  const PvTree *tree = self->tree;

  for (guint i = 0; i < tree->n_items; i++)
    {
      const PvItem *item = &tree->items[i];
      const PvBox *outer = i == PV_ROOT ? NULL : pv_layout_get_box_of (self, item->parent);
      PvBox box = { .item = i, .is_open = i == PV_ROOT || (item->kind == PV_ITEM_GROUP && is_open[i]) };

      if (item->is_silent || (outer && !outer->is_open && tree->items[outer->item].kind == PV_ITEM_GROUP))
        self->box_of_item[i] = self->box_of_item[item->parent];
      else
        {
          self->box_of_item[i] = self->boxes->len;
          g_array_append_val (self->boxes, box);
        }
    }
}

/* Sizes an open group round its content, and returns the way from its corner to the origin of its
 * coordinates. One that is arranged by hand grows up and left without moving what it holds. */
static PvPoint
enclose (PvArrangement *arrangement, guint group)
{
  gboolean is_by_hand = pv_is_arranged_by_hand (arrangement, group);
  PvRect content =
      is_by_hand ? pv_arrange_by_hand (arrangement, group) : pv_arrange_group (arrangement, group);
  PvRect *rect = &arrangement->seats[group].rect;
  PvPoint inset = { .x = PADDING, .y = group == PV_ROOT ? PADDING : PV_GROUP_INSET_Y };

  inset = pv_point_turn (inset, arrangement->is_sideways);
  *rect = (PvRect){ .x = content.x,
                    .y = content.y,
                    .width = 2 * ceil (MAX (rect->width, inset.x + content.width + PADDING) / 2),
                    .height = MAX (rect->height, inset.y + content.height + PADDING) };
  return (PvPoint){ inset.x - content.x, inset.y - content.y };
}

/* From the inside outwards: an open group is one box of a fixed size in its parent. */
static void
size_boxes (const PvLayout *self, PvArrangement *arrangement, PvPoint *insets)
{
  for (guint i = self->boxes->len; i-- > 0;)
    {
      const PvBox *box = pv_layout_get_box (self, i);
      const PvItem *item = &self->tree->items[box->item];
      PvRect size = { .width = estimate_width (self->tree, item), .height = GROUP_HEIGHT };

      if (item->kind != PV_ITEM_GROUP)
        size.height = PV_NODE_HEIGHT + PV_CHIP_HEIGHT * item->n_rows;
      arrangement->seats[box->item].rect = pv_rect_turn (size, self->format.is_sideways);
      if (box->is_open)
        insets[box->item] = enclose (arrangement, box->item);
    }
}

/* Turns each inset into the origin of that group's coordinates. */
static void
position_boxes (PvLayout *self, const PvArrangement *arrangement, PvPoint *origins)
{
  gboolean is_sideways = self->format.is_sideways;

  origins[PV_ROOT] = (PvPoint){ PADDING, PADDING };
  pv_layout_get_box (self, 0)->rect = pv_rect_turn (arrangement->seats[PV_ROOT].rect, is_sideways);
  pv_layout_get_box (self, 0)->origin = origins[PV_ROOT];

  for (guint i = 1; i < self->boxes->len; i++)
    {
      PvBox *box = pv_layout_get_box (self, i);
      const PvItem *item = &self->tree->items[box->item];
      PvRect outer = pv_layout_get_box_of (self, item->parent)->rect;
      PvRect rect = arrangement->seats[box->item].rect;

      rect.x += origins[item->parent].x;
      rect.y += origins[item->parent].y;
      origins[box->item].x += rect.x;
      origins[box->item].y += rect.y;
      box->rect = pv_rect_turn (rect, is_sideways);
      box->origin = pv_point_turn (origins[box->item], is_sideways);
      if (item->kind == PV_ITEM_CHIP)
        box->rect = (PvRect){ .x = outer.x + CHIP_INSET,
                              .y = outer.y + PV_NODE_HEIGHT - CHIP_LIFT + PV_CHIP_HEIGHT * item->position,
                              .width = outer.width - 2 * CHIP_INSET,
                              .height = PV_CHIP_HEIGHT - CHIP_GAP };
    }
}

static void
add_to_run (PvRect *runs, guint index, PvRect rect)
{
  PvRect *run = &runs[index / PV_RUN_LENGTH];

  rect = pv_rect_grow (rect, PV_OVERHANG);
  *run = index % PV_RUN_LENGTH == 0 ? rect : pv_rect_union (*run, rect);
}

static void
measure_runs (PvLayout *self)
{
  self->box_runs = g_new0 (PvRect, self->boxes->len / PV_RUN_LENGTH + 1);
  self->connector_runs = g_new0 (PvRect, self->connectors->len / PV_RUN_LENGTH + 1);
  for (guint i = 0; i < self->boxes->len; i++)
    add_to_run (self->box_runs, i, pv_layout_get_box (self, i)->rect);
  for (guint i = 0; i < self->connectors->len; i++)
    add_to_run (self->connector_runs, i, ((const PvConnector *) self->connectors->pdata[i])->bounds);
}

/* A new table that borrows the keys of @positions. */
static GHashTable *
turn_positions (GHashTable *positions)
{
  GHashTable *turned = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  for (g_hash_table_iter_init (&iter, positions); g_hash_table_iter_next (&iter, &name, &value);)
    {
      const PvPosition *old = value;
      PvPosition position = { .x = old->y, .y = old->x, .width = old->height, .height = old->width };

      g_hash_table_insert (turned, name, g_memdup2 (&position, sizeof position));
    }
  return turned;
}

/* What is left of the space of @format within the margins, as if data flowed downwards. */
static PvSize
find_inner_space (PvLayoutFormat format)
{
  PvRect space = { .width = format.space.width, .height = format.space.height };

  if (format.space.width <= 0)
    return format.space;
  space = pv_rect_turn (pv_rect_grow (space, -PADDING - MARGIN), format.is_sideways);
  return (PvSize){ .width = MAX (space.width, 1), .height = MAX (space.height, 1) };
}

PvLayout *
pv_layout_new (PvTree *tree, const guint8 *is_open, GHashTable *positions, PvLayoutFormat format,
               GCancellable *cancellable)
{
  g_autoptr (GHashTable) turned = format.is_sideways ? turn_positions (positions) : NULL;
  g_autofree PvSeat *seats = g_new0 (PvSeat, tree->n_items);
  g_autofree PvRoute *routes = g_new0 (PvRoute, tree->n_links + 1);
  g_autofree PvPoint *origins = g_new0 (PvPoint, tree->n_items);
  g_autoptr (GArray) stretches = g_array_new (FALSE, FALSE, sizeof (PvStretch));
  PvArrangement arrangement = {
    .tree = tree,
    .seats = seats,
    .routes = routes,
    .stretches = stretches,
    .positions = turned ? turned : positions,
    .is_sideways = format.is_sideways,
    .space = find_inner_space (format),
    .cancellable = cancellable,
  };
  PvLayout *self = g_atomic_rc_box_new0 (PvLayout);

  self->tree = pv_tree_ref (tree);
  self->format = format;
  self->boxes = g_array_new (FALSE, FALSE, sizeof (PvBox));
  self->box_of_item = g_new0 (guint, tree->n_items);
  add_boxes (self, is_open);
  size_boxes (self, &arrangement, origins);
  position_boxes (self, &arrangement, origins);
  pv_layout_connect (self, &arrangement, origins);
  measure_runs (self);
  self->bounds = pv_rect_grow (pv_layout_get_box (self, 0)->rect, MARGIN);
  self->failure = arrangement.failure;
  return self;
}

PvLayout *
pv_layout_ref (PvLayout *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvLayout *self = data;

  g_free (self->connectors_of_edge);
  g_free (self->box_of_item);
  g_free (self->box_runs);
  g_free (self->connector_runs);
  g_array_unref (self->stretches);
  g_ptr_array_unref (self->connectors);
  g_array_unref (self->boxes);
  pv_tree_unref (self->tree);
}

void
pv_layout_unref (PvLayout *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* In the coordinates of its parent, which begin at @origin. Only a group records its size. */
static PvPosition
find_position (const PvBox *box, gboolean is_group, PvPoint origin)
{
  PvPoint corner = { box->rect.x, box->rect.y };

  if (box->is_open)
    corner = (PvPoint){ box->origin.x - PV_GROUP_INSET_X, box->origin.y - PV_GROUP_INSET_Y };
  if (!is_group)
    return (PvPosition){ .x = corner.x - origin.x, .y = corner.y - origin.y };
  return (PvPosition){
    .x = corner.x - origin.x, .y = corner.y - origin.y, .width = box->rect.width, .height = box->rect.height
  };
}

void
pv_layout_freeze (const PvLayout *self, guint group, GHashTable *positions)
{
  g_return_if_fail (group == PV_NONE || group < self->tree->n_items);

  for (; group != PV_NONE; group = self->tree->items[group].parent)
    {
      const PvItem *outer = &self->tree->items[group];
      PvPoint origin = pv_layout_get_box_of (self, group)->origin;

      if (outer->is_auto_grouped)
        continue;
      for (guint i = 0; i < outer->n_children; i++)
        {
          const PvBox *box = pv_layout_get_box_of (self, outer->children[i]);
          const PvItem *item = &self->tree->items[box->item];
          gboolean is_group = item->kind == PV_ITEM_GROUP;

          pv_positions_set (positions, item->name, is_group, find_position (box, is_group, origin));
        }
    }
}

const PvBox *
pv_layout_pick (const PvLayout *self, PvPoint point)
{
  guint index = self->boxes->len - 1;

  while (index > 0 && !pv_rect_contains (pv_layout_get_box (self, index)->rect, point))
    index--;
  return pv_layout_get_box (self, index);
}

PvRect
pv_box_get_toggle (const PvBox *self)
{
  return (
      PvRect){ .x = self->rect.x + 2, .y = self->rect.y + 3, .width = TOGGLE_SIZE, .height = TOGGLE_SIZE };
}

guint
pv_layout_count_ports (const PvLayout *self, const PvBox *box, gboolean outputs)
{
  const PvItem *item = &self->tree->items[box->item];
  const PvNodeTypes *types;
  guint n_ports;

  if (item->kind != PV_ITEM_NODE)
    return 0;

  /* Most inputs of a node with chips come from those, so its other edges look better centred. */
  if (!outputs && item->n_rows > 0)
    return 0;

  types = &self->tree->typing->node_types[item->node];
  n_ports = outputs ? types->n_outputs : types->n_inputs;
  return n_ports > MAX_PORTS ? 0 : n_ports;
}

PvPoint
pv_layout_get_port (const PvLayout *self, const PvBox *box, gboolean is_output, guint port)
{
  guint n_ports = pv_layout_count_ports (self, box, is_output);
  PvRect rect = pv_rect_turn (box->rect, self->format.is_sideways);
  double pitch = MIN (PORT_PITCH, rect.width / (n_ports + 1));
  PvPoint at = { .x = pv_rect_get_centre (rect).x + (port - (n_ports - 1) / 2.0) * pitch,
                 .y = rect.y + (is_output ? rect.height : 0) };

  return pv_point_turn (at, self->format.is_sideways);
}

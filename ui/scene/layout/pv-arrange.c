#include "ui/scene/layout/pv-arrange.h"

#include <math.h>

#include "ui/scene/layout/pv-blocks.h"

#define BORDER_PORT_WIDTH 8
#define PART_GAP 36
#define MAX_LANE_SHIFT 6
#define PAGE_ASPECT 1.6

/* The loose parts beside a wrapped chain may take this share of the space. */
#define MAX_SHARE_OF_LOOSE_PARTS 0.3

static guint
get_item (const PvPart *part, guint index)
{
  return g_array_index (part->items, guint, index);
}

static GBytes *
make_question (const PvArrangement *self, const PvPart *part)
{
  guint n_entries = part->entries->len, n_items = part->items->len, n_exits = part->exits->len;
  PvLayersQuestion header = { .n_boxes = (gint32) (n_entries + n_items + n_exits),
                              .n_entries = (gint32) n_entries,
                              .n_exits = (gint32) n_exits,
                              .n_arcs = (gint32) (n_entries + part->arcs->len + n_exits) };
  GByteArray *question = g_byte_array_append (g_byte_array_new (), (const guint8 *) &header, sizeof header);

  for (guint i = 0; i < (guint) header.n_boxes; i++)
    {
      gint32 width = BORDER_PORT_WIDTH;

      if (i >= n_entries && i < n_entries + n_items)
        width = (gint32) self->seats[get_item (part, i - n_entries)].rect.width;

      g_byte_array_append (question, (const guint8 *) &width, sizeof width);
    }
  for (guint i = 0; i < (guint) header.n_arcs; i++)
    {
      guint exit = i - n_entries - part->arcs->len;
      PvArc arc;

      if (i < n_entries)
        arc = (PvArc){ (gint32) i, (gint32) (n_entries + g_array_index (part->entries, guint, i)) };
      else if (exit < n_exits)
        arc = (PvArc){ (gint32) (n_entries + g_array_index (part->exits, guint, exit)),
                       (gint32) (n_entries + n_items + exit) };
      else
        {
          const PvPartArc *inner = &g_array_index (part->arcs, PvPartArc, i - n_entries);

          arc = (PvArc){ (gint32) (n_entries + inner->upper), (gint32) (n_entries + inner->lower) };
        }
      g_byte_array_append (question, (const guint8 *) &arc, sizeof arc);
    }
  return g_byte_array_free_to_bytes (question);
}

static PvBlock
solve_part (PvArrangement *self, const PvPart *part)
{
  g_autoptr (GBytes) question = make_question (self, part);
  const char *failure = NULL;
  GBytes *answer = pv_layers_solve (question, self->cancellable, &failure);

  if (failure)
    self->failure = failure;
  return pv_block_make (self, part, g_bytes_get_data (question, NULL), answer);
}

static gboolean
has_border_ports (const PvBlock *block)
{
  return block->part->entries->len + block->part->exits->len > 0;
}

static int
compare_blocks (gconstpointer a, gconstpointer b)
{
  const PvBlock *x = a, *y = b;

  if (has_border_ports (x) != has_border_ports (y))
    return has_border_ports (y) - has_border_ports (x);
  if (x->is_source_hub != y->is_source_hub)
    return y->is_source_hub - x->is_source_hub;
  return PV_COMPARE (y->rect.height, x->rect.height);
}

/* In rows, tallest first. A block with border ports has a column to itself, so that nothing is in their way.
 */
static PvRect
pack_blocks (GArray *blocks, double aspect)
{
  PvRect all = { 0 }, row = { 0 };
  double area = 0, margin = 0;

  g_array_sort (blocks, compare_blocks);
  for (guint i = 0; i < blocks->len; i++)
    {
      const PvBlock *block = &g_array_index (blocks, PvBlock, i);

      if (!has_border_ports (block))
        area += (block->rect.width + PART_GAP) * (block->rect.height + PART_GAP);
    }
  for (guint i = 0; i < blocks->len; i++)
    {
      PvBlock *block = &g_array_index (blocks, PvBlock, i);

      if (row.width > 0 && row.width + block->rect.width > MAX (sqrt (area * aspect), all.width - margin))
        row = (PvRect){ .y = row.y + row.height + PART_GAP };
      block->rect.x = margin + row.width;
      if (has_border_ports (block))
        block->rect.y = 0;
      else
        block->rect.y = row.y + (margin > 0 ? PV_BORDER_PORT_GAP : 0);
      all = pv_rect_union (all, block->rect);

      if (has_border_ports (block))
        margin = block->rect.width + PART_GAP;
      else
        row = (PvRect){ .x = 0,
                        .y = row.y,
                        .width = row.width + block->rect.width + PART_GAP,
                        .height = MAX (row.height, block->rect.height) };
    }
  return all;
}

void
pv_arrange_extend_route (PvArrangement *self, PvRoute *route, PvStretch stretch)
{
  if (route->n == 0)
    route->first = self->stretches->len;
  route->n++;
  g_array_append_val (self->stretches, stretch);
}

static void
add_stretch (PvArrangement *self, const PvBlock *block, PvRoute *route, int index, double x)
{
  const PvBlockLayer *layer = pv_block_get_layer (block, index);
  PvStretch stretch = { .x = block->rect.x + x + pv_block_get_column_of (block, index)->shift,
                        .top = block->rect.y + layer->top,
                        .bottom = block->rect.y + layer->top + layer->height };
  PvStretch *last = route->n ? &g_array_index (self->stretches, PvStretch, self->stretches->len - 1) : NULL;

  /* Going straight on looks better than a slight jog, and the gaps beside a lane leave room for it. */
  if (last && fabs (last->x - stretch.x) <= MAX_LANE_SHIFT)
    last->bottom = stretch.bottom;
  else
    pv_arrange_extend_route (self, route, stretch);
}

/* Takes an edge from the bottom of @column up to the top of the next. */
static void
add_return (PvArrangement *self, const PvBlock *block, PvRoute *route, PvBlockColumn *column)
{
  PvStretch stretch = { .x = block->rect.x + column->next_lane,
                        .top = block->rect.y + column->bottom,
                        .bottom = block->rect.y + column->top };

  column->next_lane += column->lane_pitch;
  pv_arrange_extend_route (self, route, stretch);
}

/* Routes an arc through the layers between its ends. Returns the lanes of the next arc. */
static const gint32 *
add_lanes (PvArrangement *self, const PvBlock *block, PvRoute *route, const PvSpot *upper,
           const PvSpot *lower, const gint32 *lanes)
{
  int last = block->columns->len > 1 ? lower->layer : upper->layer + lanes[0];

  for (int layer = upper->layer + 1; layer <= last; layer++)
    {
      if (pv_block_get_layer (block, layer)->column != pv_block_get_layer (block, layer - 1)->column)
        add_return (self, block, route, pv_block_get_column_of (block, layer - 1));
      if (layer - upper->layer <= lanes[0])
        add_stretch (self, block, route, layer, lanes[layer - upper->layer]);
    }
  return lanes + 1 + lanes[0];
}

static void
route_arcs (PvArrangement *self, const PvBlock *block)
{
  const PvPart *part = block->part;
  const gint32 *lanes = (gconstpointer) (block->spots + block->n_spots);

  for (guint i = 0; i < part->entries->len; i++)
    {
      guint index = g_array_index (part->entries, guint, i);
      PvRoute *route = &self->seats[get_item (part, index)].entry;

      add_stretch (self, block, route, 0, block->spots[i].x);
      lanes = add_lanes (self, block, route, &block->spots[i], pv_block_get_spot (block, index), lanes);
    }
  for (guint i = 0; i < part->arcs->len; i++)
    {
      const PvPartArc *arc = &g_array_index (part->arcs, PvPartArc, i);

      lanes = add_lanes (self, block, &self->routes[arc->link], pv_block_get_spot (block, arc->upper),
                         pv_block_get_spot (block, arc->lower), lanes);
    }
  for (guint i = 0; i < part->exits->len; i++)
    {
      guint index = g_array_index (part->exits, guint, i);
      const PvSpot *border_port = pv_block_get_spot (block, part->items->len + i);
      PvRoute *route = &self->seats[get_item (part, index)].exit;

      lanes = add_lanes (self, block, route, pv_block_get_spot (block, index), border_port, lanes);
      add_stretch (self, block, route, border_port->layer, border_port->x);
    }
}

static void
seat_items (PvArrangement *self, const PvBlock *block)
{
  for (guint i = 0; i < block->part->items->len; i++)
    {
      const PvSpot *spot = pv_block_get_spot (block, i);
      const PvBlockLayer *layer = pv_block_get_layer (block, spot->layer);
      PvSeat *seat = &self->seats[get_item (block->part, i)];

      seat->layer = spot->layer;
      seat->layer_top = block->rect.y + layer->top;
      seat->layer_bottom = seat->layer_top + layer->height;
      seat->rect.x =
          block->rect.x + spot->x + pv_block_get_column_of (block, spot->layer)->shift - seat->rect.width / 2;
      seat->rect.y = seat->layer_top + floor ((layer->height - seat->rect.height) / 2);
    }
}

static void
wrap_longest (GArray *blocks, PvSize space)
{
  PvBlock *longest = &g_array_index (blocks, PvBlock, 0);
  double width_of_others = 0;

  for (PvBlock *block = longest; block < &g_array_index (blocks, PvBlock, blocks->len); block++)
    if (block->rect.height > longest->rect.height)
      longest = block;
  for (const PvBlock *block = &g_array_index (blocks, PvBlock, 0);
       block < &g_array_index (blocks, PvBlock, blocks->len); block++)
    if (block != longest)
      width_of_others = MAX (width_of_others, block->rect.width + PART_GAP);

  space.width -= MIN (width_of_others, MAX_SHARE_OF_LOOSE_PARTS * space.width);
  pv_block_wrap (longest, space);
}

PvRect
pv_arrange_group (PvArrangement *self, guint group)
{
  g_autoptr (GPtrArray) parts = pv_parts_find (self->tree, group);
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (PvBlock));
  PvRect all;

  g_array_set_clear_func (blocks, (GDestroyNotify) pv_block_clear);
  for (guint i = 0; i < parts->len; i++)
    {
      PvBlock block = solve_part (self, parts->pdata[i]);

      g_array_append_val (blocks, block);
    }

  if (group == PV_ROOT && self->space.width > 0 && blocks->len > 0)
    wrap_longest (blocks, self->space);
  all = pack_blocks (blocks, self->is_sideways ? 1 / PAGE_ASPECT : PAGE_ASPECT);
  for (guint i = 0; i < blocks->len; i++)
    {
      seat_items (self, &g_array_index (blocks, PvBlock, i));
      route_arcs (self, &g_array_index (blocks, PvBlock, i));
    }
  return all;
}

#include "ui/scene/layout/pv-arrange.h"

#include <math.h>

#include "ui/scene/layout/pv-layers.h"
#include "ui/scene/tree/pv-parts.h"

#define LAYER_GAP 46
#define BORDER_PORT_GAP 20
#define BORDER_PORT_WIDTH 8
#define PART_GAP 36
#define MAX_LANE_SHIFT 6
#define PAGE_ASPECT 1.6

/* A part's answer, turned into distances. */
typedef struct
{
  const PvPart *part;
  GBytes *answer;
  const PvSpot *spots;
  guint n_spots;
  GArray *layers; /* Layer */
  double left;    /* the least x in the answer */
  PvRect rect;
  gboolean is_source_hub;
} Block;

typedef struct
{
  double top;
  double height;
} Layer;

static void
clear_block (gpointer data)
{
  Block *block = data;

  g_bytes_unref (block->answer);
  g_array_unref (block->layers);
}

static guint
get_item (const PvPart *part, guint index)
{
  return g_array_index (part->items, guint, index);
}

static const PvSpot *
get_spot (const Block *block, guint index)
{
  return &block->spots[block->part->entries->len + index];
}

static Layer *
get_layer (const Block *block, int index)
{
  return &g_array_index (block->layers, Layer, index);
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

static void
stack_layers (const PvArrangement *self, Block *block)
{
  for (guint i = 0; i < block->n_spots; i++)
    g_array_set_size (block->layers, MAX (block->layers->len, (guint) block->spots[i].layer + 1));
  for (guint i = 0; i < block->part->items->len; i++)
    {
      Layer *layer = get_layer (block, get_spot (block, i)->layer);

      layer->height = MAX (layer->height, self->seats[get_item (block->part, i)].rect.height);
    }

  for (int i = 1; i < (int) block->layers->len; i++)
    {
      const Layer *above = get_layer (block, i - 1);

      get_layer (block, i)->top =
          above->top + above->height
          + (above->height > 0 && get_layer (block, i)->height > 0 ? LAYER_GAP : BORDER_PORT_GAP);
    }
  block->rect.height = get_layer (block, (int) block->layers->len - 1)->top
                       + get_layer (block, (int) block->layers->len - 1)->height;
}

static void
measure_width (Block *block, const PvLayersQuestion *question)
{
  const gint32 *lanes = (gconstpointer) (block->spots + block->n_spots);
  double right = -G_MAXDOUBLE;

  block->left = G_MAXDOUBLE;
  for (guint i = 0; i < block->n_spots; i++)
    {
      block->left = MIN (block->left, block->spots[i].x - question->widths[i] / 2.0);
      right = MAX (right, block->spots[i].x + question->widths[i] / 2.0);
    }
  for (int arc = 0; arc < question->n_arcs; arc++, lanes += 1 + lanes[0])
    for (int i = 1; i <= lanes[0]; i++)
      {
        block->left = MIN (block->left, lanes[i]);
        right = MAX (right, lanes[i]);
      }
  block->rect.width = right - block->left;
}

static Block
solve_part (PvArrangement *self, const PvPart *part)
{
  g_autoptr (GBytes) question = make_question (self, part);
  const char *failure = NULL;
  Block block = { .part = part,
                  .answer = pv_layers_solve (question, self->cancellable, &failure),
                  .layers = g_array_new (FALSE, TRUE, sizeof (Layer)) };

  if (failure)
    self->failure = failure;

  block.spots = g_bytes_get_data (block.answer, NULL);
  block.n_spots = part->entries->len + part->items->len + part->exits->len;
  block.is_source_hub = self->tree->items[get_item (part, 0)].is_source_hub;
  stack_layers (self, &block);
  measure_width (&block, g_bytes_get_data (question, NULL));
  return block;
}

static gboolean
has_border_ports (const Block *block)
{
  return block->part->entries->len + block->part->exits->len > 0;
}

static int
compare_blocks (gconstpointer a, gconstpointer b)
{
  const Block *x = a, *y = b;

  if (has_border_ports (x) != has_border_ports (y))
    return has_border_ports (y) - has_border_ports (x);
  if (x->is_source_hub != y->is_source_hub)
    return y->is_source_hub - x->is_source_hub;
  return PV_COMPARE (y->rect.height, x->rect.height);
}

/* In rows, tallest first. A block with border ports has a column to itself, so that nothing is in their way.
 */
static PvRect
pack_blocks (GArray *blocks)
{
  PvRect all = { 0 }, row = { 0 };
  double area = 0, margin = 0;

  g_array_sort (blocks, compare_blocks);
  for (guint i = 0; i < blocks->len; i++)
    {
      const Block *block = &g_array_index (blocks, Block, i);

      if (!has_border_ports (block))
        area += (block->rect.width + PART_GAP) * (block->rect.height + PART_GAP);
    }
  for (guint i = 0; i < blocks->len; i++)
    {
      Block *block = &g_array_index (blocks, Block, i);

      if (row.width > 0
          && row.width + block->rect.width > MAX (sqrt (area * PAGE_ASPECT), all.width - margin))
        row = (PvRect){ .y = row.y + row.height + PART_GAP };
      block->rect.x = margin + row.width;
      if (has_border_ports (block))
        block->rect.y = 0;
      else
        block->rect.y = row.y + (margin > 0 ? BORDER_PORT_GAP : 0);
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
add_stretch (PvArrangement *self, const Block *block, PvRoute *route, int index, double x)
{
  const Layer *layer = get_layer (block, index);
  PvStretch stretch = { .x = x - block->left + block->rect.x,
                        .top = block->rect.y + layer->top,
                        .bottom = block->rect.y + layer->top + layer->height };
  PvStretch *last = route->n ? &g_array_index (self->stretches, PvStretch, self->stretches->len - 1) : NULL;

  /* Going straight on looks better than a slight jog, and the gaps beside a lane leave room for it. */
  if (last && fabs (last->x - stretch.x) <= MAX_LANE_SHIFT)
    last->bottom = stretch.bottom;
  else
    pv_arrange_extend_route (self, route, stretch);
}

/* Returns the lanes of the next arc. */
static const gint32 *
add_lanes (PvArrangement *self, const Block *block, PvRoute *route, const PvSpot *upper, const gint32 *lanes)
{
  for (int i = 1; i <= lanes[0]; i++)
    add_stretch (self, block, route, upper->layer + i, lanes[i]);
  return lanes + 1 + lanes[0];
}

static void
route_arcs (PvArrangement *self, const Block *block)
{
  const PvPart *part = block->part;
  const gint32 *lanes = (gconstpointer) (block->spots + block->n_spots);

  for (guint i = 0; i < part->entries->len; i++)
    {
      PvRoute *route = &self->seats[get_item (part, g_array_index (part->entries, guint, i))].entry;

      add_stretch (self, block, route, 0, block->spots[i].x);
      lanes = add_lanes (self, block, route, &block->spots[i], lanes);
    }
  for (guint i = 0; i < part->arcs->len; i++)
    {
      const PvPartArc *arc = &g_array_index (part->arcs, PvPartArc, i);

      lanes = add_lanes (self, block, &self->routes[arc->link], get_spot (block, arc->upper), lanes);
    }
  for (guint i = 0; i < part->exits->len; i++)
    {
      guint index = g_array_index (part->exits, guint, i);
      const PvSpot *border_port = get_spot (block, part->items->len + i);
      PvRoute *route = &self->seats[get_item (part, index)].exit;

      lanes = add_lanes (self, block, route, get_spot (block, index), lanes);
      add_stretch (self, block, route, border_port->layer, border_port->x);
    }
}

static void
seat_items (PvArrangement *self, const Block *block)
{
  for (guint i = 0; i < block->part->items->len; i++)
    {
      const Layer *layer = get_layer (block, get_spot (block, i)->layer);
      PvSeat *seat = &self->seats[get_item (block->part, i)];

      seat->layer_top = block->rect.y + layer->top;
      seat->layer_bottom = seat->layer_top + layer->height;
      seat->rect.x = block->rect.x + get_spot (block, i)->x - block->left - seat->rect.width / 2;
      seat->rect.y = seat->layer_top + floor ((layer->height - seat->rect.height) / 2);
    }
}

PvRect
pv_arrange_group (PvArrangement *self, guint group)
{
  g_autoptr (GPtrArray) parts = pv_parts_find (self->tree, group);
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  PvRect all;

  g_array_set_clear_func (blocks, clear_block);
  for (guint i = 0; i < parts->len; i++)
    {
      Block block = solve_part (self, parts->pdata[i]);

      g_array_append_val (blocks, block);
    }

  all = pack_blocks (blocks);
  for (guint i = 0; i < blocks->len; i++)
    {
      seat_items (self, &g_array_index (blocks, Block, i));
      route_arcs (self, &g_array_index (blocks, Block, i));
    }
  return all;
}

#include "core/ops/pv-tensor-info-text.h"
#include "ui/scene/paint/pv-tile.h"

#define MIN_FRAME_PIXELS 6

/* From a box to the ring round it. That of a colocation group lies outside that of the selection. */
#define CHIP_RING_GAP 1.5
#define NODE_RING_GAP 3.5
#define GROUP_RING_GAP 5
#define COLOCATION_RING_OFFSET 4

/* The widths of lines, in points, and the least that they may have in pixels. */
#define RING_WIDTH 2.2
#define THIN_RING_WIDTH 1.2
#define NODE_BORDER_WIDTH 1.4
#define GONE_BORDER_WIDTH 0.7
#define MIN_RING_PIXELS 1.5
#define MIN_BORDER_PIXELS 0.9
#define MIN_FRAME_BORDER_PIXELS 0.6

/* From the top of a box to the middle of a row of its text. */
#define NODE_NAME_Y 15
#define NODE_DETAIL_Y 33
#define CHIP_INSET 7

/* How much of a colour is mixed into the background. */
#define TINT_PER_GRADE 0.05
#define CHIP_BORDER_TINT 0.35
#define ODD_FRAME_TINT 0.1
#define EVEN_FRAME_TINT 0.02

static PvTile
get_tile (const PvPaint *self, guint index)
{
  const PvBox *box = pv_layout_get_box (self->picture->layout, index);

  return (PvTile){ .rect = box->rect,
                   .box = box,
                   .item = &self->picture->layout->tree->items[box->item],
                   .marks = &self->picture->boxes[index] };
}

static double
get_ring_gap (const PvTile *tile, double extra)
{
  switch (tile->item->kind)
    {
    case PV_ITEM_CHIP:
      return CHIP_RING_GAP;
    case PV_ITEM_GROUP:
      return extra + GROUP_RING_GAP;
    case PV_ITEM_NODE:
      break;
    }
  return extra + NODE_RING_GAP;
}

static void
paint_ring (const PvPaint *self, const PvTile *tile, double extra, PvStroke stroke)
{
  double gap = get_ring_gap (tile, extra);

  stroke.width = MAX (stroke.width, MIN_RING_PIXELS / self->zoom);
  self->painter->box (self->painter, pv_rect_grow (tile->rect, gap), PV_TILE_RADIUS + gap, PV_NO_COLOUR,
                      stroke);
}

static void
paint_rings (const PvPaint *self, const PvTile *tile)
{
  /* The desktop's colour of selection is much like that of CPU:0. */
  PvStroke of_selection = { .colour = self->theme->text, .width = RING_WIDTH, .style = PV_LINE_SOLID };
  PvStroke of_colocation = { .colour = self->theme->selection, .width = RING_WIDTH, .style = PV_LINE_SOLID };

  if (self->is_selected && self->is_selected[tile->box->item])
    paint_ring (self, tile, 0, of_selection);
  else if (self->holds_selected && self->holds_selected[tile->box->item])
    {
      of_selection.style = PV_LINE_DASHED;
      paint_ring (self, tile, 0, of_selection);
    }

  if (self->picture->overlay.highlight.kind != PV_HIGHLIGHT_COLOCATION || !tile->marks->is_lit
      || tile->box->is_open)
    return;
  if (!tile->marks->is_decider)
    {
      of_colocation.width = THIN_RING_WIDTH;
      of_colocation.style = PV_LINE_DASHED;
    }
  paint_ring (self, tile, COLOCATION_RING_OFFSET, of_colocation);
}

char *
pv_tile_dup_amount (const PvTile *tile, const PvPaint *paint)
{
  if (tile->marks->amount == PV_UNKNOWN)
    return NULL;
  return pv_shading_dup_amount (&paint->picture->shading, tile->marks->amount);
}

/* Grades stand out more, the higher they are. */
PvColour
pv_paint_get_fill (const PvPaint *self, guint shade)
{
  PvColourBy by = self->picture->shading.by;
  double strength = 0;

  if (by != PV_COLOUR_BY_DEVICE && by != PV_COLOUR_BY_OBSERVED && shade != PV_NONE)
    strength = TINT_PER_GRADE * shade;

  return pv_colour_mix (self->theme->background, pv_paint_get_shade_colour (self, shade),
                        self->theme->tint + strength);
}

char *
pv_paint_dup_shape (const PvPaint *self, guint node)
{
  const PvStudy *study = self->picture->study;

  if (study->typing->node_types[node].n_outputs == 0)
    return NULL;
  return pv_tensor_info_describe_shape (
      pv_shapes_get (study->shapes, (PvEndpoint){ .node = node, .port = 0 }));
}

char *
pv_tile_dup_detail (const PvTile *tile, const PvPaint *paint)
{
  const PvShading *shading = &paint->picture->shading;
  const char *op = pv_graph_get_shown_op (paint->picture->study->graph, tile->item->node);
  char *detail = pv_tile_dup_amount (tile, paint);

  if (shading->by == PV_COLOUR_BY_OBSERVED && tile->marks->shade < shading->machine->n_devices
      && tile->marks->shade != tile->marks->device)
    /* Translators: %s is the observed device. A badge with the predicted one follows: "CPU:0, not [GPU:0]".
     */
    return g_strdup_printf (_ ("%s, not"), shading->machine->devices[tile->marks->shade].label);
  if (!detail && g_str_has_prefix (tile->item->label, op))
    detail = pv_paint_dup_shape (paint, tile->item->node);
  return detail ? detail : g_strdup (op);
}

static gboolean
is_gone (const PvPaint *self, const PvTile *tile)
{
  return self->picture->shading.by == PV_COLOUR_BY_DEVICE && pv_fate_is_removed (tile->marks->fate);
}

static void
paint_node_body (const PvPaint *self, const PvTile *tile)
{
  PvColour fill = pv_paint_get_fill (self, tile->marks->shade);
  PvStroke border = {
    .colour = pv_paint_get_shade_colour (self, tile->marks->shade),
    .width = MAX (NODE_BORDER_WIDTH, MIN_BORDER_PIXELS / self->zoom),
    .style = tile->marks->shade == PV_NONE ? PV_LINE_DASHED : PV_LINE_SOLID,
  };

  if (is_gone (self, tile))
    {
      fill = self->theme->background;
      border.width *= GONE_BORDER_WIDTH / NODE_BORDER_WIDTH;
    }
  self->painter->box (self->painter, tile->rect, PV_TILE_RADIUS, fill, border);
}

/* Nodes without a row of their own may cause copies within this one. */
static void
paint_copies_inside (const PvPaint *self, const PvTile *tile, PvPoint *right)
{
  g_autofree char *size = NULL;

  if (!pv_traffic_is_of_step (&tile->marks->inside))
    return;
  size = pv_traffic_dup_label (&tile->marks->inside);
  pv_paint_tag (self, right, pv_paint_get_copy_badge (self, size, &tile->marks->inside));
}

static void
paint_node_text (const PvPaint *self, const PvTile *tile)
{
  PvPaint of_name = pv_paint_magnify (self, PV_FONT_NAME, PV_MIN_NAME_PIXELS);
  gboolean is_by_device = self->picture->shading.by == PV_COLOUR_BY_DEVICE;
  g_autofree char *detail = pv_tile_dup_detail (tile, self);
  PvRect r = tile->rect;
  PvPoint right = { .x = r.x + r.width - 6, .y = r.y + NODE_DETAIL_Y };

  pv_paint_text (&of_name, (PvPoint){ r.x + PV_TILE_INSET, r.y + NODE_NAME_Y }, tile->item->label,
                 PV_FONT_NAME, r.width - 2 * PV_TILE_INSET,
                 is_gone (self, tile) ? self->theme->dim_text : self->theme->text);
  pv_paint_tag (self, &right, pv_paint_get_device_badge (self, tile->marks->device));
  paint_copies_inside (self, tile, &right);
  pv_paint_text (self, (PvPoint){ r.x + PV_TILE_INSET, right.y }, detail, PV_FONT_DETAIL,
                 right.x - r.x - PV_TILE_INSET, is_by_device ? self->theme->dim_text : self->theme->text);
  pv_paint_tags (self, tile,
                 is_by_device ? pv_paint_get_shade_colour (self, tile->marks->shade) : self->theme->dim_text);
}

static void
paint_chip_outline (const PvPaint *self, const PvTile *tile, PvColour colour)
{
  PvColour fill = self->theme->background;
  PvStroke border = { .colour = colour, .width = 1, .style = PV_LINE_SOLID };

  if (tile->marks->n_moved > 0)
    fill = pv_colour_mix (self->theme->background, self->theme->selection, PV_MOVED_TINT);
  if (tile->marks->request == PV_REQUEST_NONE && self->picture->shading.by == PV_COLOUR_BY_DEVICE)
    border.colour = pv_colour_mix (self->theme->background, colour, CHIP_BORDER_TINT);
  if (tile->marks->request == PV_REQUEST_OVERRIDDEN)
    border.style = PV_LINE_DASHED;
  self->painter->box (self->painter, tile->rect, tile->rect.height / 2, fill, border);
}

static gboolean
is_with_host (const PvPaint *self, const PvTile *chip)
{
  return chip->marks->device
         == self->picture->boxes[self->picture->layout->box_of_item[chip->item->parent]].device;
}

/* A row has room for its copy and its device, or else for its shape. */
static void
paint_chip_badges (const PvPaint *self, const PvTile *tile, PvPoint *right)
{
  const PvTraffic *copies = &tile->marks->inside;
  g_autofree char *size = copies->largest ? pv_traffic_dup_label (copies) : NULL;
  g_autofree char *shape = pv_paint_dup_shape (self, tile->item->node);
  PvBadge bare = {
    .text = shape, .colour = self->theme->dim_text, .fill = PV_NO_COLOUR, .outline = PV_NO_COLOUR
  };

  if (pv_fate_is_removed (tile->marks->fate))
    bare.text = _ (pv_fate_get_word (tile->marks->fate));

  if (size || (!is_with_host (self, tile) && !pv_fate_is_removed (tile->marks->fate)))
    pv_paint_tag (self, right, pv_paint_get_device_badge (self, tile->marks->device));
  else if (bare.text)
    pv_paint_tag (self, right, bare);
  if (size)
    pv_paint_tag (self, right, pv_paint_get_copy_badge (self, size, copies));
}

static void
paint_chip (const PvPaint *self, const PvTile *tile)
{
  PvPoint right = { tile->rect.x + tile->rect.width, pv_rect_get_centre (tile->rect).y };

  paint_chip_outline (self, tile, pv_paint_get_shade_colour (self, tile->marks->shade));
  paint_chip_badges (self, tile, &right);
  if (right.x - tile->rect.x > 2 * PV_TILE_INSET)
    pv_paint_text (self, (PvPoint){ tile->rect.x + CHIP_INSET, right.y }, tile->item->label, PV_FONT_DETAIL,
                   right.x - tile->rect.x - CHIP_INSET, self->theme->dim_text);
}

/* A row is too low for text, and worth a mark only if it differs from its node. */
static void
paint_chip_in_overview (const PvPaint *self, const PvTile *tile)
{
  PvStroke border = { .colour = self->theme->copy, .width = MIN_RING_PIXELS / self->zoom };

  if (is_with_host (self, tile) && !pv_traffic_is_of_step (&tile->marks->inside))
    return;
  if (!pv_traffic_is_of_step (&tile->marks->inside))
    border = PV_NO_STROKE;
  self->painter->box (self->painter, pv_rect_grow (tile->rect, -2), tile->rect.height / 2 - 2,
                      pv_paint_get_shade_colour (self, tile->marks->shade), border);
}

static PvColour
get_frame_fill (const PvPaint *self, guint depth)
{
  double tint = depth % 2 == 1 ? ODD_FRAME_TINT : EVEN_FRAME_TINT;

  if (depth == 0)
    return self->theme->background;
  return pv_colour_mix (self->theme->background, self->theme->border, tint);
}

PvColour
pv_paint_get_paper (const PvPaint *self, guint box)
{
  return get_frame_fill (self, get_tile (self, box).item->depth - 1);
}

void
pv_paint_frame (const PvPaint *self, guint box)
{
  PvTile tile = get_tile (self, box);

  /* A frame of a few pixels would only blot out what it holds. */
  if (MIN (tile.rect.width, tile.rect.height) * self->zoom >= MIN_FRAME_PIXELS)
    self->painter->box (self->painter, tile.rect, PV_TILE_RADIUS, get_frame_fill (self, tile.item->depth),
                        (PvStroke){ .colour = self->theme->border,
                                    .width = MAX (1, MIN_FRAME_BORDER_PIXELS / self->zoom),
                                    .style = PV_LINE_SOLID });
}

/* A block of colour, with a patch of orange for the step's copies inside. */
static void
paint_from_afar (const PvPaint *self, const PvTile *tile)
{
  PvRect r = tile->rect;

  if (tile->marks->shares)
    pv_paint_bands (self, tile);
  else
    self->painter->box (self->painter, r, 0, pv_paint_get_shade_colour (self, tile->marks->shade),
                        PV_NO_STROKE);
  if (tile->marks->inside.in_step.count > 0)
    self->painter->box (self->painter,
                        pv_rect_around (pv_rect_get_centre (r), MAX (r.width / 3, 3 / self->zoom),
                                        MAX (r.height / 2, 3 / self->zoom)),
                        0, self->theme->copy, PV_NO_STROKE);
}

static void
paint_in_overview (const PvPaint *self, const PvTile *tile)
{
  switch (tile->item->kind)
    {
    case PV_ITEM_CHIP:
      paint_chip_in_overview (self, tile);
      return;
    case PV_ITEM_NODE:
      paint_node_body (self, tile);
      break;
    case PV_ITEM_GROUP:
      pv_paint_bands (self, tile);
      break;
    }
  pv_paint_overview_text (self, tile);
}

/* A name that no longer fits beside the details takes their place. */
static gboolean
has_room_for_details (const PvPaint *self, const PvTile *tile)
{
  PvPaint of_name = pv_paint_magnify (self, PV_FONT_NAME, PV_MIN_NAME_PIXELS);

  if (!pv_paint_shows_details (self))
    return FALSE;
  if (of_name.magnification <= 1 || tile->item->kind == PV_ITEM_CHIP)
    return TRUE;
  return pv_paint_measure_text (&of_name, tile->item->label, PV_FONT_NAME)
         <= tile->rect.width - 2 * PV_TILE_INSET;
}

static void
paint_in_detail (const PvPaint *self, const PvTile *tile)
{
  switch (tile->item->kind)
    {
    case PV_ITEM_CHIP:
      paint_chip (self, tile);
      break;
    case PV_ITEM_NODE:
      paint_node_body (self, tile);
      paint_node_text (self, tile);
      break;
    case PV_ITEM_GROUP:
      pv_paint_bands (self, tile);
      pv_paint_group_text (self, tile);
      break;
    }
}

void
pv_paint_box (const PvPaint *self, guint box)
{
  PvTile tile = get_tile (self, box);

  paint_rings (self, &tile);
  self = pv_paint_unless_faded (self, tile.marks->is_lit != 0);
  self->painter->begin_group (self->painter, tile.item->name, (PvRect){ 0 });
  if (tile.box->is_open)
    pv_paint_group_title (self, &tile, get_frame_fill (self, tile.item->depth));
  else if (has_room_for_details (self, &tile))
    paint_in_detail (self, &tile);
  else if (pv_paint_shows_names (self))
    paint_in_overview (self, &tile);
  else
    paint_from_afar (self, &tile);
  self->painter->end_group (self->painter);
}

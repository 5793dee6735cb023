#include "ui/scene/paint/pv-tile.h"

#include "core/base/pv-text.h"

#define BORDER_WIDTH 1.4
#define MIN_BORDER_PIXELS 0.9
#define SHADOW_OFFSET 3

/* A closed group holds more than a node, and so is louder. */
#define EXTRA_TINT 0.12

/* Five nodes among 5,000 still get a band. */
#define MIN_BAND_WIDTH 8.0

/* From the top of a box to the middle of a row of its text. */
#define TITLE_Y 15
#define OP_Y 32
#define ROOM_FOR_SHARE 56
#define SHARE_Y 49

#define TOGGLE_WIDTH 14
#define TITLE_HEIGHT 16
#define MIN_TITLED_FRAME_PIXELS 90
#define MIN_TITLED_FRAME_HEIGHT_PIXELS 40

static const PvShare *
get_share (const PvTile *tile, guint index)
{
  return &g_array_index (tile->marks->shares, PvShare, index);
}

/* By time, since initialisers and bookkeeping would outnumber the few nodes that do the work. */
static double
weigh (const PvTile *tile, const PvShare *share)
{
  if (tile->marks->time > 0)
    return share->time / tile->marks->time;
  return (double) share->n_nodes / tile->item->n_nodes;
}

static guint
find_main_shade (const PvPaint *self, const PvTile *tile)
{
  const PvShare *main = get_share (tile, 0);

  if (self->picture->shading.amounts)
    return tile->marks->shade;
  for (guint i = 1; i < tile->marks->shares->len; i++)
    if (weigh (tile, get_share (tile, i)) > weigh (tile, main))
      main = get_share (tile, i);
  return main->shade;
}

static PvColour
get_band_colour (const PvPaint *self, guint shade)
{
  PvColour colour = pv_paint_get_shade_colour (self, shade);

  if (!pv_paint_shows_names (self))
    return colour;
  return pv_colour_mix (pv_paint_get_fill (self, shade), colour, EXTRA_TINT);
}

/* Each band reaches from the left side of the box, and so has its corners. The next one covers most of it. */
static void
fill_in_bands (const PvPaint *self, const PvTile *tile, double radius)
{
  guint n_shares = tile->marks->shares->len;
  double least = MIN (MIN_BAND_WIDTH, tile->rect.width / (4 * n_shares));
  double rest = tile->rect.width - least * n_shares;
  PvRect band = tile->rect;

  for (guint i = n_shares; i-- > 0;)
    {
      PvColour colour = get_band_colour (self, get_share (tile, i)->shade);
      double corner = MIN (radius, band.width / 2);
      PvRect end = { .x = band.x + band.width - corner, .y = band.y, .width = corner, .height = band.height };

      self->painter->box (self->painter, band, corner, colour, PV_NO_STROKE);
      if (i + 1 < n_shares && corner > 0)
        self->painter->box (self->painter, end, 0, colour, PV_NO_STROKE);
      band.width -= least + rest * weigh (tile, get_share (tile, i));
    }
}

void
pv_paint_bands (const PvPaint *self, const PvTile *tile)
{
  guint main = find_main_shade (self, tile);
  gboolean is_near = pv_paint_shows_names (self);
  gboolean is_mixed = tile->marks->shares->len > 1 && !self->picture->shading.amounts;
  double radius = is_near ? PV_TILE_RADIUS : 0;
  PvStroke border = { .colour = pv_paint_get_shade_colour (self, main),
                      .width = MAX (BORDER_WIDTH, MIN_BORDER_PIXELS / self->zoom) };
  PvRect shadow = tile->rect;

  shadow.x += SHADOW_OFFSET;
  shadow.y += SHADOW_OFFSET;
  if (is_near)
    self->painter->box (self->painter, shadow, radius, self->theme->card,
                        (PvStroke){ .colour = border.colour, .width = border.width / 2 });
  if (is_mixed)
    fill_in_bands (self, tile, radius);
  self->painter->box (self->painter, tile->rect, radius,
                      is_mixed ? PV_NO_COLOUR : get_band_colour (self, main),
                      is_near ? border : PV_NO_STROKE);
}

static void
paint_toggle (const PvPaint *self, const PvTile *tile)
{
  PvPoint c = pv_rect_get_centre (pv_box_get_toggle (tile->box));
  const PvPoint closed[] = { { c.x - 2, c.y - 4 }, { c.x - 2, c.y + 4 }, { c.x + 4, c.y } };
  const PvPoint open[] = { { c.x - 4, c.y - 2 }, { c.x + 4, c.y - 2 }, { c.x, c.y + 4 } };

  self->painter->triangle (self->painter, tile->box->is_open ? open : closed, self->theme->dim_text);
}

/* Edges come in through the frame of an open group, and pass behind its title, which stands on @paper. */
static void
paint_title (const PvPaint *self, const PvTile *tile, PvColour paper)
{
  PvPaint of_name = pv_paint_magnify (self, PV_FONT_NAME, PV_MIN_NAME_PIXELS);
  double width = pv_paint_measure_text (&of_name, tile->item->label, PV_FONT_NAME);
  double room = tile->rect.width - 2 * PV_TILE_INSET;
  double height = TITLE_HEIGHT * MAX (of_name.magnification, 1);
  gboolean has_toggle = !self->is_plain && pv_paint_shows_details (self)
                        && (of_name.magnification <= 1 || width + TOGGLE_WIDTH <= room);
  double indent = has_toggle ? TOGGLE_WIDTH : 0;
  PvPoint start = { .x = tile->rect.x + PV_TILE_INSET + indent,
                    .y = tile->rect.y + MAX (TITLE_Y, height / 2 + 2) };

  /* From afar there is no room between the frame and what it holds. */
  if (height > PV_GROUP_INSET_Y)
    start.y = tile->rect.y + PV_GROUP_INSET_Y - height / 2;
  if (paper != PV_NO_COLOUR)
    self->painter->box (self->painter,
                        (PvRect){ .x = start.x - indent - 2,
                                  .y = start.y - height / 2,
                                  .width = MIN (width + indent, room) + 4,
                                  .height = height },
                        0, paper, PV_NO_STROKE);
  if (has_toggle)
    paint_toggle (self, tile);
  pv_paint_text (&of_name, start, tile->item->label, PV_FONT_NAME, room - indent, self->theme->text);
  if (pv_paint_shows_details (self))
    pv_paint_tags (self, tile, self->theme->dim_text);
}

void
pv_paint_group_title (const PvPaint *self, const PvTile *tile, PvColour paper)
{
  gboolean is_large = tile->rect.width * self->zoom >= MIN_TITLED_FRAME_PIXELS
                      && tile->rect.height * self->zoom >= MIN_TITLED_FRAME_HEIGHT_PIXELS;

  /* From afar, the titles of frames within frames would lie on each other. */
  if (pv_paint_shows_names (self) || (self->labels && is_large && tile->item->depth == 1))
    paint_title (self, tile, paper);
}

char *
pv_tile_dup_share (const PvTile *tile, const PvPaint *paint)
{
  if (paint->picture->shading.amounts)
    return pv_tile_dup_amount (tile, paint);
  if (tile->marks->time == 0)
    return NULL;

  return pv_text_share (tile->marks->time / paint->picture->boxes[0].time);
}

/* "Conv2D  1×56×56×256" as far as it fits, or else "38 nodes". */
static char *
describe_work (const PvPaint *self, const PvTile *tile, double room)
{
  g_autofree char *shape = NULL;
  g_autofree char *both = NULL;
  const char *op;

  if (tile->item->n_listed == 0)
    return g_strdup_printf (ngettext ("%u value", "%u values", tile->item->n_nodes), tile->item->n_nodes);
  if (tile->marks->main_op == PV_NONE)
    return g_strdup_printf (ngettext ("%u node", "%u nodes", tile->item->n_listed), tile->item->n_listed);

  op = pv_graph_get_shown_op (self->picture->study->graph, tile->marks->main_op);
  shape = pv_paint_dup_shape (self,
                              tile->marks->last_op != PV_NONE ? tile->marks->last_op : tile->marks->main_op);
  both = g_strjoin ("  ", op, shape, NULL);
  if (pv_paint_measure_text (self, both, PV_FONT_DETAIL) > room)
    return g_strdup (op);
  return g_steal_pointer (&both);
}

static char *
describe_copies_inside (const PvTraffic *inside)
{
  guint count = pv_traffic_get_shown (inside)->count;

  if (pv_traffic_get_kind (inside) == PV_TRAFFIC_HOST)
    return g_strdup_printf (_ ("%u via host"), count);
  return g_strdup_printf (ngettext ("%u copy", "%u copies", count), count);
}

/* The device of the op that the box names comes first. The others are named if there is room, or counted. */
static void
paint_device_badges (const PvPaint *self, const PvTile *tile, PvPoint *right)
{
  guint main_op = tile->marks->main_op;
  guint first = main_op == PV_NONE ? find_main_shade (self, tile) : self->picture->shading.shades[main_op];
  guint n_others = tile->marks->shares->len - 1;
  guint second = get_share (tile, get_share (tile, 0)->shade == first ? 1 : 0)->shade;
  PvBadge badge = pv_paint_get_device_badge (self, second);
  g_autofree char *count = g_strdup_printf ("+%u", n_others);

  pv_paint_tag (self, right, pv_paint_get_device_badge (self, first));
  if (n_others > 1
      || right->x - pv_paint_measure_text (self, badge.text, PV_FONT_BADGE) < tile->rect.x + ROOM_FOR_SHARE)
    badge = pv_paint_get_plain_badge (self, count);
  pv_paint_tag (self, right, badge);
}

static void
paint_badges (const PvPaint *self, const PvTile *tile, PvPoint *right)
{
  g_autofree char *copies = describe_copies_inside (&tile->marks->inside);

  if (tile->marks->device != PV_SEVERAL)
    pv_paint_tag (self, right, pv_paint_get_device_badge (self, tile->marks->device));
  else if (self->picture->shading.by == PV_COLOUR_BY_DEVICE)
    paint_device_badges (self, tile, right);

  /* Copies between devices have a label of their own. */
  if (tile->marks->inside.largest && pv_traffic_get_kind (&tile->marks->inside) != PV_TRAFFIC_COPY)
    pv_paint_tag (self, right, pv_paint_get_copy_badge (self, copies, &tile->marks->inside));
}

void
pv_paint_group_text (const PvPaint *self, const PvTile *tile)
{
  PvRect r = tile->rect;
  double room = r.width - 2 * PV_TILE_INSET;
  PvPoint right = { .x = r.x + r.width - 6, .y = r.y + SHARE_Y };
  g_autofree char *work = describe_work (self, tile, room);
  g_autofree char *share = pv_tile_dup_share (tile, self);

  paint_title (self, tile, PV_NO_COLOUR);
  pv_paint_text (self, (PvPoint){ r.x + PV_TILE_INSET, r.y + OP_Y }, work, PV_FONT_DETAIL, room,
                 self->theme->text);
  paint_badges (self, tile, &right);
  if (share && r.x + PV_TILE_INSET + pv_paint_measure_text (self, share, PV_FONT_DETAIL) <= right.x)
    pv_paint_text (self, (PvPoint){ r.x + PV_TILE_INSET, right.y }, share, PV_FONT_DETAIL, room,
                   self->theme->text);
}

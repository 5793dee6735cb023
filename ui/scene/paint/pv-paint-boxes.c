#include "ui/scene/paint/pv-paint.h"

#define RADIUS 7
#define INSET 10
#define BAR_HEIGHT 6
#define MIN_FRAME_PIXELS 6
#define MAX_BADGE_WIDTH 110
#define MIN_SHARE_WIDTH 2.0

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
#define GROUP_BORDER_WIDTH 1.2
#define SHADOW_BORDER_WIDTH 0.8
#define MIN_RING_PIXELS 1.5
#define MIN_FRAME_BORDER_PIXELS 0.6

/* From the top of a box to the middle of a row of its text. */
#define NODE_NAME_Y 15
#define NODE_DETAIL_Y 33
#define GROUP_DETAIL_Y 32
#define TITLE_ROOM 32 /* what a group's toggle and insets take from its title */
#define SHADOW_OFFSET 3

/* How much of a colour is mixed into the background. */
#define TINT_PER_GRADE 0.05
#define MOVED_TINT 0.25
#define CHIP_BORDER_TINT 0.35
#define ODD_FRAME_TINT 0.1
#define EVEN_FRAME_TINT 0.02

/* A box with all that is known about it. */
typedef struct
{
  PvRect rect;
  const PvBox *box;
  const PvItem *item;
  const PvBoxMarks *marks;
} Card;

static Card
get_card (const PvPaint *self, guint index)
{
  const PvBox *box = pv_layout_get_box (self->picture->layout, index);

  return (Card){ .rect = box->rect,
                 .box = box,
                 .item = &self->picture->layout->tree->items[box->item],
                 .marks = &self->picture->boxes[index] };
}

static double
get_ring_gap (const Card *card, double extra)
{
  switch (card->item->kind)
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
paint_ring (const PvPaint *self, const Card *card, double extra, PvStroke stroke)
{
  double gap = get_ring_gap (card, extra);

  stroke.width = MAX (stroke.width, MIN_RING_PIXELS / self->zoom);
  self->painter->box (self->painter, pv_rect_grow (card->rect, gap), RADIUS + gap, PV_NO_COLOUR, stroke);
}

static void
paint_rings (const PvPaint *self, const Card *card)
{
  PvStroke of_selection = { .colour = self->theme->selection, .width = RING_WIDTH, .style = PV_LINE_SOLID };
  PvStroke of_colocation = { .colour = self->theme->text, .width = RING_WIDTH, .style = PV_LINE_SOLID };

  if (self->is_selected && self->is_selected[card->box->item])
    paint_ring (self, card, 0, of_selection);
  else if (self->holds_selected && self->holds_selected[card->box->item])
    {
      of_selection.style = PV_LINE_DASHED;
      paint_ring (self, card, 0, of_selection);
    }

  if (self->picture->overlay.highlight.kind != PV_HIGHLIGHT_COLOCATION || !card->marks->is_lit
      || card->box->is_open)
    return;
  if (!card->marks->is_decider)
    {
      of_colocation.width = THIN_RING_WIDTH;
      of_colocation.style = PV_LINE_DASHED;
    }
  paint_ring (self, card, COLOCATION_RING_OFFSET, of_colocation);
}

/* Each goes to the left of the last. */
static void
paint_tag (const PvPaint *self, PvPoint *right, PvBadge badge)
{
  right->x -= pv_paint_badge (self, *right, 1, MAX_BADGE_WIDTH, badge) + 2;
}

/* "feed 602 kB". They are grey, since no placement can do without them. */
static void
paint_feed_tag (const PvPaint *self, PvPoint *right, const char *word, const PvCopyTotal *total)
{
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;

  if (total->count == 0)
    return;
  if (total->n_unknown < total->count)
    size = pv_copy_total_dup_size (total);
  text = g_strjoin (" ", word, size, NULL);
  paint_tag (self, right, pv_paint_get_plain_badge (self, text));
}

/* Small words on the borders, where they take no room from the name. */
static void
paint_tags (const PvPaint *self, const Card *card, PvColour colour)
{
  PvPoint top = { card->rect.x + card->rect.width + 4, card->rect.y - 2 };
  PvPoint bottom = { top.x, card->rect.y + card->rect.height + 5 };
  PvColour paper = self->theme->background;
  const PvBoxMarks *marks = card->marks;

  if (marks->has_problem)
    paint_tag (self, &top,
               (PvBadge){ .text = _ ("problem"),
                          .colour = PV_WHITE,
                          .fill = pv_theme_light.error,
                          .outline = PV_NO_COLOUR });
  else if (marks->request == PV_REQUEST_MET)
    paint_tag (self, &top,
               (PvBadge){ .text = _ ("pinned"), .colour = colour, .fill = paper, .outline = colour });
  else if (marks->request == PV_REQUEST_OVERRIDDEN)
    paint_tag (
        self, &top,
        (PvBadge){
            .text = _ ("overridden"), .colour = paper, .fill = self->theme->text, .outline = PV_NO_COLOUR });
  if (marks->is_compiled)
    paint_tag (self, &top, pv_paint_get_plain_badge (self, _ ("XLA: one op")));
  if (card->box->is_open)
    return;

  paint_feed_tag (self, &top, _ ("feed"), &marks->feeds);
  paint_feed_tag (self, &bottom, _ ("result"), &marks->results);
  if (marks->is_target && marks->results.count == 0)
    paint_tag (self, &bottom, pv_paint_get_plain_badge (self, _ ("target")));
  if (pv_fate_get_word (marks->fate))
    paint_tag (self, &bottom, pv_paint_get_plain_badge (self, _ (pv_fate_get_word (marks->fate))));
  if (marks->is_decider)
    paint_tag (
        self, &bottom,
        (PvBadge){
            .text = _ ("decides"), .colour = paper, .fill = self->theme->text, .outline = PV_NO_COLOUR });
  if (marks->n_moved > 0)
    {
      g_autofree char *text =
          marks->shares ? g_strdup_printf (_ ("%u moved"), marks->n_moved) : g_strdup (_ ("moved"));

      paint_tag (self, &bottom,
                 (PvBadge){ .text = text,
                            .colour = self->theme->text,
                            .fill = pv_colour_mix (paper, self->theme->selection, MOVED_TINT),
                            .outline = self->theme->selection });
    }
}

/* NULL unless the picture is shaded by an amount, and this one is known. */
static char *
dup_amount (const PvPaint *self, const Card *card)
{
  return card->marks->amount == PV_UNKNOWN
             ? NULL
             : pv_shading_dup_amount (&self->picture->shading, card->marks->amount);
}

/* Grades stand out more, the higher they are. */
static PvColour
get_fill (const PvPaint *self, guint shade)
{
  PvColourBy by = self->picture->shading.by;
  double strength = 0;

  if (by != PV_COLOUR_BY_DEVICE && by != PV_COLOUR_BY_OBSERVED && shade != PV_NONE)
    strength = TINT_PER_GRADE * shade;

  return pv_colour_mix (self->theme->background, pv_paint_get_shade_colour (self, shade),
                        self->theme->tint + strength);
}

/* What takes the place of the op, or NULL. */
static char *
dup_remark (const PvPaint *self, const Card *card)
{
  const PvShading *shading = &self->picture->shading;

  if (shading->by == PV_COLOUR_BY_OBSERVED && card->marks->shade < shading->machine->n_devices
      && card->marks->shade != card->marks->device)
    /* Translators: %s is the observed device. A badge with the predicted one follows: "CPU:0, not [GPU:0]".
     */
    return g_strdup_printf (_ ("%s, not"), shading->machine->devices[card->marks->shade].label);
  return dup_amount (self, card);
}

static void
paint_node (const PvPaint *self, const Card *card)
{
  PvColour colour = pv_paint_get_shade_colour (self, card->marks->shade);
  g_autofree char *remark = dup_remark (self, card);
  const char *detail =
      remark ? remark : pv_graph_get_shown_op (self->picture->study->graph, card->item->node);
  gboolean is_by_device = self->picture->shading.by == PV_COLOUR_BY_DEVICE;
  gboolean is_gone = is_by_device && pv_fate_is_removed (card->marks->fate);
  PvColour fill = is_gone ? self->theme->background : get_fill (self, card->marks->shade);
  PvStroke border = { .colour = colour, .width = is_gone ? GONE_BORDER_WIDTH : NODE_BORDER_WIDTH };
  PvRect r = card->rect;
  double badge_width;

  border.style = card->marks->shade == PV_NONE ? PV_LINE_DASHED : PV_LINE_SOLID;
  self->painter->box (self->painter, r, RADIUS, fill, border);
  pv_paint_text (self, (PvPoint){ r.x + INSET, r.y + NODE_NAME_Y }, card->item->label, PV_FONT_NAME,
                 r.width - 2 * INSET, is_gone ? self->theme->dim_text : self->theme->text);
  badge_width = pv_paint_badge (self, (PvPoint){ r.x + r.width - 6, r.y + NODE_DETAIL_Y }, 1, MAX_BADGE_WIDTH,
                                pv_paint_get_device_badge (self, card->marks->device));
  pv_paint_text (self, (PvPoint){ r.x + INSET, r.y + NODE_DETAIL_Y }, detail, PV_FONT_DETAIL,
                 r.width - badge_width - 2 * INSET, remark ? self->theme->text : self->theme->dim_text);
  paint_tags (self, card, is_by_device ? colour : self->theme->dim_text);
}

static void
paint_chip_outline (const PvPaint *self, const Card *card, PvColour colour)
{
  PvColour fill = self->theme->background;
  PvStroke border = { .colour = colour, .width = 1, .style = PV_LINE_SOLID };

  if (card->marks->n_moved > 0)
    fill = pv_colour_mix (self->theme->background, self->theme->selection, MOVED_TINT);
  if (card->marks->request == PV_REQUEST_NONE && self->picture->shading.by == PV_COLOUR_BY_DEVICE)
    border.colour = pv_colour_mix (self->theme->background, colour, CHIP_BORDER_TINT);
  if (card->marks->request == PV_REQUEST_OVERRIDDEN)
    border.style = PV_LINE_DASHED;
  self->painter->box (self->painter, card->rect, card->rect.height / 2, fill, border);
}

static void
paint_chip (const PvPaint *self, const Card *card)
{
  PvColour colour = pv_paint_get_shade_colour (self, card->marks->shade);
  gboolean is_copied = pv_traffic_get_shown (&card->marks->inside)->count > 0;
  gboolean is_by_device = self->picture->shading.by == PV_COLOUR_BY_DEVICE;
  g_autofree char *size = is_copied ? pv_traffic_dup_label (&card->marks->inside) : NULL;
  PvPoint right = { card->rect.x + card->rect.width, pv_rect_get_centre (card->rect).y };
  PvBadge badge = pv_paint_get_device_badge (self, card->marks->device);

  /* A constant that is gone is on no device, and a chip has room for one word. */
  if (pv_fate_is_removed (card->marks->fate) && !is_copied)
    badge.text = _ (pv_fate_get_word (card->marks->fate));

  if (!is_copied && card->marks->device != PV_NONE)
    {
      badge.colour = is_by_device ? colour : self->theme->dim_text;
      badge.fill = PV_NO_COLOUR;
      badge.outline = PV_NO_COLOUR;
    }

  paint_chip_outline (self, card, colour);
  right.x -= pv_paint_badge (self, right, 1, MAX_BADGE_WIDTH, badge);
  if (is_copied)
    right.x -= pv_paint_badge (self, right, 1, MAX_BADGE_WIDTH,
                               pv_paint_get_copy_badge (self, size, &card->marks->inside));
  if (right.x - card->rect.x > 2 * INSET)
    pv_paint_text (self, (PvPoint){ card->rect.x + 7, right.y }, card->item->label, PV_FONT_DETAIL,
                   right.x - card->rect.x - 8, self->theme->dim_text);
}

/* Five nodes among 5,000 still get a sliver. */
static void
paint_shares (const PvPaint *self, const Card *card, PvRect bar)
{
  const GArray *shares = card->marks->shares;
  double least = MIN (MIN_SHARE_WIDTH, bar.width / (4 * shares->len)), rest = bar.width - least * shares->len;

  if (self->picture->shading.amounts)
    self->painter->box (self->painter, bar, 0, pv_paint_get_shade_colour (self, card->marks->shade),
                        PV_NO_STROKE);
  for (guint i = 0; i < shares->len && !self->picture->shading.amounts; i++)
    {
      const PvShare *share = &g_array_index (shares, PvShare, i);

      bar.width = least + rest * share->n_nodes / card->item->n_nodes;
      self->painter->box (self->painter, bar, 0, pv_paint_get_shade_colour (self, share->shade),
                          PV_NO_STROKE);
      bar.x += bar.width;
    }
}

static void
paint_title (const PvPaint *self, const Card *card)
{
  PvPoint c = pv_rect_get_centre (pv_box_get_toggle (card->box));
  const PvPoint closed[] = { { c.x - 2, c.y - 4 }, { c.x - 2, c.y + 4 }, { c.x + 4, c.y } };
  const PvPoint open[] = { { c.x - 4, c.y - 2 }, { c.x + 4, c.y - 2 }, { c.x, c.y + 4 } };

  self->painter->triangle (self->painter, card->box->is_open ? open : closed, self->theme->dim_text);
  pv_paint_text (self, (PvPoint){ c.x + 10, c.y }, card->item->label, PV_FONT_NAME,
                 card->rect.width - TITLE_ROOM, self->theme->text);
  paint_tags (self, card, self->theme->dim_text);
}

/* "38 nodes", and beside it the copies inside, or else the device if there is only one. */
static void
paint_group_details (const PvPaint *self, const Card *card)
{
  const PvCopyTotal *copies = pv_traffic_get_shown (&card->marks->inside);
  g_autofree char *amount = dup_amount (self, card);
  g_autofree char *n_nodes =
      g_strdup_printf (ngettext ("%u node", "%u nodes", card->item->n_nodes), card->item->n_nodes);
  g_autofree char *n_copies =
      pv_traffic_get_kind (&card->marks->inside) == PV_TRAFFIC_HOST
          ? g_strdup_printf (_ ("%u via host"), copies->count)
          : g_strdup_printf (ngettext ("%u copy", "%u copies", copies->count), copies->count);
  PvPoint right = { card->rect.x + card->rect.width - 8, card->rect.y + GROUP_DETAIL_Y };

  if (card->marks->device != PV_SEVERAL)
    paint_tag (self, &right, pv_paint_get_device_badge (self, card->marks->device));
  if (copies->count > 0)
    paint_tag (self, &right, pv_paint_get_copy_badge (self, n_copies, &card->marks->inside));
  if (right.x - card->rect.x > 3 * INSET)
    {
      PvColour colour = amount ? self->theme->text : self->theme->dim_text;

      pv_paint_text (self, (PvPoint){ card->rect.x + INSET, right.y }, amount ? amount : n_nodes,
                     PV_FONT_DETAIL, right.x - card->rect.x - INSET, colour);
    }
}

static void
paint_closed_group (const PvPaint *self, const Card *card)
{
  PvStroke border = { .colour = self->theme->border, .width = GROUP_BORDER_WIDTH, .style = PV_LINE_SOLID };
  PvRect r = card->rect;

  self->painter->box (
      self->painter,
      (PvRect){ .x = r.x + SHADOW_OFFSET, .y = r.y + SHADOW_OFFSET, .width = r.width, .height = r.height },
      RADIUS, self->theme->card,
      (PvStroke){ .colour = border.colour, .width = SHADOW_BORDER_WIDTH, .style = PV_LINE_SOLID });
  self->painter->box (
      self->painter, r, RADIUS,
      self->picture->shading.amounts ? get_fill (self, card->marks->shade) : self->theme->card, border);
  paint_title (self, card);
  paint_group_details (self, card);
  paint_shares (self, card,
                (PvRect){ .x = r.x + INSET,
                          .y = r.y + r.height - BAR_HEIGHT - 5,
                          .width = r.width - 2 * INSET + 2,
                          .height = BAR_HEIGHT });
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
  return get_frame_fill (self, get_card (self, box).item->depth - 1);
}

void
pv_paint_frame (const PvPaint *self, guint box)
{
  Card card = get_card (self, box);

  /* A frame of a few pixels would only blot out what it holds. */
  if (MIN (card.rect.width, card.rect.height) * self->zoom >= MIN_FRAME_PIXELS)
    self->painter->box (self->painter, card.rect, RADIUS, get_frame_fill (self, card.item->depth),
                        (PvStroke){ .colour = self->theme->border,
                                    .width = MAX (1, MIN_FRAME_BORDER_PIXELS / self->zoom),
                                    .style = PV_LINE_SOLID });
}

/* Edges come in through the top of the frame, and pass behind the title. */
static void
paint_open_group (const PvPaint *self, const Card *card)
{
  PvRect backing = pv_box_get_toggle (card->box);

  backing = (PvRect){
    .x = backing.x + 4,
    .y = backing.y + 4,
    .width =
        pv_labels_get (self->labels, card->item->label, PV_FONT_NAME, card->rect.width - TITLE_ROOM)->width
        + 22,
    .height = 16
  };
  self->painter->box (self->painter, backing, 0, get_frame_fill (self, card->item->depth), PV_NO_STROKE);
  paint_title (self, card);
}

/* A block of colour, with a patch of orange for the step's copies inside. */
static void
paint_from_afar (const PvPaint *self, const Card *card)
{
  PvRect r = card->rect;

  if (card->marks->shares)
    paint_shares (self, card, r);
  else
    self->painter->box (self->painter, r, 0, pv_paint_get_shade_colour (self, card->marks->shade),
                        PV_NO_STROKE);
  if (card->marks->inside.in_step.count > 0)
    self->painter->box (self->painter,
                        pv_rect_around (pv_rect_get_centre (r), MAX (r.width / 3, 3 / self->zoom),
                                        MAX (r.height / 2, 3 / self->zoom)),
                        0, self->theme->copy, PV_NO_STROKE);
}

void
pv_paint_box (const PvPaint *self, guint box)
{
  Card card = get_card (self, box);

  paint_rings (self, &card);
  self = pv_paint_unless_faded (self, card.marks->is_lit != 0);
  if (!pv_paint_shows_text (self))
    {
      if (!card.box->is_open)
        paint_from_afar (self, &card);
    }
  else if (card.item->kind == PV_ITEM_NODE)
    paint_node (self, &card);
  else if (card.item->kind == PV_ITEM_CHIP)
    paint_chip (self, &card);
  else if (card.box->is_open)
    paint_open_group (self, &card);
  else
    paint_closed_group (self, &card);
}

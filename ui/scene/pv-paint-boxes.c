#include "ui/scene/pv-paint.h"

#define RADIUS 7
#define INSET 10
#define BAR_HEIGHT 6
#define MAX_BADGE_WIDTH 110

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

  return (Card){ box->rect, box, &self->picture->layout->tree->items[box->item],
                 &self->picture->boxes[index] };
}

static double
get_radius (const PvPaint *self)
{
  return pv_paint_shows_text (self) ? RADIUS : 0;
}

static void
paint_selection (const PvPaint *self, const Card *card)
{
  double gap = card->item->kind == PV_ITEM_CHIP ? 1.5 : card->item->kind == PV_ITEM_GROUP ? 5 : 3.5;

  if (self->is_selected && self->is_selected[card->box->item])
    self->painter->box (self->painter, pv_rect_grow (card->rect, gap), RADIUS + gap, PV_NO_COLOUR,
                        (PvStroke){ self->theme->selection, MAX (2.2, 1.5 / self->zoom), PV_LINE_SOLID });
}

/* Small words on the borders, where they take no room from the name. */
static void
paint_tag (const PvPaint *self, const Card *card, PvColour colour)
{
  PvPoint at = { card->rect.x + card->rect.width + 4, card->rect.y - 2 };
  PvColour paper = self->theme->background;

  if (card->marks->is_target && !card->box->is_open)
    pv_paint_badge (self, (PvPoint){ at.x, card->rect.y + card->rect.height + 5 }, 1, MAX_BADGE_WIDTH,
                    (PvBadge){ _ ("target"), self->theme->dim_text, paper, self->theme->border });

  if (card->marks->has_problem)
    pv_paint_badge (self, at, 1, MAX_BADGE_WIDTH,
                    (PvBadge){ _ ("problem"), PV_WHITE, pv_theme_light.error, PV_NO_COLOUR });
  else if (card->marks->request == PV_REQUEST_MET)
    pv_paint_badge (self, at, 1, MAX_BADGE_WIDTH, (PvBadge){ _ ("pinned"), colour, paper, colour });
  else if (card->marks->request == PV_REQUEST_OVERRIDDEN)
    pv_paint_badge (self, at, 1, MAX_BADGE_WIDTH,
                    (PvBadge){ _ ("overridden"), paper, self->theme->text, PV_NO_COLOUR });
}

static void
paint_node (const PvPaint *self, const Card *card)
{
  guint device = self->picture->study->placement->devices[card->item->node];
  PvColour colour = pv_paint_get_device_colour (self, device);
  PvRect r = card->rect;
  double badge_width;

  if (!pv_paint_shows_text (self))
    {
      self->painter->box (self->painter, r, 0, colour, PV_NO_STROKE);
      return;
    }

  self->painter->box (self->painter, r, RADIUS,
                      pv_colour_mix (self->theme->background, colour, self->theme->tint),
                      (PvStroke){ colour, 1.4, device == PV_NONE ? PV_LINE_DASHED : PV_LINE_SOLID });
  pv_paint_text (self, (PvPoint){ r.x + INSET, r.y + 15 }, card->item->label, PV_FONT_NAME,
                 r.width - 2 * INSET, self->theme->text);
  badge_width = pv_paint_badge (self, (PvPoint){ r.x + r.width - 6, r.y + 33 }, 1, MAX_BADGE_WIDTH,
                                pv_paint_get_device_badge (self, device));
  pv_paint_text (self, (PvPoint){ r.x + INSET, r.y + 33 },
                 self->picture->study->graph->nodes[card->item->node]->op, PV_FONT_DETAIL,
                 r.width - badge_width - 2 * INSET, self->theme->dim_text);
  paint_tag (self, card, colour);
}

static void
paint_chip (const PvPaint *self, const Card *card)
{
  guint device = self->picture->study->placement->devices[card->item->node];
  PvColour colour = pv_paint_get_device_colour (self, device);
  gboolean is_copied = pv_traffic_get_shown (&card->marks->inside)->count > 0;
  g_autofree char *size = is_copied ? pv_traffic_dup_label (&card->marks->inside) : NULL;
  PvPoint right = { card->rect.x + card->rect.width, pv_rect_get_centre (card->rect).y };
  PvBadge badge = pv_paint_get_device_badge (self, device);

  if (!pv_paint_shows_text (self))
    {
      self->painter->box (self->painter, card->rect, 0, is_copied ? self->theme->copy : colour, PV_NO_STROKE);
      return;
    }

  self->painter->box (
      self->painter, card->rect, card->rect.height / 2, self->theme->background,
      (PvStroke){ card->marks->request ? colour : pv_colour_mix (self->theme->background, colour, 0.35), 1,
                  card->marks->request == PV_REQUEST_OVERRIDDEN ? PV_LINE_DASHED : PV_LINE_SOLID });
  right.x -= pv_paint_badge (
      self, right, 1, MAX_BADGE_WIDTH,
      is_copied || device == PV_NONE ? badge : (PvBadge){ badge.text, colour, PV_NO_COLOUR, PV_NO_COLOUR });
  if (is_copied)
    right.x -= pv_paint_badge (self, right, 1, MAX_BADGE_WIDTH,
                               pv_paint_get_copy_badge (self, size, &card->marks->inside));
  if (right.x - card->rect.x > 2 * INSET)
    pv_paint_text (self, (PvPoint){ card->rect.x + 7, right.y }, card->item->label, PV_FONT_DETAIL,
                   right.x - card->rect.x - 8, self->theme->dim_text);
}

static void
paint_shares (const PvPaint *self, const Card *card, PvRect bar)
{
  double width = bar.width;

  for (guint i = 0; i < card->marks->shares->len; i++)
    {
      const PvShare *share = &g_array_index (card->marks->shares, PvShare, i);

      bar.width = width * share->n_nodes / card->item->n_nodes;
      self->painter->box (self->painter, bar, 0, pv_paint_get_device_colour (self, share->device),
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
  pv_paint_text (self, (PvPoint){ c.x + 10, c.y }, card->item->label, PV_FONT_NAME, card->rect.width - 32,
                 self->theme->text);
  paint_tag (self, card, self->theme->dim_text);
}

/* "38 nodes", and beside it the copies inside, or else the device if there is only one. */
static void
paint_group_details (const PvPaint *self, const Card *card)
{
  const PvCopyTotal *copies = pv_traffic_get_shown (&card->marks->inside);
  const PvShare *last = &g_array_index (card->marks->shares, PvShare, card->marks->shares->len - 1);
  g_autofree char *n_nodes =
      g_strdup_printf (ngettext ("%u node", "%u nodes", card->item->n_nodes), card->item->n_nodes);
  g_autofree char *n_copies =
      g_strdup_printf (ngettext ("%u copy", "%u copies", copies->count), copies->count);
  PvPoint right = { card->rect.x + card->rect.width - 8, card->rect.y + 32 };

  if (last->device == PV_NONE || card->marks->shares->len == 1)
    right.x -=
        pv_paint_badge (self, right, 1, MAX_BADGE_WIDTH, pv_paint_get_device_badge (self, last->device));
  else if (copies->count > 0)
    right.x -= pv_paint_badge (self, right, 1, MAX_BADGE_WIDTH,
                               pv_paint_get_copy_badge (self, n_copies, &card->marks->inside));
  pv_paint_text (self, (PvPoint){ card->rect.x + INSET, right.y }, n_nodes, PV_FONT_DETAIL,
                 right.x - card->rect.x - INSET - 2, self->theme->dim_text);
}

static void
paint_closed_group (const PvPaint *self, const Card *card)
{
  PvStroke border = { self->theme->border, 1.2, PV_LINE_SOLID };
  PvRect r = card->rect;

  if (!pv_paint_shows_text (self))
    {
      paint_shares (self, card, r);
      return;
    }

  self->painter->box (self->painter, (PvRect){ r.x + 3, r.y + 3, r.width, r.height }, RADIUS,
                      self->theme->card, (PvStroke){ border.colour, 0.8, PV_LINE_SOLID });
  self->painter->box (self->painter, r, RADIUS, self->theme->card, border);
  paint_title (self, card);
  paint_group_details (self, card);
  paint_shares (
      self, card,
      (PvRect){ r.x + INSET, r.y + r.height - BAR_HEIGHT - 5, r.width - 2 * INSET + 2, BAR_HEIGHT });
}

static PvColour
get_frame_fill (const PvPaint *self, const Card *card)
{
  return pv_colour_mix (self->theme->background, self->theme->border, card->item->depth % 2 ? 0.1 : 0.02);
}

void
pv_paint_frame (const PvPaint *self, guint box)
{
  Card card = get_card (self, box);

  self->painter->box (self->painter, card.rect, get_radius (self), get_frame_fill (self, &card),
                      (PvStroke){ self->theme->border, MAX (1, 0.6 / self->zoom), PV_LINE_SOLID });
}

/* Edges come in through the top of the frame, and pass behind the title. */
static void
paint_open_group (const PvPaint *self, const Card *card)
{
  PvRect backing = pv_box_get_toggle (card->box);

  backing = (PvRect){
    backing.x + 4, backing.y + 4,
    pv_labels_get (self->labels, card->item->label, PV_FONT_NAME, card->rect.width - 32)->width + 22, 16
  };
  self->painter->box (self->painter, backing, 0, get_frame_fill (self, card), PV_NO_STROKE);
  paint_title (self, card);
}

void
pv_paint_box (const PvPaint *self, guint box)
{
  Card card = get_card (self, box);

  paint_selection (self, &card);
  if (card.item->kind == PV_ITEM_NODE)
    paint_node (self, &card);
  else if (card.item->kind == PV_ITEM_CHIP)
    paint_chip (self, &card);
  else if (!card.box->is_open)
    paint_closed_group (self, &card);
  else if (pv_paint_shows_text (self))
    paint_open_group (self, &card);
}

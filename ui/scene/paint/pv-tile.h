/* What the files that paint boxes share. */
#pragma once

#include "ui/scene/paint/pv-paint.h"

#define PV_TILE_RADIUS 7
#define PV_TILE_INSET 10
#define PV_MAX_BADGE_WIDTH 110

/* How much of the selection's colour marks what has moved. */
#define PV_MOVED_TINT 0.25

/* A box with all that is known about it. */
typedef struct
{
  PvRect rect;
  const PvBox *box;
  const PvItem *item;
  const PvBoxMarks *marks;
} PvTile;

/* pv-paint-boxes.c: the colour of the inside of a box with @shade. */
PvColour pv_paint_get_fill (const PvPaint *self, guint shade);

/* A new text with the amount that the picture is shaded by; NULL if it is by none, or that is not known. */
char *pv_tile_dup_amount (const PvTile *tile, const PvPaint *paint);

/* A new text with the shape of the first output of @node; NULL if it has none, or that is not known. */
char *pv_paint_dup_shape (const PvPaint *self, guint node);

/* A new text for the second line of a node: mostly its op, or its shape if the name tells the op. */
char *pv_tile_dup_detail (const PvTile *tile, const PvPaint *paint);

/* pv-paint-tags.c: paints @badge to the left of @right, and moves that on. */
void pv_paint_tag (const PvPaint *self, PvPoint *right, PvBadge badge);

/* Paints small words on the borders, where they take no room from the name. @colour is that of a pin. */
void pv_paint_tags (const PvPaint *self, const PvTile *tile, PvColour colour);

/* pv-paint-groups.c: fills the box of a closed group in bands, one for each shade. */
void pv_paint_bands (const PvPaint *self, const PvTile *tile);

/* Paints the name, the main op and the badges of a closed group. */
void pv_paint_group_text (const PvPaint *self, const PvTile *tile);

/* Paints the title of an open group, on its @paper. */
void pv_paint_group_title (const PvPaint *self, const PvTile *tile, PvColour paper);

/* A new text with the group's share of the predicted time, or else with the amount that it is shaded by; NULL
 * if it has neither. */
char *pv_tile_dup_share (const PvTile *tile, const PvPaint *paint);

/* pv-paint-overview.c: paints the name of a node or a closed group at a size that can be read, and whatever
 * else then has room. */
void pv_paint_overview_text (const PvPaint *self, const PvTile *tile);

/* Where the parts of an exported picture go: a graph with its legend and its caption, or two side by side.
 * Sizes are in the pixels of a picture of full size. */
#pragma once

#include "ui/scene/paint/pv-paint.h"

#define PV_MIN_PAGE_SIDE 200
#define PV_MAX_PAGE_SIDE 8000

typedef struct
{
  const PvTheme *theme;
  PvSize size; /* with no width, the page is as large as what it holds */
  PvRect area; /* of the picture, or with no width all of it. It grows to hold the boxes that it cuts. */
  gboolean is_transparent;
  gboolean has_caption;
  const PvPicture *before; /* what goes to the left of the picture, or NULL */
} PvPageStyle;

typedef struct
{
  const PvPicture *picture;
  PvRect visible; /* of the picture: the boxes in this are painted */
  PvRect shown;   /* of the picture: what the page has room for */
  double zoom;
  PvRect graph; /* these are on the page */
  PvRect legend;
  PvRect column;
  GPtrArray *caption; /* its lines */
} PvPanel;

typedef struct
{
  const PvPageStyle *style;
  PvLabels *labels;
  PvSize size;
  PvPanel panels[2];
  guint n_panels;
} PvPage;

/* The space that a layout should be made for. */
PvSize pv_page_style_get_space (const PvPageStyle *self, gboolean has_two_pictures);

/* Any thread. The page of @picture, which borrows both arguments and has to be cleared. */
PvPage pv_page_make (const PvPicture *picture, const PvPageStyle *style);
void pv_page_clear (PvPage *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvPage, pv_page_clear)

/* Paints the page. @scale is how large it will be shown, which decides how much detail it gets. */
void pv_page_paint (const PvPage *self, PvPainter *painter, double scale);

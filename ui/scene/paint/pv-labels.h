/* Text that has been measured and cut to fit. Use each cache from one thread only. */
#pragma once

#include <pango/pango.h>

typedef enum
{
  PV_FONT_NAME,
  PV_FONT_DETAIL,
  PV_FONT_BADGE,
  PV_FONT_SHAPE,
  PV_N_FONTS,
} PvFont;

typedef struct
{
  double size;
  gboolean is_bold;
} PvFontStyle;

extern const PvFontStyle pv_font_styles[PV_N_FONTS];

typedef struct
{
  char *text; /* printable, and with an ellipsis where it was cut */
  PangoLayout *layout;
  double width;
  double baseline;
} PvLabel;

typedef struct PvLabels PvLabels;

PvLabels *pv_labels_new (void);
void pv_labels_free (PvLabels *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvLabels, pv_labels_free)

/* @text as it is cut to fit @max_width. The label belongs to @self, and is valid until the next call. */
const PvLabel *pv_labels_get (PvLabels *self, const char *text, PvFont font, double max_width);

/* A copy of @text, in which what neither a font nor XML takes is replaced. */
char *pv_dup_printable (const char *text);

/* The ops that can be drawn, with a search entry.
 *
 * Signals:
 *   chosen (op)
 */
#pragma once

#include <gtk/gtk.h>

#define PV_TYPE_PALETTE (pv_palette_get_type ())
G_DECLARE_FINAL_TYPE (PvPalette, pv_palette, PV, PALETTE, GtkBox)

/* What is dragged out of it: the name of an op. */
extern const GtkTargetEntry pv_palette_drag_target;

/* Shows a palette in a popover at @area of @parent. The result belongs to the popover, which goes away once
 * an op is chosen. With @needs_input, as at the end of a wire, it offers only ops that take one. */
PvPalette *pv_palette_pop_up (GtkWidget *parent, GdkRectangle area, gboolean needs_input);

/* Gives the search entry the focus. */
void pv_palette_focus (PvPalette *self);

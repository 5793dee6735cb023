/* A list model that holds nothing but a count. Cell data functions look a row up by its index, so only
 * the rows that are visible cost anything. */
#pragma once

#include <gtk/gtk.h>

#define PV_TYPE_ROWS (pv_rows_get_type ())
G_DECLARE_FINAL_TYPE (PvRows, pv_rows, PV, ROWS, GObject)

/* Gives @view a new model of @n_rows. */
void pv_rows_reset (GtkTreeView *view, guint n_rows);

/* Adds rows at the end, up to @n_rows. */
void pv_rows_grow (GtkTreeView *view, guint n_rows);

guint pv_rows_get_index (const GtkTreeIter *iter);

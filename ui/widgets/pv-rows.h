/* A list model that holds nothing but a count. Cell data functions look a row up by its index, so only
 * the rows that are visible cost anything. */
#pragma once

#include <gtk/gtk.h>

#define PV_TYPE_ROWS (pv_rows_get_type ())
G_DECLARE_FINAL_TYPE (PvRows, pv_rows, PV, ROWS, GObject)

/* Gives @view a new model of @n_rows. */
void pv_rows_reset (GtkTreeView *view, guint n_rows);

/* The same, but the view stays where it has been scrolled to, and a small change is cheap. */
void pv_rows_resize (GtkTreeView *view, guint n_rows);

guint pv_rows_get_index (const GtkTreeIter *iter);

/* The row under the pointer, and the one that the keys act on. Either may be G_MAXUINT. */
guint pv_rows_find_row (GtkTreeView *view, const GdkEventButton *event);
guint pv_rows_get_cursor (GtkTreeView *view);

/* Puts the cursor on a row, and scrolls to it. */
void pv_rows_select (GtkTreeView *view, guint row);

/* A view for such a model, without headers, whose rows are activated by one click. */
GtkTreeView *pv_rows_new_view (const char *name);

/* A column of text that is @width pixels wide, or with 0 takes the room that is left. */
GtkTreeViewColumn *pv_rows_add_column (GtkTreeView *view, int width, GtkTreeCellDataFunc func, gpointer data);

/* Which of its view's columns that is, from 0. */
guint pv_rows_get_column (GtkTreeViewColumn *column);

/* Columns that take the room that is left show their whole text under the pointer. */
void pv_rows_add_tooltips (GtkTreeView *view);

/* Makes a cell look like a link, with an empty @text for none. */
void pv_rows_set_link (GtkCellRenderer *cell, GtkWidget *view, const char *text);

/* For a scrolled window that is still being initialised. Rows with links are not selected, which would hide
 * them. The static @hint shows while there are no rows. */
void pv_rows_put_into (GtkTreeView *view, GtkScrolledWindow *window, const char *hint);

/* A list model that holds nothing but a count. Cell data functions look a row up by its index, so only
 * the rows that are visible cost anything. */
#pragma once

#include <gtk/gtk.h>

#define PV_TYPE_ROWS (pv_rows_get_type ())
G_DECLARE_FINAL_TYPE (PvRows, pv_rows, PV, ROWS, GObject)

/* Gives @view a new model of @n_rows. */
void pv_rows_reset (GtkTreeView *view, guint n_rows);

/* Makes the model of @view have @n_rows. The view stays where it has been scrolled to, and a small change is
 * cheap. */
void pv_rows_resize (GtkTreeView *view, guint n_rows);

/* The index of the row that @iter points to. */
guint pv_rows_get_index (const GtkTreeIter *iter);

/* The index of the row under the pointer, or G_MAXUINT if there is none. */
guint pv_rows_find_row (GtkTreeView *view, const GdkEventButton *event);

/* The index of the row that the keys act on, or G_MAXUINT if there is none. */
guint pv_rows_get_cursor (GtkTreeView *view);

/* Puts the cursor on a row, and scrolls to it. */
void pv_rows_select (GtkTreeView *view, guint row);

/* A floating view for a PvRows, without headers, whose rows are activated by one click. @name is for screen
 * readers. */
GtkTreeView *pv_rows_new_view (const char *name);

/* Adds a column of text that is @width pixels wide, or with 0 takes the room that is left. @func fills its
 * cells. The result belongs to @view. */
GtkTreeViewColumn *pv_rows_add_column (GtkTreeView *view, int width, GtkTreeCellDataFunc func, gpointer data);

/* The position in its view, from 0, of a @column that pv_rows_add_column() made. */
guint pv_rows_get_column (GtkTreeViewColumn *column);

/* Columns that take the room that is left show their whole text under the pointer. */
void pv_rows_add_tooltips (GtkTreeView *view);

/* Makes a cell look like a link, with an empty @text for none. */
void pv_rows_set_link (GtkCellRenderer *cell, GtkWidget *view, const char *text);

/* Makes @view the child of @window, which is still being initialised. Rows cannot be selected, since that
 * would hide their links. The static @hint shows while there are no rows. */
void pv_rows_put_into (GtkTreeView *view, GtkScrolledWindow *window, const char *hint);

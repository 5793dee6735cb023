#include "ui/pv-log-pane.h"

#include "ui/pv-rows.h"
#include "ui/pv-signal.h"
#include "ui/pv-style.h"

struct _PvLogPane
{
  GtkScrolledWindow parent_instance;

  GtkTreeView *view;
  GtkTreeViewColumn *column;
  GtkCellRenderer *stripe;
  GtkCellRenderer *text;

  PvRunner *runner;
  PvStage *stage;
  guint *colours; /* by device */
};

G_DEFINE_FINAL_TYPE (PvLogPane, pv_log_pane, GTK_TYPE_SCROLLED_WINDOW)

/* NULL for a row that the view still remembers while its model is being replaced. */
static const PvLogLine *
get_line (PvLogPane *self, guint index)
{
  const GArray *log = pv_runner_get_log (self->runner);

  return index < log->len ? pv_log_get_line (log, index) : NULL;
}

/* PV_NO_COLOUR for an ordinary line. */
static PvColour
get_text_colour (const PvLogLine *line, const PvStudy *study, const PvTheme *theme)
{
  switch (line->kind)
    {
    case PV_LOG_COPY:
    case PV_LOG_HOST_COPY:
      return pv_log_line_get_copy (line, study)->in_step ? theme->copy_text : theme->dim_text;
    case PV_LOG_NOTE:
      return theme->dim_text;
    case PV_LOG_EXTRA_COPY:
      return theme->copy_text;
    case PV_LOG_ERROR:
      return theme->error;
    default:
      return PV_NO_COLOUR;
    }
}

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvLogPane *self = data;
  const PvLogLine *line = get_line (self, pv_rows_get_index (iter));
  const PvStudy *study = pv_runner_get_study (self->runner);
  const PvTheme *theme = pv_style_get_theme (GTK_WIDGET (self));
  g_autofree char *text = NULL;
  PvColour colour;
  GdkRGBA rgba;

  if (!line)
    return;

  colour = get_text_colour (line, study, theme);
  if (cell == self->stripe && colour == PV_NO_COLOUR)
    colour = pv_theme_get_device_colour (theme, self->colours[study->placement->devices[line->index]]);
  if (cell == self->text)
    {
      text = pv_log_line_to_string (line, study);
      g_object_set (cell, "text", text, "weight",
                    line->kind == PV_LOG_RESULT ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
      colour = gtk_tree_selection_iter_is_selected (gtk_tree_view_get_selection (self->view), iter)
                   ? PV_NO_COLOUR
                   : colour;
    }
  rgba = pv_style_to_rgba (colour);
  g_object_set (cell, "foreground-rgba", colour == PV_NO_COLOUR ? NULL : &rgba, NULL);
}

static void
row_activated_cb (PvLogPane *self, GtkTreePath *path)
{
  const PvStudy *study = pv_runner_get_study (self->runner);
  guint node = pv_log_line_get_node (get_line (self, (guint) gtk_tree_path_get_indices (path)[0]), study);

  if (node != PV_NONE)
    pv_stage_reveal (self->stage, study->graph->nodes[node]->name);
}

/* Messages can be longer than the pane is wide. */
static gboolean
query_tooltip_cb (PvLogPane *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GtkTreePath) path = NULL;
  const PvLogLine *line = NULL;

  if (gtk_tree_view_get_tooltip_context (self->view, &x, &y, by_keyboard, NULL, &path, NULL))
    line = get_line (self, (guint) gtk_tree_path_get_indices (path)[0]);
  if (!line || !line->text)
    return FALSE;

  gtk_tooltip_set_text (tooltip, line->text);
  gtk_tree_view_set_tooltip_row (self->view, tooltip, path);
  return TRUE;
}

static void
log_reset_cb (PvLogPane *self)
{
  g_free (self->colours);
  self->colours = pv_palette_assign (pv_runner_get_study (self->runner)->machine);
  pv_rows_reset (self->view, pv_runner_get_log (self->runner)->len);
}

static void
log_grown_cb (PvLogPane *self)
{
  guint n_lines = pv_runner_get_log (self->runner)->len;
  g_autoptr (GtkTreePath) last = n_lines ? gtk_tree_path_new_from_indices ((int) n_lines - 1, -1) : NULL;

  pv_rows_grow (self->view, n_lines);
  if (last)
    gtk_tree_view_scroll_to_cell (self->view, last, NULL, TRUE, 1, 0);
}

void
pv_log_pane_attach (PvLogPane *self, PvRunner *runner, PvStage *stage)
{
  self->runner = g_object_ref (runner);
  self->stage = g_object_ref (stage);
  pv_listen (runner, "log-reset", log_reset_cb, self);
  pv_listen (runner, "log-grown", log_grown_cb, self);
}

static void
pv_log_pane_finalize (GObject *object)
{
  PvLogPane *self = PV_LOG_PANE (object);

  g_clear_object (&self->runner);
  g_clear_object (&self->stage);
  g_free (self->colours);
  G_OBJECT_CLASS (pv_log_pane_parent_class)->finalize (object);
}

static void
pv_log_pane_class_init (PvLogPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_log_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-log-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvLogPane, view);
  gtk_widget_class_bind_template_child (widget_class, PvLogPane, column);
  gtk_widget_class_bind_template_child (widget_class, PvLogPane, stripe);
  gtk_widget_class_bind_template_child (widget_class, PvLogPane, text);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, query_tooltip_cb);
}

static void
pv_log_pane_init (PvLogPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_tree_view_column_set_cell_data_func (self->column, self->stripe, fill_cell, self, NULL);
  gtk_tree_view_column_set_cell_data_func (self->column, self->text, fill_cell, self, NULL);
}

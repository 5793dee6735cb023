#include "ui/panes/pv-log-pane.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define CHARACTERS_BESIDE_NAME 110
#define MAX_CHARACTERS 400
#define MAX_ROWS_AT_ONCE 10000
#define LONG_LOG_DELAY_MS 60

struct _PvLogPane
{
  GtkScrolledWindow parent_instance;

  GtkTreeView *view;
  GtkTreeViewColumn *column;
  GtkCellRenderer *stripe;
  GtkCellRenderer *text;

  PvRunner *runner;
  PvGraphView *graph_view;
  guint *colours; /* by device */
  PvQuery *query;
  GArray *shown; /* guint: the lines that match it */
  guint n_seen;  /* of the log's lines */
  guint resize_source;
};

G_DEFINE_FINAL_TYPE (PvLogPane, pv_log_pane, GTK_TYPE_SCROLLED_WINDOW)

/* NULL for a row that the view still remembers until its model catches up. */
static const PvLogLine *
get_line (PvLogPane *self, guint index)
{
  const GArray *log = pv_runner_get_log (self->runner);
  guint line;

  if (index >= self->shown->len)
    return NULL;
  line = g_array_index (self->shown, guint, index);
  return line < log->len ? pv_log_get_line (log, line) : NULL;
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
    case PV_LOG_FEED_COPY:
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

/* The device ends a line of the log, out of sight if the name is long, so the margin repeats it. */
static void
fill_stripe (PvLogPane *self, const PvLogLine *line, const PvStudy *study, const PvTheme *theme)
{
  PvColour colour = get_text_colour (line, study, theme);
  const char *label = "";
  g_autofree char *text = NULL;
  GdkRGBA rgba;

  if (colour == PV_NO_COLOUR)
    {
      guint device = study->placement->devices[line->index];

      colour = pv_theme_get_device_colour (theme, self->colours[device]);
      label = study->machine->devices[device].label;
    }
  text = g_strconcat ("▍", label, NULL);
  rgba = pv_style_to_rgba (colour);
  g_object_set (self->stripe, "text", text, "foreground-rgba", &rgba, NULL);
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
    {
      g_object_set (cell, "text", "", NULL);
      return;
    }

  if (cell == self->stripe)
    {
      fill_stripe (self, line, study, theme);
      return;
    }

  text = pv_log_line_to_string (line, study);
  colour = gtk_tree_selection_iter_is_selected (gtk_tree_view_get_selection (self->view), iter)
               ? PV_NO_COLOUR
               : get_text_colour (line, study, theme);
  g_object_set (cell, "text", text, "weight",
                line->kind == PV_LOG_RESULT ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
  rgba = pv_style_to_rgba (colour);
  g_object_set (cell, "foreground-rgba", colour == PV_NO_COLOUR ? NULL : &rgba, NULL);
}

static void
row_activated_cb (PvLogPane *self, GtkTreePath *path)
{
  const PvStudy *study = pv_runner_get_study (self->runner);
  const PvLogLine *line = get_line (self, (guint) gtk_tree_path_get_indices (path)[0]);
  guint node = line ? pv_log_line_get_node (line, study) : PV_NONE;

  if (node != PV_NONE)
    pv_graph_view_reveal (self->graph_view, study->graph->nodes[node]->name);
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
find_new_lines (PvLogPane *self)
{
  const GArray *log = pv_runner_get_log (self->runner);

  pv_log_filter (log, self->n_seen, pv_runner_get_study (self->runner), self->query, self->shown);
  self->n_seen = log->len;
}

/* Returns its width. */
static int
fit_stripe (PvLogPane *self)
{
  const PvMachine *machine = pv_runner_get_study (self->runner)->machine;
  int widest = 0;

  gtk_cell_renderer_set_fixed_size (self->stripe, -1, -1);
  for (guint device = 0; device < machine->n_devices; device++)
    {
      g_autofree char *text = g_strconcat ("▍", machine->devices[device].label, NULL);
      int width;

      g_object_set (self->stripe, "text", text, NULL);
      gtk_cell_renderer_get_preferred_width (self->stripe, GTK_WIDGET (self->view), NULL, &width);
      widest = MAX (widest, width);
    }
  gtk_cell_renderer_set_fixed_size (self->stripe, widest, -1);
  return widest;
}

/* Measuring every line would take seconds, so this goes by the longest name. */
static void
fit_column (PvLogPane *self)
{
  const PvStudy *study = pv_runner_get_study (self->runner);
  const GArray *log = pv_runner_get_log (self->runner);
  gsize longest = 0;
  int width;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    longest = MAX (longest, strlen (study->graph->nodes[node]->name) + CHARACTERS_BESIDE_NAME);
  for (guint i = 0; i < log->len; i++)
    if (pv_log_get_line (log, i)->text)
      longest = MAX (longest, strlen (pv_log_get_line (log, i)->text));

  g_object_set (self->text, "text", "0", "ellipsize", PANGO_ELLIPSIZE_NONE, "width-chars",
                (int) MIN (longest, MAX_CHARACTERS), NULL);
  gtk_cell_renderer_get_preferred_width (self->text, GTK_WIDGET (self->view), NULL, &width);
  g_object_set (self->text, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", -1, NULL);
  gtk_tree_view_column_set_fixed_width (self->column, fit_stripe (self) + width);
}

static gboolean
resize_cb (gpointer data)
{
  PvLogPane *self = data;

  self->resize_source = 0;
  fit_column (self);
  pv_rows_resize (self->view, self->shown->len);
  return G_SOURCE_REMOVE;
}

/* GTK takes a frame's time to count 50,000 rows, so the canvas goes first. */
static void
schedule_resize (PvLogPane *self)
{
  gboolean is_long = self->shown->len > MAX_ROWS_AT_ONCE;

  g_clear_handle_id (&self->resize_source, g_source_remove);
  if (!is_long)
    self->resize_source = g_idle_add (resize_cb, self);
  else if (pv_graph_view_get_picture (self->graph_view))
    self->resize_source = g_timeout_add (LONG_LOG_DELAY_MS, resize_cb, self);
}

static void
picture_changed_cb (PvLogPane *self)
{
  if (self->shown->len > MAX_ROWS_AT_ONCE)
    schedule_resize (self);
}

static void
log_reset_cb (PvLogPane *self)
{
  g_free (self->colours);
  self->colours = pv_palette_assign (pv_runner_get_study (self->runner)->machine);
  g_array_set_size (self->shown, 0);
  self->n_seen = 0;
  gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (self->view));
  find_new_lines (self);

  gtk_widget_queue_draw (GTK_WIDGET (self->view));
  schedule_resize (self);
}

static void
log_grown_cb (PvLogPane *self)
{
  g_autoptr (GtkTreePath) last = NULL;

  find_new_lines (self);
  if (!pv_runner_is_running (self->runner))
    fit_column (self);
  pv_rows_resize (self->view, self->shown->len);
  if (self->shown->len == 0)
    return;
  last = gtk_tree_path_new_from_indices ((int) self->shown->len - 1, -1);
  gtk_tree_view_scroll_to_cell (self->view, last, NULL, TRUE, 1, 0);
}

static void
forget_rows (PvLogPane *self)
{
  pv_rows_reset (self->view, 0);
}

void
pv_log_pane_filter (PvLogPane *self, GtkEntry *entry)
{
  g_return_if_fail (PV_IS_LOG_PANE (self));
  g_return_if_fail (GTK_IS_ENTRY (entry));

  g_autoptr (GError) error = NULL;
  PvQuery *query = pv_query_new (gtk_entry_get_text (entry), &error);

  pv_style_set_class (GTK_WIDGET (entry), "error", query == NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (entry), query ? NULL : error->message);
  if (!query)
    return;

  pv_query_free (self->query);
  self->query = query;
  forget_rows (self);
  log_reset_cb (self);
}

static void
save_chosen_cb (GtkWidget *pane, GFile *file)
{
  PvLogPane *self = PV_LOG_PANE (pane);

  pv_workspace_write (
      pv_graph_view_get_workspace (self->graph_view), file,
      pv_log_print (pv_runner_get_log (self->runner), self->shown, pv_runner_get_study (self->runner)));
}

void
pv_log_pane_save (PvLogPane *self)
{
  g_return_if_fail (PV_IS_LOG_PANE (self));

  static const PvFileKind kinds[] = {
    { .name = N_ ("Log"), .patterns = "*.log" },
    { 0 },
  };

  pv_choose_to_save (GTK_WIDGET (self),
                     pv_query_is_empty (self->query) ? _ ("Save the Log") : _ ("Save the Lines that Match"),
                     kinds, pv_workspace_get_file (pv_graph_view_get_workspace (self->graph_view)),
                     save_chosen_cb);
}

void
pv_log_pane_attach (PvLogPane *self, PvRunner *runner, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_LOG_PANE (self));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->runner = g_object_ref (runner);
  self->graph_view = g_object_ref (graph_view);
  pv_listen (pv_graph_view_get_workspace (graph_view), "opened", forget_rows, self);
  pv_listen (graph_view, "picture-changed", picture_changed_cb, self);
  pv_listen (runner, "log-reset", log_reset_cb, self);
  pv_listen (runner, "log-grown", log_grown_cb, self);
}

static void
pv_log_pane_dispose (GObject *object)
{
  g_clear_handle_id (&PV_LOG_PANE (object)->resize_source, g_source_remove);
  G_OBJECT_CLASS (pv_log_pane_parent_class)->dispose (object);
}

static void
pv_log_pane_finalize (GObject *object)
{
  PvLogPane *self = PV_LOG_PANE (object);

  g_clear_object (&self->runner);
  g_clear_object (&self->graph_view);
  g_free (self->colours);
  pv_query_free (self->query);
  g_array_unref (self->shown);
  G_OBJECT_CLASS (pv_log_pane_parent_class)->finalize (object);
}

static void
pv_log_pane_class_init (PvLogPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pv_log_pane_dispose;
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
  self->query = pv_query_new ("", NULL);
  self->shown = g_array_new (FALSE, FALSE, sizeof (guint));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_tree_view_column_set_cell_data_func (self->column, self->stripe, fill_cell, self, NULL);
  gtk_tree_view_column_set_cell_data_func (self->column, self->text, fill_cell, self, NULL);
}

#include "ui/dialogs/pv-compare-dialog.h"

#include "core/base/pv-text.h"
#include "core/jobs/pv-compare.h"
#include "ui/scene/paint/pv-painter.h"
#include "ui/widgets/pv-progress-bar.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define PROGRESS_INTERVAL_MS 50
#define BAR_HEIGHT 18
#define SECTION_GAP 12
#define NANOSECONDS_IN_MS 1e6

enum
{
  COLUMN_DEVICE,
  COLUMN_BAR,
  COLUMN_COMPUTING,
  COLUMN_COPYING,
  COLUMN_OTHER,
  COLUMN_TOTAL,
  N_COLUMNS,
};

struct _PvCompareDialog
{
  GtkDialog parent_instance;

  GtkStack *pages;
  GtkProgressBar *progress_bar;
  GtkGrid *chart;
  GtkLabel *summary;

  PvWorkspace *workspace;
  PvStudy *study;
  PvJob *job; /* NULL once it is done */
  int n_rows;
};

G_DEFINE_FINAL_TYPE (PvCompareDialog, pv_compare_dialog, GTK_TYPE_DIALOG)

typedef struct
{
  PvStudy *study;
  GArray *trials; /* the result: a PvTrial for each device */
} Comparison;

/* The parts are shares of the bar's width. */
typedef struct
{
  guint colour; /* the device's place in the palette */
  double computing;
  double copying;
  double other;
  double predicted;
} Bar;

/* Returns where the next part starts. Any part at all gets a pixel. */
static double
draw_part (PvPainter *painter, double x, double width, PvColour colour)
{
  width = MAX (width, width > 0);
  painter->box (painter, (PvRect){ .x = x, .width = width, .height = BAR_HEIGHT }, 0, colour, PV_NO_STROKE);
  return x + width;
}

static gboolean
draw_bar_cb (GtkWidget *area, cairo_t *cr, const Bar *bar)
{
  const PvTheme *theme = pv_style_get_theme (area);
  PvColour colour = pv_theme_get_device_colour (theme, bar->colour);
  PvPainter painter = pv_painter_for_cairo (cr);
  double width = gtk_widget_get_allocated_width (area) - 3;
  double x = draw_part (&painter, 0, bar->computing * width, colour);

  x = draw_part (&painter, x, bar->copying * width, theme->copy);
  draw_part (&painter, x, bar->other * width, theme->border);
  if (bar->predicted > 0)
    painter.box (
        &painter,
        (PvRect){ .x = 1, .y = 1, .width = MAX (bar->predicted * width, 1), .height = BAR_HEIGHT - 2 }, 0,
        PV_NO_COLOUR, (PvStroke){ .colour = colour, .width = 2, .style = PV_LINE_DASHED });
  return GDK_EVENT_STOP;
}

static GtkWidget *
add_text (PvCompareDialog *self, int column, int width, const char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "visible", TRUE, "label", text, "xalign",
                                   column > COLUMN_BAR ? 1.0 : 0.0, "wrap", width > 1, NULL);

  if (style)
    pv_style_set_class (label, style, TRUE);
  gtk_grid_attach (self->chart, label, column, self->n_rows, width, 1);
  return label;
}

static void
add_bar (PvCompareDialog *self, guint device, Bar bar)
{
  g_autofree guint *colours = pv_palette_assign (self->study->machine);
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "visible", TRUE, "hexpand", TRUE, "height-request",
                                  BAR_HEIGHT, "valign", GTK_ALIGN_CENTER, NULL);

  bar.colour = colours[device];
  g_object_set_data_full (G_OBJECT (area), "bar", g_memdup2 (&bar, sizeof bar), g_free);
  g_signal_connect (area, "draw", G_CALLBACK (draw_bar_cb), g_object_get_data (G_OBJECT (area), "bar"));
  add_text (self, COLUMN_DEVICE, 1, self->study->machine->devices[device].label, NULL);
  gtk_grid_attach (self->chart, area, COLUMN_BAR, self->n_rows, 1, 1);
}

static void
add_times (PvCompareDialog *self, const PvTrial *trial, const PvPhaseTimes *times, double longest)
{
  double other = pv_phase_times_get_length (times) - times->computing - times->copying;
  const double figures[] = { times->computing, times->copying, MAX (other, 0), times->total };

  add_bar (self, trial->device,
           (Bar){ .computing = times->computing / longest,
                  .copying = times->copying / longest,
                  .other = other / longest });
  for (guint i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      g_autofree char *text = pv_text_duration (figures[i] * NANOSECONDS_IN_MS);

      add_text (self, COLUMN_COMPUTING + (int) i, 1, text, NULL);
    }
  self->n_rows++;
}

static void
add_prediction (PvCompareDialog *self, const PvTrial *trial, double longest)
{
  g_autofree char *time = pv_text_duration (trial->predicted * NANOSECONDS_IN_MS);

  add_bar (self, trial->device, (Bar){ .predicted = trial->predicted / longest });
  add_text (self, COLUMN_COMPUTING, COLUMN_TOTAL - COLUMN_COMPUTING, _ ("predicted, since it is simulated"),
            "dim-label");
  add_text (self, COLUMN_TOTAL, 1, time, NULL);
  self->n_rows++;
}

static void
add_phase (PvCompareDialog *self, const GArray *trials, gboolean is_set_up)
{
  PvLongest longest = pv_compare_find_longest (trials);

  if (is_set_up)
    gtk_widget_set_margin_top (add_text (self, COLUMN_DEVICE, 2, _ ("Set-up, once"), "heading"), SECTION_GAP);
  else
    {
      add_text (self, COLUMN_DEVICE, 2, _ ("Each step"), "heading");
      add_text (self, COLUMN_COMPUTING, 1, _ ("Computing"), "heading");
      add_text (self, COLUMN_COPYING, 1, _ ("Copying"), "heading");
      add_text (self, COLUMN_OTHER, 1, _ ("Other"), "heading");
      add_text (self, COLUMN_TOTAL, 1, _ ("Total"), "heading");
    }
  self->n_rows++;

  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);

      if (trial->is_measured && is_set_up)
        add_times (self, trial, &trial->set_up, longest.set_up);
      else if (trial->is_measured)
        add_times (self, trial, &trial->step, longest.step);
      else if (trial->predicted > 0 && !is_set_up)
        add_prediction (self, trial, longest.step);
      if (!trial->remark || is_set_up || trial->predicted > 0)
        continue;
      if (!trial->is_measured)
        gtk_widget_set_valign (
            add_text (self, COLUMN_DEVICE, 1, self->study->machine->devices[trial->device].label, NULL),
            GTK_ALIGN_START);
      add_text (self, COLUMN_BAR, N_COLUMNS - 1, trial->remark, "dim-label");
      self->n_rows++;
    }
}

static void
compared_cb (gpointer dialog, gpointer data, const GError *error)
{
  PvCompareDialog *self = dialog;
  const Comparison *comparison = data;
  const GArray *trials = comparison->trials;
  g_autofree char *summary = NULL;
  gboolean has_figures = FALSE;

  self->job = NULL;

  for (guint i = 0; i < trials->len; i++)
    if (g_array_index (trials, PvTrial, i).is_measured)
      {
        has_figures = TRUE;
        pv_workspace_add_timings (self->workspace, g_array_index (trials, PvTrial, i).timeline);
      }
  add_phase (self, trials, FALSE);
  if (has_figures)
    add_phase (self, trials, TRUE);
  summary = pv_compare_summarise (trials, self->study->machine);
  gtk_label_set_text (self->summary, summary);
  gtk_stack_set_visible_child_name (self->pages, "chart");
}

static gboolean
compare_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Comparison *comparison = data;
  PvRunOptions options = {
    .n_steps = PV_COMPARE_STEPS,
    .seed = g_random_int (),
  };

  comparison->trials = pv_compare (comparison->study, &options, progress);
  return !g_cancellable_set_error_if_cancelled (progress->cancellable, error);
}

static void
show_progress_cb (gpointer dialog, gpointer data)
{
  PvCompareDialog *self = dialog;

  pv_progress_bar_update (self->progress_bar, pv_job_get_progress (self->job));
}

static void
free_comparison (gpointer data)
{
  Comparison *comparison = data;

  pv_study_unref (comparison->study);
  g_clear_pointer (&comparison->trials, g_array_unref);
  g_free (comparison);
}

static void
pv_compare_dialog_dispose (GObject *object)
{
  PvCompareDialog *self = PV_COMPARE_DIALOG (object);

  pv_job_abandon (&self->job);
  G_OBJECT_CLASS (pv_compare_dialog_parent_class)->dispose (object);
}

static void
pv_compare_dialog_finalize (GObject *object)
{
  PvCompareDialog *self = PV_COMPARE_DIALOG (object);

  pv_study_unref (self->study);
  g_object_unref (self->workspace);
  G_OBJECT_CLASS (pv_compare_dialog_parent_class)->finalize (object);
}

static void
pv_compare_dialog_class_init (PvCompareDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pv_compare_dialog_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_compare_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-compare-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PvCompareDialog, pages);
  gtk_widget_class_bind_template_child (widget_class, PvCompareDialog, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, PvCompareDialog, chart);
  gtk_widget_class_bind_template_child (widget_class, PvCompareDialog, summary);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_destroy);
}

static void
pv_compare_dialog_init (PvCompareDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  pv_widget_prepare_window (GTK_WINDOW (self));
}

void
pv_compare_dialog_show (GtkWindow *parent, PvWorkspace *workspace)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  static const PvJobKind kind = {
    .work = compare_in_thread,
    .done = compared_cb,
    .tick = show_progress_cb,
    .tick_ms = PROGRESS_INTERVAL_MS,
    .free_data = free_comparison,
  };
  PvCompareDialog *self =
      g_object_new (PV_TYPE_COMPARE_DIALOG, "transient-for", parent, "use-header-bar", TRUE, NULL);
  Comparison *comparison = g_new0 (Comparison, 1);

  self->workspace = g_object_ref (workspace);
  self->study = pv_study_ref (pv_workspace_get_study (workspace));
  comparison->study = pv_study_ref (self->study);
  self->job = pv_job_start (&kind, self, comparison);
  gtk_window_present (GTK_WINDOW (self));
}

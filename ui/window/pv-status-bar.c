#include "ui/window/pv-status-bar.h"

#include "core/study/pv-open-inputs.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-progress-bar.h"
#include "ui/widgets/pv-setting-controls.h"
#include "ui/widgets/pv-style.h"

struct _PvStatusBar
{
  GtkBox parent_instance;

  GtkLabel *summary_label;
  GtkWidget *progress_box;
  GtkProgressBar *progress_bar;
  GtkWidget *cancel_button;
  GtkLabel *prediction_label;
  GtkWidget *sizes_button;
  GtkMenuButton *runtime_button;
  const PvSetting *offered; /* the settings whose runtimes its menu has */

  PvWorkspace *workspace;
  PvGraphView *graph_view;
  PvRunner *runner;
  PvSearchController *search_controller;
};

G_DEFINE_FINAL_TYPE (PvStatusBar, pv_status_bar, GTK_TYPE_BOX)

/* That of a load, a search or a calibration. NULL if none is under way. */
static PvProgressSink *
get_cancellable_work (PvStatusBar *self)
{
  PvProgressSink *loading = pv_workspace_get_watch (self->workspace);

  return loading ? loading : pv_search_controller_get_watch (self->search_controller);
}

/* Returns FALSE, and leaves the bar as it was, if no work has anything to report. */
static gboolean
fill_progress_bar (PvStatusBar *self)
{
  PvProgressSink *work = get_cancellable_work (self);
  PvProgressSink *run = pv_runner_get_progress (self->runner);

  if (work && pv_progress_bar_update (self->progress_bar, work))
    return TRUE;
  if (!work && !pv_graph_view_get_picture (self->graph_view))
    {
      g_object_set (self->progress_bar, "fraction", 1.0, "text", _ ("Laying out"), NULL);
      return TRUE;
    }
  return run && pv_progress_bar_update (self->progress_bar, run);
}

static void
update_progress (PvStatusBar *self)
{
  gtk_widget_set_visible (self->progress_box, fill_progress_bar (self));
  gtk_widget_set_visible (self->cancel_button, get_cancellable_work (self) != NULL);
}

static char *
dup_summary (PvStatusBar *self)
{
  const PvDifference *difference = pv_graph_view_get_overlay (self->graph_view)->difference;
  gboolean has_baseline = pv_graph_view_has_baseline (self->graph_view);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  g_autofree char *summary =
      pv_study_dup_summary (study, picture && picture->study->graph == study->graph ? picture->n_hidden : 0);
  g_autofree char *change = NULL;

  if (!difference || (!has_baseline && pv_difference_is_empty (difference)))
    return g_steal_pointer (&summary);

  change = pv_difference_dup_summary (difference);
  if (has_baseline)
    return g_strdup_printf (_ ("%s  ·  since the baseline: %s"), summary, change);
  return g_strdup_printf (_ ("%s  ·  just now: %s"), summary, change);
}

static void
update_summary (PvStatusBar *self)
{
  g_autofree char *summary = dup_summary (self);

  gtk_label_set_text (self->summary_label, summary);
}

static char *
explain_prediction (const PvPrediction *prediction)
{
  g_autofree char *range = pv_prediction_dup_range (prediction);
  g_autofree char *basis = pv_prediction_dup_basis (prediction);

  return range ? g_strconcat (range, "\n", basis, NULL) : g_steal_pointer (&basis);
}

static void
update_prediction (PvStatusBar *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  const PvPrediction *prediction;
  g_autofree char *summary = NULL;
  g_autofree char *tooltip = NULL;
  g_autofree char *text = NULL;

  if (pv_study_is_slow_to_predict (study))
    {
      gtk_label_set_text (self->prediction_label, _ ("Predicting…"));
      return;
    }

  prediction = pv_study_get_prediction (study);
  if (!prediction)
    {
      g_object_set (self->prediction_label, "label", "", "visible", FALSE, NULL);
      return;
    }

  summary = pv_prediction_dup_summary (prediction);
  tooltip = explain_prediction (prediction);
  if (pv_prediction_count_measured (prediction) > 0)
    text = g_strdup_printf (_ ("Predicted from measured ops: %s"), summary);
  else
    text = g_strdup_printf (_ ("Predicted step: %s"), summary);
  g_object_set (self->prediction_label, "label", text, "tooltip-text", tooltip, "visible", TRUE, NULL);
  pv_style_set_class (GTK_WIDGET (self->prediction_label), "problem", prediction->schedule->overflow > 0);
}

static void
workspace_changed_cb (PvStatusBar *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  g_autofree char *sizes = pv_study_describe_sizes (study);

  g_object_set (self->sizes_button, "label", sizes ? sizes : "", "visible", sizes != NULL, NULL);
  update_prediction (self);
  update_summary (self);
  update_progress (self);
}

static void
offer_runtimes (PvStatusBar *self, const PvFramework *framework)
{
  PvSettings settings = pv_settings_new (framework->settings);
  g_autoptr (GMenuModel) runtimes =
      pv_setting_new_menu (pv_settings_find (&settings, PV_SETTING_RUNTIME), "win.runtime");

  gtk_menu_button_set_menu_model (self->runtime_button, runtimes);
  self->offered = framework->settings;
}

void
pv_status_bar_show_runtime (PvStatusBar *self, const PvFramework *framework, const PvSettingChoice *runtime)
{
  g_autofree char *tooltip = NULL;

  g_return_if_fail (PV_IS_STATUS_BAR (self));

  if (self->offered != framework->settings)
    offer_runtimes (self, framework);
  tooltip = g_strdup_printf ("%s %s\n%s", framework->title, framework->release, _ (runtime->description));
  g_object_set (self->runtime_button, "label", _ (runtime->title), "tooltip-text", tooltip, NULL);
}

void
pv_status_bar_attach (PvStatusBar *self, PvGraphView *graph_view, PvRunner *runner,
                      PvSearchController *search_controller)
{
  g_return_if_fail (PV_IS_STATUS_BAR (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (search_controller));

  self->workspace = g_object_ref (pv_graph_view_get_workspace (graph_view));
  self->graph_view = g_object_ref (graph_view);
  self->runner = g_object_ref (runner);
  self->search_controller = g_object_ref (search_controller);

  pv_listen (self->workspace, "changed", workspace_changed_cb, self);
  pv_listen (graph_view, "predicted", update_prediction, self);
  pv_listen (graph_view, "picture-changed", update_summary, self);
  pv_listen (graph_view, "picture-changed", update_progress, self);
  pv_listen (self->workspace, "state-changed", update_progress, self);
  pv_listen (self->workspace, "progressed", update_progress, self);
  pv_listen (runner, "state-changed", update_progress, self);
  pv_listen (runner, "progressed", update_progress, self);
  pv_listen (search_controller, "state-changed", update_progress, self);
  pv_listen (search_controller, "progressed", update_progress, self);
}

static void
pv_status_bar_finalize (GObject *object)
{
  PvStatusBar *self = PV_STATUS_BAR (object);

  g_clear_object (&self->workspace);
  g_clear_object (&self->graph_view);
  g_clear_object (&self->runner);
  g_clear_object (&self->search_controller);
  G_OBJECT_CLASS (pv_status_bar_parent_class)->finalize (object);
}

static void
pv_status_bar_class_init (PvStatusBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_status_bar_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-status-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, summary_label);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, progress_box);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, prediction_label);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, sizes_button);
  gtk_widget_class_bind_template_child (widget_class, PvStatusBar, runtime_button);
}

static void
pv_status_bar_init (PvStatusBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

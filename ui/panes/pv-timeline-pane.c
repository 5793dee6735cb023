#include "ui/panes/pv-timeline-pane.h"

#include <math.h>

#include "core/cost/pv-timeline-predicted.h"
#include "core/formats/pv-trace.h"
#include "ui/scene/paint/pv-gantt.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-style.h"

#define ZOOM_STEP 1.4
#define SHORTEST_STRETCH 500 /* nanoseconds */
#define KEY_ZOOM_STEP 2
#define PAN_STEPS_IN_VIEW 10

struct _PvTimelinePane
{
  GtkStack parent_instance;

  GtkToggleButton *predicted_button;
  GtkToggleButton *step_button;
  GtkToggleButton *set_up_button;
  GtkLabel *summary;
  GtkWidget *chart;
  GtkAdjustment *stretch; /* the part on show, in nanoseconds */

  PvRunner *runner;
  PvGraphView *graph_view;
  PvStudy *study;        /* that the next was made of */
  PvTimeline *predicted; /* NULL until it is needed */
  PvEvidence *evidence;
  PvTimeline *observed; /* of that, for when there is no run of ours */
  PvLabels *labels;
  const PvSpan *cursor; /* where the arrow keys go on from */
};

G_DEFINE_FINAL_TYPE (PvTimelinePane, pv_timeline_pane, GTK_TYPE_STACK)

static const PvTimeline *
get_measured (PvTimelinePane *self)
{
  return pv_runner_get_timeline (self->runner) ? pv_runner_get_timeline (self->runner) : self->observed;
}

static const PvTimeline *
get_timeline (PvTimelinePane *self)
{
  return gtk_toggle_button_get_active (self->predicted_button) ? self->predicted : get_measured (self);
}

/* FALSE if there is no timeline, or the picture is not yet that of its placement. */
static gboolean
get_gantt (PvTimelinePane *self, PvGantt *gantt)
{
  const PvTimeline *timeline = get_timeline (self);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  *gantt = (PvGantt){
    .paint = { .labels = self->labels,
               .theme = pv_style_get_theme (self->chart),
               .picture = picture,
               .visible = { .width = gtk_widget_get_allocated_width (self->chart),
                            .height = gtk_widget_get_allocated_height (self->chart) },
               .is_selected = pv_graph_view_get_selected (self->graph_view) },
    .timeline = timeline,
    .shows_set_up = gtk_toggle_button_get_active (self->set_up_button),
    .start = gtk_adjustment_get_value (self->stretch),
    .length = gtk_adjustment_get_page_size (self->stretch),
  };
  return timeline && picture && pv_placement_is_alike (picture->study->placement, timeline->placement);
}

static void
show_stretch (PvTimelinePane *self, const PvGantt *gantt, double start, double length)
{
  double duration = pv_gantt_get_duration (gantt);

  gtk_adjustment_configure (self->stretch, CLAMP (start, 0, duration - length), 0, duration,
                            length / PAN_STEPS_IN_VIEW, length, length);
}

static void
zoom (PvTimelinePane *self, const PvGantt *gantt, double around, double factor)
{
  double length = MIN (MAX (gantt->length / factor, SHORTEST_STRETCH), pv_gantt_get_duration (gantt));

  show_stretch (self, gantt, around - (around - gantt->start) * length / gantt->length, length);
}

static void
phase_changed_cb (PvTimelinePane *self)
{
  g_autofree char *summary = NULL;
  PvGantt gantt;

  get_gantt (self, &gantt);
  self->cursor = NULL;
  gtk_stack_set_visible_child_name (GTK_STACK (self), gantt.timeline ? "chart" : "empty");
  if (!gantt.timeline)
    return;
  summary = pv_timeline_summarise (gantt.timeline, gantt.shows_set_up);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_size_request (self->chart, -1, (int) pv_gantt_get_height (&gantt));
  show_stretch (self, &gantt, 0, pv_gantt_get_duration (&gantt));
  gtk_widget_queue_draw (self->chart);
}

/* A graph of constants has all its work in the set-up. */
static void
run_changed_cb (PvTimelinePane *self)
{
  const PvTimeline *timeline = get_measured (self);

  gtk_widget_set_sensitive (GTK_WIDGET (self->step_button), timeline != NULL);
  gtk_widget_set_sensitive (GTK_WIDGET (self->set_up_button), timeline && !timeline->observer);
  if (!timeline)
    gtk_toggle_button_set_active (self->predicted_button, TRUE);
  else if (pv_timeline_sum (timeline, FALSE, FALSE) > 0)
    gtk_toggle_button_set_active (self->step_button, TRUE);
  else
    gtk_toggle_button_set_active (self->set_up_button, TRUE);
  phase_changed_cb (self);
}

static void
update_observed (PvTimelinePane *self)
{
  const PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));

  if (study->evidence == self->evidence && (!self->observed || self->observed->placement == study->placement))
    return;
  g_clear_pointer (&self->observed, pv_timeline_unref);
  g_clear_pointer (&self->evidence, pv_evidence_unref);
  if (study->evidence)
    {
      self->evidence = pv_evidence_ref (study->evidence);
      self->observed = pv_evidence_dup_timeline (study->evidence, study->placement, study->step);
    }
  run_changed_cb (self);
}

static void
forget_prediction (PvTimelinePane *self)
{
  g_clear_pointer (&self->predicted, pv_timeline_unref);
  g_clear_pointer (&self->study, pv_study_unref);
}

static void
update_prediction (PvTimelinePane *self)
{
  PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));
  const PvPrediction *prediction =
      gtk_widget_get_mapped (GTK_WIDGET (self)) ? pv_study_get_prediction (study) : NULL;

  if (prediction && self->study && prediction == pv_study_get_prediction (self->study))
    return;

  forget_prediction (self);
  if (prediction)
    {
      self->study = pv_study_ref (study);
      self->predicted = pv_timeline_new_predicted (study->placement, prediction);
    }
  if (gtk_toggle_button_get_active (self->predicted_button))
    phase_changed_cb (self);
}

/* The cursor if it is still selected, else the first span that is, else NULL. */
static const PvSpan *
find_selected_span (PvTimelinePane *self, const PvGantt *gantt)
{
  const PvSpan *first = pv_gantt_find_selected (gantt);

  if (first && self->cursor && pv_gantt_is_selected (gantt, self->cursor))
    return self->cursor;
  return first;
}

static void
bring_into_view (PvTimelinePane *self, const PvGantt *gantt, const PvSpan *span)
{
  double start = pv_gantt_get_span_start (gantt, span);
  double end = start + (double) (span->end - span->start);

  if (start > gantt->start + gantt->length || end < gantt->start)
    show_stretch (self, gantt, start - gantt->length / 2, gantt->length);
}

static void
selection_changed_cb (PvTimelinePane *self)
{
  PvGantt gantt;

  self->cursor = get_gantt (self, &gantt) ? find_selected_span (self, &gantt) : NULL;
  if (self->cursor)
    bring_into_view (self, &gantt, self->cursor);
  gtk_widget_queue_draw (self->chart);
}

static void
select_span (PvTimelinePane *self, const PvGantt *gantt, const PvSpan *span)
{
  self->cursor = span;
  if (span)
    pv_graph_view_reveal (self->graph_view, gantt->paint.picture->study->graph->nodes[span->nodes[0]]->name);
  else
    pv_graph_view_select (self->graph_view, NULL, 0, FALSE);
}

static gboolean
draw_cb (PvTimelinePane *self, cairo_t *cr)
{
  PvPainter painter = pv_painter_for_cairo (cr);
  PvGantt gantt;

  if (get_gantt (self, &gantt))
    {
      gantt.paint.painter = &painter;
      pv_gantt_paint (&gantt);
    }
  if (gtk_widget_has_visible_focus (self->chart))
    gtk_render_focus (gtk_widget_get_style_context (self->chart), cr, 0, 0, gantt.paint.visible.width,
                      gantt.paint.visible.height);
  return GDK_EVENT_STOP;
}

static gboolean
button_pressed_cb (PvTimelinePane *self, const GdkEventButton *event)
{
  const PvLane *lane;
  PvGantt gantt;

  /* First, since it commits what was being typed, and that replaces the prediction. */
  gtk_widget_grab_focus (self->chart);
  if (event->button != GDK_BUTTON_PRIMARY || !get_gantt (self, &gantt))
    return GDK_EVENT_PROPAGATE;
  select_span (self, &gantt, pv_gantt_find_span (&gantt, (PvPoint){ .x = event->x, .y = event->y }, &lane));
  return GDK_EVENT_STOP;
}

/* As on the canvas, Ctrl zooms and Shift pans. The plain wheel is left to scroll through the lanes. */
static gboolean
scrolled_cb (PvTimelinePane *self, const GdkEventScroll *event)
{
  double down = event->direction == GDK_SCROLL_SMOOTH
                    ? event->delta_y
                    : (event->direction == GDK_SCROLL_DOWN) - (event->direction == GDK_SCROLL_UP);
  double right = event->direction == GDK_SCROLL_SMOOTH
                     ? event->delta_x
                     : (event->direction == GDK_SCROLL_RIGHT) - (event->direction == GDK_SCROLL_LEFT);
  PvGantt gantt;

  if (!get_gantt (self, &gantt))
    return GDK_EVENT_PROPAGATE;
  if (event->state & GDK_CONTROL_MASK)
    zoom (self, &gantt, pv_gantt_get_time_at (&gantt, event->x), pow (ZOOM_STEP, -down));
  else if ((event->state & GDK_SHIFT_MASK) || fabs (right) > fabs (down))
    show_stretch (self, &gantt, gantt.start + (right + down) * gantt.length / PAN_STEPS_IN_VIEW,
                  gantt.length);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean
key_pressed_cb (PvTimelinePane *self, const GdkEventKey *event)
{
  int direction = (event->keyval == GDK_KEY_Right) - (event->keyval == GDK_KEY_Left);
  int closer =
      (event->keyval == GDK_KEY_plus || event->keyval == GDK_KEY_equal) - (event->keyval == GDK_KEY_minus);
  const PvSpan *next;
  PvGantt gantt;

  if (!get_gantt (self, &gantt) || (direction == 0 && closer == 0))
    return GDK_EVENT_PROPAGATE;

  next = direction ? pv_gantt_find_neighbour (&gantt, self->cursor, direction) : NULL;
  if (next)
    select_span (self, &gantt, next);
  else if (closer)
    zoom (self, &gantt,
          self->cursor ? pv_gantt_get_span_start (&gantt, self->cursor) : gantt.start + gantt.length / 2,
          pow (KEY_ZOOM_STEP, closer));
  return GDK_EVENT_STOP;
}

static gboolean
query_tooltip_cb (PvTimelinePane *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const PvLane *lane = NULL;
  PvGantt gantt;
  const PvSpan *span = NULL;
  g_autofree char *text = NULL;

  if (get_gantt (self, &gantt))
    span = pv_gantt_find_span (&gantt, (PvPoint){ .x = x, .y = y }, &lane);
  if (span)
    text = pv_timeline_describe_span (gantt.timeline, lane, span);

  gtk_tooltip_set_text (
      tooltip, text ? text : _ ("Click a bar to select its node. Ctrl+wheel zooms, and Shift+wheel pans."));
  return TRUE;
}

static void
trace_chosen_cb (GtkWidget *pane, GFile *file)
{
  PvTimelinePane *self = PV_TIMELINE_PANE (pane);
  const PvTimeline *timeline = get_timeline (self);
  PvWorkspace *workspace = pv_graph_view_get_workspace (self->graph_view);
  g_autoptr (GError) error = NULL;

  if (!timeline)
    return;
  if (!pv_workspace_check_output (workspace, file, PV_CONTENT_OTHER, &error)
      || !pv_trace_write (g_file_peek_path (file), timeline, &error))
    pv_workspace_warn_printf (workspace, _ ("The trace could not be written: %s"), error->message);
}

static void
save_clicked_cb (PvTimelinePane *self)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("Trace for Perfetto"), .patterns = "*.json" },
    { 0 },
  };

  pv_choose_to_save (GTK_WIDGET (self), _ ("Save the Trace"), kinds,
                     pv_workspace_get_file (pv_graph_view_get_workspace (self->graph_view)), trace_chosen_cb);
}

void
pv_timeline_pane_attach (PvTimelinePane *self, PvRunner *runner, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_TIMELINE_PANE (self));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->runner = g_object_ref (runner);
  self->graph_view = g_object_ref (graph_view);
  pv_listen (runner, "state-changed", run_changed_cb, self);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update_observed, self);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update_prediction, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update_prediction), NULL);
  pv_listen (graph_view, "selection-changed", selection_changed_cb, self);
}

static void
pv_timeline_pane_finalize (GObject *object)
{
  PvTimelinePane *self = PV_TIMELINE_PANE (object);

  forget_prediction (self);
  g_clear_pointer (&self->observed, pv_timeline_unref);
  g_clear_pointer (&self->evidence, pv_evidence_unref);
  g_clear_object (&self->runner);
  g_clear_object (&self->graph_view);
  pv_labels_free (self->labels);
  G_OBJECT_CLASS (pv_timeline_pane_parent_class)->finalize (object);
}

static void
pv_timeline_pane_class_init (PvTimelinePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_timeline_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-timeline-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, predicted_button);
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, step_button);
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, set_up_button);
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, summary);
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, chart);
  gtk_widget_class_bind_template_child (widget_class, PvTimelinePane, stretch);
  gtk_widget_class_bind_template_callback (widget_class, button_pressed_cb);
  gtk_widget_class_bind_template_callback (widget_class, draw_cb);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_queue_draw);
  gtk_widget_class_bind_template_callback (widget_class, key_pressed_cb);
  gtk_widget_class_bind_template_callback (widget_class, phase_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, query_tooltip_cb);
  gtk_widget_class_bind_template_callback (widget_class, save_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, scrolled_cb);
}

static void
pv_timeline_pane_init (PvTimelinePane *self)
{
  self->labels = pv_labels_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

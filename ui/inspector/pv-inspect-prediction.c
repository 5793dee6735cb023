#include "ui/inspector/pv-inspector.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define MAX_DEVICES_SHOWN 16

static void
add_memory (PvForm *form, const PvPrediction *prediction, guint device)
{
  double used = prediction->schedule->used[device];
  double capacity = prediction->workload->capacities[device];
  g_autofree char *text = pv_prediction_dup_memory (prediction, device);
  GtkWidget *bar;

  pv_form_add_device (form, NULL, device, text);
  if (isinf (capacity))
    return;
  bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "fraction", used < capacity ? used / capacity : 1.0, NULL);
  pv_style_set_class (bar, "overflowing", used > capacity);
  pv_widget_describe (bar, text);
  pv_form_add (form, NULL, bar);
}

void
pv_inspect_prediction (PvForm *form)
{
  g_return_if_fail (form != NULL);

  const PvPrediction *prediction = pv_study_get_prediction (form->picture->study);
  g_autofree char *time = NULL;
  g_autofree char *range = NULL;
  g_autofree char *basis = NULL;
  guint count = 0;

  if (!prediction)
    return;

  time = pv_prediction_dup_time (prediction);
  range = pv_prediction_dup_range (prediction);
  basis = pv_prediction_dup_basis (prediction);
  pv_form_add_heading (form, _ ("Predicted step"));
  pv_form_add_text (form, NULL, time, NULL);
  if (range)
    pv_form_add_text (form, NULL, range, "detail");
  pv_form_add_expander (form, _ ("Assumptions"), basis);
  pv_form_add_heading (form, _ ("Predicted memory"));
  for (guint device = 0; device < prediction->workload->n_devices; device++)
    if ((prediction->schedule->used[device] > 0 || prediction->workload->n_devices <= MAX_DEVICES_SHOWN)
        && count++ < MAX_DEVICES_SHOWN)
      add_memory (form, prediction, device);
  pv_form_add_overflow (form, count, MAX_DEVICES_SHOWN);
}

#include "core/study/pv-presets.h"

#include "core/device/pv-machine-edit.h"
#include "core/study/pv-open.h"

static const struct
{
  const char *label;
  const char *machine;
  guint ps_tasks;
} presets[] = {
  { .label = N_ ("This Computer"), .machine = "local" },
  { .label = N_ ("CPU Only"), .machine = "CPU:0" },
  { .label = N_ ("1 GPU"), .machine = "CPU:0,GPU:0" },
  { .label = N_ ("2 GPUs"), .machine = "CPU:0,GPU:0,GPU:1" },
  { .label = N_ ("4 GPUs"), .machine = "CPU:0,GPU:0,GPU:1,GPU:2,GPU:3" },
  { .label = N_ ("8 GPUs"), .machine = "CPU:0,GPU:0,GPU:1,GPU:2,GPU:3,GPU:4,GPU:5,GPU:6,GPU:7" },
  { .label = N_ ("Worker with Parameter Servers"),
    .machine = "/job:worker/cpu:0,/job:worker/gpu:0,/job:ps/task:0/cpu:0,/job:ps/task:1/cpu:0",
    .ps_tasks = 2 },
  { .label = N_ ("The Devices That This File Names"), .machine = "auto" },
};

const char *
pv_preset_get_label (guint index)
{
  return index < G_N_ELEMENTS (presets) ? _ (presets[index].label) : NULL;
}

PvDocument *
pv_preset_apply (guint index, const PvStudy *study, GError **error)
{
  g_autoptr (PvDocument) document = NULL;

  g_return_val_if_fail (index < G_N_ELEMENTS (presets), NULL);

  document = pv_document_copy (study->document);
  if (!g_str_equal (presets[index].machine, "auto"))
    pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, presets[index].ps_tasks);
  pv_document_take_machine (document,
                            pv_open_machine (presets[index].machine, document, study->typing, NULL, error));
  return document->machine ? g_steal_pointer (&document) : NULL;
}

PvDocument *
pv_preset_set_ps_tasks (const PvDocument *self, guint n_tasks, GError **error)
{
  g_autoptr (PvDocument) document = pv_document_copy (self);
  g_autofree PvDeviceName *tasks = g_new (PvDeviceName, n_tasks + 1);

  pv_device_name_parse ("/job:worker", &tasks[0]);
  for (guint task = 0; task < n_tasks; task++)
    {
      pv_device_name_parse ("/job:ps", &tasks[task + 1]);
      pv_device_name_set (&tasks[task + 1], PV_FIELD_TASK, (gint32) task);
    }

  pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, n_tasks);
  if (n_tasks > 0)
    pv_document_take_machine (document, pv_machine_add_for (self->machine, tasks, n_tasks + 1, error));
  return document->machine ? g_steal_pointer (&document) : NULL;
}

#include "core/frameworks/tensorflow/files/pv-tf-observation.h"

#include <string.h>

#include "core/frameworks/tensorflow/files/pv-events.h"

#define LOCAL_TASK "/job:localhost/replica:0/task:0"
#define LOCAL_CPU LOCAL_TASK "/device:CPU:0"
#define ALL_STREAMS "/stream:all"

const char *
pv_observation_add_timed_device (PvObservation *self, const char *title, gboolean *has_kernels)
{
  g_autofree char *local = NULL;

  *has_kernels = g_str_has_suffix (title, ALL_STREAMS);
  if (!*has_kernels)
    return pv_observation_add_device (self, title);

  local = g_strdup_printf (LOCAL_TASK "%.*s", (int) (strlen (title) - strlen (ALL_STREAMS)), title);
  return pv_observation_add_device (self, local);
}

/* Of the last step that was recorded. */
static gboolean
add_events (PvObservation *self, GBytes *content, GError **error)
{
  g_autoptr (GArray) enclosures = pv_events_read (content, error);

  if (!enclosures)
    return FALSE;
  for (guint i = enclosures->len; i-- > 0 && self->sightings->len == 0;)
    {
      const PvEnclosure *enclosure = &g_array_index (enclosures, PvEnclosure, i);

      if (enclosure->kind != PV_TF_RUN_METADATA)
        continue;
      if (!pv_observation_add_run (self, enclosure->content, error))
        return FALSE;
    }
  return TRUE;
}

/* @if_empty gets what to say if the content turns out to tell nothing. */
static gboolean
add_content (PvObservation *self, GBytes *content, const char **if_empty, GError **error)
{
  PvTfFormat kind = pv_tf_sniff (content);

  if (kind == PV_TF_RUN_METADATA || kind == PV_TF_EVENTS)
    {
      self->is_of_run = TRUE;
      *if_empty = _ ("it has neither step statistics nor partition graphs. Ask for them in the RunOptions");
      if (kind == PV_TF_EVENTS)
        return add_events (self, content, error);
      return pv_observation_add_run (self, content, error);
    }
  if (pv_timeline_json_sniff (content))
    {
      self->is_of_run = TRUE;
      *if_empty = _ ("it is a trace for Chrome's viewer, but none of its events is an op on a device of "
                     "TensorFlow's. Those that tensorflow.python.client.timeline writes open here");
      return pv_observation_add_timeline (self, content, error);
    }
  *if_empty = _ ("no line in it gives the device of a node. TensorFlow logs those after "
                 "tf.debugging.set_log_device_placement(True)");
  return pv_observation_add_log (self, content, error);
}

PvObservation *
pv_tf_read_observation (GBytes *content, const char *title, const PvDiagnoser *diagnoser, GError **error)
{
  g_autoptr (PvObservation) self = pv_observation_new (title, diagnoser);
  const char *if_empty;

  if (!add_content (self, content, &if_empty, error))
    return NULL;
  if (self->sightings->len == 0 && self->refusals->len == 0 && self->cards->len == 0)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, if_empty);
      return NULL;
    }
  if (self->devices->len == 0)
    pv_observation_add_device (self, LOCAL_CPU);
  return g_steal_pointer (&self);
}

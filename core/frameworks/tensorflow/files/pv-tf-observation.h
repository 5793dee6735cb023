/* Reads what TensorFlow said that it did. */
#pragma once

#include "core/formats/pv-observation.h"
#include "core/frameworks/tensorflow/files/pv-refusal.h"

/* Any thread. A new observation of a log, an error, a timeline, a RunMetadata, or an event file with one.
 * Fails if it says nothing of any node or card. */
PvObservation *pv_tf_read_observation (GBytes *content, const char *title, const PvDiagnoser *diagnoser,
                                       GError **error);

/* The device whose times are recorded under @title, or NULL. A GPU's own clock is under
 * "/device:GPU:0/stream:all", which sets @has_kernels; its single streams only repeat that. */
const char *pv_observation_add_timed_device (PvObservation *self, const char *title, gboolean *has_kernels);

/* Adds what the text of a log or of an error says of nodes, devices and cards. */
gboolean pv_observation_add_log (PvObservation *self, GBytes *content, GError **error);

/* Adds the devices, times and transfers in a RunMetadata. */
gboolean pv_observation_add_run (PvObservation *observation, GBytes *content, GError **error);

/* Adds the devices and times in the JSON of TensorFlow's timeline module. */
gboolean pv_observation_add_timeline (PvObservation *self, GBytes *content, GError **error);

/* Whether it is the JSON that TensorFlow's timeline module writes for Chrome's trace viewer. */
gboolean pv_timeline_json_sniff (GBytes *content);

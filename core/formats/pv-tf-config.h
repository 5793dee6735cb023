/* The description of a cluster that TensorFlow takes from the variable TF_CONFIG. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"

/* Whether @json looks like a TF_CONFIG. */
gboolean pv_tf_config_sniff (const json_t *json);

/* A machine, owned by the caller, with a planned CPU for each task, the one under "task" first. A TF_CONFIG
 * says nothing of GPUs. */
PvMachine *pv_tf_config_read (json_t *json, GError **error);

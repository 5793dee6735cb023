/* The description of a cluster that TensorFlow takes from the variable TF_CONFIG. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"

gboolean pv_tf_config_sniff (const json_t *json);

/* A planned CPU for each task, the one under "task" first. It says nothing of GPUs. */
PvMachine *pv_tf_config_read (json_t *json, GError **error);

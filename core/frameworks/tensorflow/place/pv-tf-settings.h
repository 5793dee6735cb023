/* What the user can set of how TensorFlow places a graph. */
#pragma once

#include "core/frameworks/pv-settings.h"

/* The places of the settings among their definitions. */
enum
{
  PV_TF_SOFT_PLACEMENT,
  PV_TF_PS_TASKS,
  PV_TF_RUNTIME,
};

/* The two ways in which TensorFlow runs a graph. They place it differently; see docs/runtimes.md. */
typedef enum
{
  PV_RUNTIME_FUNCTION,
  PV_RUNTIME_SESSION,
} PvRuntime;

extern const PvSetting pv_tf_settings[];

static inline PvRuntime
pv_tf_get_runtime (const PvSettings *settings)
{
  return (PvRuntime) settings->values[PV_TF_RUNTIME];
}

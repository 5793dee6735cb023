#include "core/frameworks/tensorflow/place/pv-tf-settings.h"

#include "core/frameworks/tensorflow/place/pv-function-runtime.h"

static const struct
{
  const char *key;
  const char *title;
  const char *description;
} runtimes[] = {
  [PV_RUNTIME_SESSION] = {
    .key = "session",
    .title = N_ ("Run in a Session"),
    .description = N_ ("As a TensorFlow 1 Session places the whole graph, before anything is optimised."),
  },
  [PV_RUNTIME_FUNCTION] = {
    .key = "function",
    .title = N_ ("Called from Python"),
    .description = N_ ("As TensorFlow 2 places and optimises a tf.function, or a SavedModel that Python has loaded."),
  },
};

const char *
pv_runtime_get_key (PvRuntime runtime)
{
  return runtimes[runtime].key;
}

gboolean
pv_runtime_parse (const char *key, PvRuntime *runtime, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++)
    if (g_ascii_strcasecmp (key, runtimes[i].key) == 0)
      {
        *runtime = (PvRuntime) i;
        return TRUE;
      }
  return pv_fail (error, PV_ERROR_USAGE, _ ("a runtime is 'function' or 'session', not '%s'"), key);
}

const char *
pv_runtime_get_title (PvRuntime runtime)
{
  return _ (runtimes[runtime].title);
}

const char *
pv_runtime_get_description (PvRuntime runtime)
{
  return _ (runtimes[runtime].description);
}

PvRuntime
pv_runtime_choose (const PvGraph *graph, const PvSource *source)
{
  if (pv_source_is_saved_model (source) && pv_graph_wraps_functions (graph))
    return PV_RUNTIME_FUNCTION;
  return pv_graph_takes_resources (graph) ? PV_RUNTIME_FUNCTION : PV_RUNTIME_SESSION;
}

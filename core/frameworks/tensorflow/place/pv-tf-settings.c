#include "core/frameworks/tensorflow/place/pv-tf-settings.h"

#include "core/document/pv-source.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"
#include "core/frameworks/tensorflow/place/pv-function-runtime.h"

static const PvSettingChoice runtimes[] = {
  [PV_RUNTIME_FUNCTION] = {
    .key = "function",
    .title = N_ ("Called from Python"),
    .menu_label = N_ ("Called from _Python, as a tf.function"),
    .description = N_ ("As TensorFlow 2 places and optimises a tf.function, or a SavedModel that Python has loaded."),
  },
  [PV_RUNTIME_SESSION] = {
    .key = "session",
    .title = N_ ("Run in a Session"),
    .menu_label = N_ ("Run in a _Session, as in TensorFlow 1"),
    .description = N_ ("As a TensorFlow 1 Session places the whole graph, before anything is optimised."),
  },
  { 0 },
};

/* The way in which people run such a graph. */
static guint
choose_runtime (const PvGraph *graph, const PvSource *source)
{
  if (pv_source_is_saved_model (source) && pv_graph_wraps_functions (graph))
    return PV_RUNTIME_FUNCTION;
  return pv_graph_takes_resources (graph) ? PV_RUNTIME_FUNCTION : PV_RUNTIME_SESSION;
}

const PvSetting pv_tf_settings[] = {
  [PV_TF_SOFT_PLACEMENT] = {
    .key = "soft_placement",
    .role = PV_SETTING_LENIENCE,
    .usual = TRUE,
    .title = N_ ("Soft placement"),
    .description = N_ ("allow_soft_placement: move a node that cannot have the device it asks for, instead of failing"),
    .option = "strict",
    .option_help = N_ ("Turn soft placement off"),
  },
  [PV_TF_PS_TASKS] = {
    .key = "ps_tasks",
    .role = PV_SETTING_PARAMETER_SERVERS,
    .largest = PV_MAX_DEVICES - 1,
    .title = N_ ("Parameter servers"),
    .description = N_ ("As replica_device_setter does; 0 turns it off"),
    .option = "ps-tasks",
    .option_value = "N",
    .option_help = N_ ("Spread the variables over N parameter servers"),
  },
  [PV_TF_RUNTIME] = {
    .key = "runtime",
    .role = PV_SETTING_RUNTIME,
    .usual = PV_RUNTIME_SESSION,
    .title = N_ ("How TensorFlow runs the graph"),
    .option = "runtime",
    .option_value = "function|session",
    .option_help = N_ ("How TensorFlow runs the graph: called from Python, or in a Session"),
    .choices = runtimes,
    .choices_in_words = N_ ("a runtime is 'function' or 'session'"),
    .choose = choose_runtime,
  },
  { 0 },
};

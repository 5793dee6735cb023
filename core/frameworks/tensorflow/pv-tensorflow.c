#include "core/frameworks/tensorflow/pv-tensorflow.h"

#include "core/formats/pv-pins-text.h"
#include "core/frameworks/tensorflow/expand/pv-expand.h"
#include "core/frameworks/tensorflow/files/pv-graphdef.h"
#include "core/frameworks/tensorflow/files/pv-keras.h"
#include "core/frameworks/tensorflow/files/pv-locate.h"
#include "core/frameworks/tensorflow/files/pv-tf-observation.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"
#include "core/frameworks/tensorflow/files/pv-weights.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/frameworks/tensorflow/optimise/pv-turns.h"
#include "core/frameworks/tensorflow/place/pv-cautions.h"
#include "core/frameworks/tensorflow/place/pv-diagnosis.h"
#include "core/frameworks/tensorflow/place/pv-hazards.h"
#include "core/frameworks/tensorflow/place/pv-tf-settings.h"
#include "core/frameworks/tensorflow/pv-stages.h"
#include "core/frameworks/tensorflow/run/pv-initialisers.h"
#include "core/frameworks/tensorflow/run/pv-tf-script.h"
#include "core/frameworks/tensorflow/write/pv-tf-write-back.h"

static PvObservation *
read_observation (GBytes *content, const char *title, GError **error)
{
  return pv_tf_read_observation (content, title, &pv_tf_diagnoser, error);
}

static char *
dup_pin_code (const PvStudy *study)
{
  g_autoptr (GArray) pins = pv_pins_dup_array (study->document->pins);

  return pv_pins_to_python (pins);
}

static const PvFramework tensorflow = {
  .id = "tensorflow",
  .title = "TensorFlow",
  .release = "2.22.1",
  .ops = &pv_tf_ops,
  .settings = pv_tf_settings,
  .reading = {
    .patterns = "*.pb *.pbtxt *.meta *tfevents* *.keras *.h5",
    .formats = pv_tf_formats,
    .usual_signature = "serving_default",
    .locate_and_read = pv_locate_and_read,
    .convert = pv_keras_convert,
    .list_versions = pv_locate_versions,
    .check = pv_tf_check_format,
    .read_source = pv_tf_read_source,
    .guess_format = pv_tf_guess_format,
    .list_companions = pv_tf_list_companions,
    .dup_weights_digest = pv_tf_dup_weights_digest,
    .read_library = pv_graphdef_read_library,
    .print_nodes = pv_graphdef_print_nodes,
    .read_nodes = pv_graphdef_read_nodes,
    .sniff_observation = pv_timeline_json_sniff,
    .read_observation = read_observation,
  },
  .placing = {
    .expand = pv_graph_expand,
    .list_default_targets = pv_tf_list_default_targets,
    .adjust_requests = pv_tf_adjust_requests,
    .needs_file_shapes = pv_tf_is_called_as_function,
    .place = pv_tf_place,
.places_without_shapes = TRUE,
    .is_placed_by = pv_tf_is_placed_by,
    .optimise = pv_tf_optimise,
    .find_loops = pv_tf_find_loops,
    .list_hazards = pv_list_hazards,
    .add_cautions = pv_study_add_cautions,
  },
  .jobs = {
    .read_weights = pv_study_read_weights,
    .find_initialisers = pv_tf_find_initialisers,
    .write_script = pv_tf_write_script,
    .dup_weights_caution = pv_study_dup_weights_caution,
    .write_back = pv_tf_write_back,
    .get_copy_extension = pv_tf_get_copy_extension,
    .dup_pin_code = dup_pin_code,
  },
};

const PvFramework *
pv_tensorflow_get (void)
{
  return &tensorflow;
}

#include "core/frameworks/onnx/pv-onnx.h"

#include "core/frameworks/onnx/evidence/pv-onnx-observation.h"
#include "core/frameworks/onnx/files/pv-onnx-source.h"
#include "core/frameworks/onnx/ops/pv-onnx-ops.h"
#include "core/frameworks/onnx/pv-onnx-stages.h"
#include "core/frameworks/onnx/run/pv-onnx-script.h"
#include "core/frameworks/onnx/run/pv-onnx-weights.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"
#include "core/frameworks/onnx/write/pv-onnx-name-rules.h"
#include "core/frameworks/onnx/write/pv-onnx-write-back.h"

static const PvFramework onnx = {
  .id = "onnx",
  .title = "ONNX Runtime",
  .release = pv_onnx_release,
  .ops = &pv_onnx_ops,
  .settings = pv_onnx_settings,
  .reading = {
    .patterns = "*.onnx",
    .formats = pv_onnx_formats,
    .sniff = pv_onnx_sniff,
    .locate_and_read = pv_onnx_locate_and_read,
    .list_versions = pv_onnx_list_versions,
    .check = pv_onnx_check_format,
    .read_source = pv_onnx_read_source,
    .guess_format = pv_onnx_guess_format,
    .list_companions = pv_onnx_list_companions,
    .dup_weights_digest = pv_onnx_dup_weights_digest,
    .read_library = pv_onnx_read_library,
    .sniff_observation = pv_onnx_sniff_observation,
    .read_observation = pv_onnx_read_observation,
  },
  .placing = {
    .expand = pv_onnx_expand,
    .list_default_targets = pv_onnx_list_default_targets,
    .adjust_requests = pv_onnx_adjust_requests,
    .needs_file_shapes = pv_onnx_is_optimised,
    .place = pv_onnx_place_document,
    .is_placed_by = pv_onnx_is_placed_by,
    .optimise = pv_onnx_optimise_step,
    .find_loops = pv_onnx_find_loops,
    .list_hazards = pv_onnx_list_hazards,
    .add_cautions = pv_onnx_add_cautions,
  },
  .jobs = {
    .read_weights = pv_onnx_read_weights,
    .write_script = pv_onnx_write_script,
    .write_back = pv_onnx_write_back,
    .get_copy_extension = pv_onnx_get_copy_extension,
    .dup_pin_code = pv_onnx_dup_pin_code,
  },
};

const PvFramework *
pv_onnx_get (void)
{
  return &onnx;
}

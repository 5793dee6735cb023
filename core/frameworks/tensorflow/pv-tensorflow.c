#include "core/frameworks/tensorflow/pv-tensorflow.h"

#include "core/frameworks/tensorflow/files/pv-graphdef.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"

static const PvOpSet *
get_ops (void)
{
  return &pv_tf_ops;
}

const PvFramework pv_tensorflow = {
  .id = "tensorflow",
  .get_ops = get_ops,
  .read_library = pv_graphdef_read_library,
};

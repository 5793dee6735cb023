#include "core/frameworks/onnx/tables/pv-onnx-proto.h"

#include "core/proto/pv-proto-fields.h"

/* One field a line reads better than the formatter's packing. */
/* clang-format off */

/* These two hold themselves, through others. */
static const PvProtoField graph[7], type[6];

static const PvProtoField entry[] = {
  ONE ("key", PV_ONNX_ENTRY_KEY, STRING),
  ONE ("value", PV_ONNX_ENTRY_VALUE, BYTES),
  END,
};

static const PvProtoField dim[] = {
  ONE ("dim_value", PV_ONNX_DIM_SIZE, INT64),
  ONE ("dim_param", PV_ONNX_DIM_NAME, STRING),
  END,
};

static const PvProtoField shape[] = { MANY_OF ("dim", PV_ONNX_SHAPE_DIM, dim), END };

static const PvProtoField tensor_type[] = {
  ONE ("elem_type", PV_ONNX_HELD_ELEMENT, INT32),
  ONE_OF ("shape", PV_ONNX_HELD_SHAPE, shape),
  END,
};

static const PvProtoField wrapper_type[] = { ONE_OF ("elem_type", PV_ONNX_HELD_ELEMENT, type), END };

static const PvProtoField map_type[] = {
  ONE ("key_type", PV_ONNX_MAP_KEY, INT32),
  ONE_OF ("value_type", PV_ONNX_MAP_VALUE, type),
  END,
};

static const PvProtoField type[] = {
  ONE_OF ("tensor_type", PV_ONNX_TYPE_TENSOR, tensor_type),
  ONE_OF ("sequence_type", PV_ONNX_TYPE_SEQUENCE, wrapper_type),
  ONE_OF ("map_type", PV_ONNX_TYPE_MAP, map_type),
  ONE_OF ("sparse_tensor_type", PV_ONNX_TYPE_SPARSE_TENSOR, tensor_type),
  ONE_OF ("optional_type", PV_ONNX_TYPE_OPTIONAL, wrapper_type),
  END,
};

static const PvProtoField value_info[] = {
  ONE ("name", PV_ONNX_INFO_NAME, STRING),
  ONE_OF ("type", PV_ONNX_INFO_TYPE, type),
  END,
};

static const PvProtoField tensor[] = {
  MANY ("dims", PV_ONNX_TENSOR_DIMS, INT64),
  ONE ("data_type", PV_ONNX_TENSOR_TYPE, INT32),
  BULK ("float_data", PV_ONNX_TENSOR_FLOATS),
  BULK ("int32_data", PV_ONNX_TENSOR_INT32S),
  MANY ("string_data", PV_ONNX_TENSOR_STRINGS, BYTES),
  BULK ("int64_data", PV_ONNX_TENSOR_INT64S),
  ONE ("name", PV_ONNX_TENSOR_NAME, STRING),
  BULK ("raw_data", PV_ONNX_TENSOR_RAW),
  BULK ("double_data", PV_ONNX_TENSOR_DOUBLES),
  BULK ("uint64_data", PV_ONNX_TENSOR_UINT64S),
  MANY_OF ("external_data", PV_ONNX_TENSOR_EXTERNAL, entry),
  ONE ("data_location", PV_ONNX_TENSOR_LOCATION, INT32),
  END,
};

static const PvProtoField sparse_tensor[] = {
  ONE_OF ("values", PV_ONNX_SPARSE_VALUES, tensor),
  MANY ("dims", PV_ONNX_SPARSE_DIMS, INT64),
  END,
};

static const PvProtoField attribute[] = {
  ONE ("name", PV_ONNX_ATTR_NAME, STRING),
  ONE ("f", PV_ONNX_ATTR_FLOAT, FLOAT),
  ONE ("i", PV_ONNX_ATTR_INT, INT64),
  ONE ("s", PV_ONNX_ATTR_STRING, BYTES),
  ONE_OF ("t", PV_ONNX_ATTR_TENSOR, tensor),
  ONE_OF ("g", PV_ONNX_ATTR_GRAPH, graph),
  MANY ("floats", PV_ONNX_ATTR_FLOATS, FLOAT),
  MANY ("ints", PV_ONNX_ATTR_INTS, INT64),
  MANY ("strings", PV_ONNX_ATTR_STRINGS, BYTES),
  ONE_OF ("tp", PV_ONNX_ATTR_TYPE_PROTO, type),
  ONE ("type", PV_ONNX_ATTR_KIND, INT32),
  ONE ("ref_attr_name", PV_ONNX_ATTR_REFERENCE, STRING),
  ONE_OF ("sparse_tensor", PV_ONNX_ATTR_SPARSE_TENSOR, sparse_tensor),
  END,
};

static const PvProtoField node[] = {
  MANY ("input", PV_ONNX_NODE_INPUTS, STRING),
  MANY ("output", PV_ONNX_NODE_OUTPUTS, STRING),
  ONE ("name", PV_ONNX_NODE_NAME, STRING),
  ONE ("op_type", PV_ONNX_NODE_OP_TYPE, STRING),
  MANY_OF ("attribute", PV_ONNX_NODE_ATTR, attribute),
  ONE ("domain", PV_ONNX_NODE_DOMAIN, STRING),
  ONE ("overload", PV_ONNX_NODE_OVERLOAD, STRING),
  MANY_OF ("metadata_props", PV_ONNX_NODE_METADATA, entry),
  END,
};

static const PvProtoField graph[] = {
  MANY_OF ("node", PV_ONNX_GRAPH_NODE, node),
  MANY_OF ("initializer", PV_ONNX_GRAPH_INITIALISER, tensor),
  MANY_OF ("input", PV_ONNX_GRAPH_INPUT, value_info),
  MANY_OF ("output", PV_ONNX_GRAPH_OUTPUT, value_info),
  MANY_OF ("value_info", PV_ONNX_GRAPH_VALUE_INFO, value_info),
  MANY_OF ("sparse_initializer", PV_ONNX_GRAPH_SPARSE_INITIALISER, sparse_tensor),
  END,
};

static const PvProtoField function[] = {
  ONE ("name", PV_ONNX_FUNCTION_NAME, STRING),
  MANY ("input", PV_ONNX_FUNCTION_INPUT, STRING),
  MANY ("output", PV_ONNX_FUNCTION_OUTPUT, STRING),
  MANY_OF ("node", PV_ONNX_FUNCTION_NODE, node),
  ONE ("domain", PV_ONNX_FUNCTION_DOMAIN, STRING),
  MANY_OF ("attribute_proto", PV_ONNX_FUNCTION_DEFAULT, attribute),
  MANY_OF ("value_info", PV_ONNX_FUNCTION_VALUE_INFO, value_info),
  ONE ("overload", PV_ONNX_FUNCTION_OVERLOAD, STRING),
  END,
};

static const PvProtoField opset[] = {
  ONE ("domain", PV_ONNX_OPSET_DOMAIN, STRING),
  ONE ("version", PV_ONNX_OPSET_VERSION, INT64),
  END,
};

const PvProtoField pv_onnx_model_proto[] = {
  ONE ("ir_version", PV_ONNX_MODEL_IR_VERSION, INT64),
  ONE ("producer_name", PV_ONNX_MODEL_PRODUCER, BYTES),
  ONE_OF ("graph", PV_ONNX_MODEL_GRAPH, graph),
  MANY_OF ("opset_import", PV_ONNX_MODEL_OPSET, opset),
  MANY_OF ("functions", PV_ONNX_MODEL_FUNCTION, function),
  END,
};
/* clang-format on */

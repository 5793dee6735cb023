#include "core/frameworks/tensorflow/files/pv-tf-schema.h"

#include <string.h>

#include "core/proto/pv-proto-fields.h"

static int
dtype_from_name (const char *name)
{
  g_autofree char *upper = g_ascii_strup (name, -1);
  gboolean is_ref = g_str_has_suffix (upper, "_REF");
  PvDType dtype;

  if (!g_str_has_prefix (upper, "DT_"))
    return -1;
  if (g_str_equal (upper, "DT_INVALID"))
    return PV_DTYPE_UNKNOWN;

  if (is_ref)
    upper[strlen (upper) - strlen ("_REF")] = '\0';
  dtype = pv_dtype_from_name (upper + MIN (strlen (upper), strlen ("DT_")));
  if (dtype == PV_DTYPE_UNKNOWN)
    return -1;
  return (int) dtype + (is_ref ? PV_DTYPE_REF_OFFSET : 0);
}

static char *
dtype_to_name (int number)
{
  gboolean is_ref = number > PV_DTYPE_REF_OFFSET;
  const char *symbol = pv_dtype_get_symbol ((PvDType) (is_ref ? number - PV_DTYPE_REF_OFFSET : number));

  if (!symbol)
    return NULL;
  return g_strconcat ("DT_", symbol, is_ref ? "_REF" : "", NULL);
}

static const struct
{
  const char *name;
  int number;
} full_type_ids[] = {
  { "TFT_UNSET", 0 },
  { "TFT_VAR", 1 },
  { "TFT_ANY", 2 },
  { "TFT_PRODUCT", PV_TFT_PRODUCT },
  { "TFT_NAMED", 4 },
  { "TFT_FOR_EACH", 20 },
  { "TFT_CALLABLE", 100 },
  { "TFT_BOOL", 200 },
  { "TFT_UINT8", 201 },
  { "TFT_UINT16", 202 },
  { "TFT_UINT32", 203 },
  { "TFT_UINT64", 204 },
  { "TFT_INT8", 205 },
  { "TFT_INT16", 206 },
  { "TFT_INT32", 207 },
  { "TFT_INT64", 208 },
  { "TFT_HALF", 209 },
  { "TFT_FLOAT", 210 },
  { "TFT_DOUBLE", 211 },
  { "TFT_COMPLEX64", 212 },
  { "TFT_COMPLEX128", 213 },
  { "TFT_STRING", PV_TFT_STRING },
  { "TFT_BFLOAT16", 215 },
  { "TFT_TENSOR", PV_TFT_TENSOR },
  { "TFT_ARRAY", PV_TFT_ARRAY },
  { "TFT_OPTIONAL", PV_TFT_OPTIONAL },
  { "TFT_LITERAL", 1003 },
  { "TFT_ENCODED", 1004 },
  { "TFT_SHAPE_TENSOR", 1005 },
  { "TFT_DATASET", PV_TFT_DATASET },
  { "TFT_RAGGED", PV_TFT_RAGGED },
  { "TFT_ITERATOR", PV_TFT_ITERATOR },
  { "TFT_MUTEX_LOCK", PV_TFT_MUTEX_LOCK },
  { "TFT_LEGACY_VARIANT", 10203 },
};

static int
full_type_from_name (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (full_type_ids); i++)
    if (g_ascii_strcasecmp (name, full_type_ids[i].name) == 0)
      return full_type_ids[i].number;
  return -1;
}

static char *
full_type_to_name (int number)
{
  for (guint i = 0; i < G_N_ELEMENTS (full_type_ids); i++)
    if (full_type_ids[i].number == number)
      return g_strdup (full_type_ids[i].name);
  return NULL;
}

static int
accept_any_name (const char *name)
{
  return 0;
}

static char *
give_no_name (int number)
{
  return NULL;
}

/* For a field whose value nothing reads or prints. */
static const PvProtoEnum unread_enum = { accept_any_name, give_no_name };

static const PvProtoEnum dtypes = { dtype_from_name, dtype_to_name };
static const PvProtoEnum full_types = { full_type_from_name, full_type_to_name };

/* One field a line reads better than the formatter's packing. */
/* clang-format off */

/* These three hold themselves, directly or through others. */
static const PvProtoField attr_value[11], tensor[19], full_type[5];

static const PvProtoField dim[] = { ONE ("size", PV_DIM_SIZE, INT64), ONE ("name", 2, STRING), END };

static const PvProtoField shape[] = {
  MANY_OF ("dim", PV_SHAPE_DIM, dim),
  ONE ("unknown_rank", PV_SHAPE_UNKNOWN_RANK, BOOL),
  END,
};

static const PvProtoField dtype_and_shape[] = { ENUM ("dtype", 1, FALSE, dtypes), ONE_OF ("shape", 2, shape), END };

static const PvProtoField resource_handle[] = {
  ONE ("device", 1, STRING),
  ONE ("container", 2, STRING),
  ONE ("name", 3, STRING),
  ONE ("hash_code", 4, UINT64),
  ONE ("maybe_type_name", 5, STRING),
  MANY_OF ("dtypes_and_shapes", 6, dtype_and_shape),
  END,
};

static const PvProtoField variant[] = {
  ONE ("type_name", 1, STRING),
  ONE ("metadata", 2, BYTES),
  MANY_OF ("tensors", 3, tensor),
  END,
};

static const PvProtoField tensor[] = {
  ENUM ("dtype", PV_TENSOR_DTYPE, FALSE, dtypes),
  ONE_OF ("tensor_shape", PV_TENSOR_SHAPE, shape),
  ONE ("version_number", 3, INT32),
  ONE ("tensor_content", PV_TENSOR_CONTENT, BYTES),
  MANY ("float_val", PV_TENSOR_FLOATS, FLOAT),
  MANY ("double_val", PV_TENSOR_DOUBLES, DOUBLE),
  MANY ("int_val", PV_TENSOR_INTS, INT32),
  MANY ("string_val", PV_TENSOR_STRINGS, BYTES),
  MANY ("scomplex_val", PV_TENSOR_COMPLEX64S, FLOAT),
  MANY ("int64_val", PV_TENSOR_INT64S, INT64),
  MANY ("bool_val", PV_TENSOR_BOOLS, BOOL),
  MANY ("dcomplex_val", PV_TENSOR_COMPLEX128S, DOUBLE),
  MANY ("half_val", PV_TENSOR_HALVES, INT32),
  MANY_OF ("resource_handle_val", 14, resource_handle),
  MANY_OF ("variant_val", 15, variant),
  MANY ("uint32_val", PV_TENSOR_UINT32S, UINT32),
  MANY ("uint64_val", PV_TENSOR_UINT64S, UINT64),
  ONE ("float8_val", 18, BYTES),
  END,
};

const PvProtoField pv_tf_attr_entry[] = {
  ONE ("key", PV_ENTRY_KEY, STRING),
  ONE_OF ("value", PV_ENTRY_VALUE, attr_value),
  END,
};

static const PvProtoField function_ref[] = { ONE ("name", 1, STRING), MANY_OF ("attr", 2, pv_tf_attr_entry), END };

static const PvProtoField list_value[] = {
  MANY ("s", PV_ATTR_S, BYTES),
  MANY ("i", PV_ATTR_I, INT64),
  MANY ("f", PV_ATTR_F, FLOAT),
  MANY ("b", PV_ATTR_B, BOOL),
  ENUM ("type", PV_ATTR_TYPE, TRUE, dtypes),
  MANY_OF ("shape", PV_ATTR_SHAPE, shape),
  MANY_OF ("tensor", PV_ATTR_TENSOR, tensor),
  MANY_OF ("func", 9, function_ref),
  END,
};

static const PvProtoField attr_value[] = {
  ONE_OF ("list", PV_ATTR_LIST, list_value),
  ONE ("s", PV_ATTR_S, BYTES),
  ONE ("i", PV_ATTR_I, INT64),
  ONE ("f", PV_ATTR_F, FLOAT),
  ONE ("b", PV_ATTR_B, BOOL),
  ENUM ("type", PV_ATTR_TYPE, FALSE, dtypes),
  ONE_OF ("shape", PV_ATTR_SHAPE, shape),
  ONE_OF ("tensor", PV_ATTR_TENSOR, tensor),
  ONE ("placeholder", 9, STRING),
  ONE_OF ("func", 10, function_ref),
  END,
};

static const PvProtoField full_type[] = {
  ENUM ("type_id", PV_FULL_TYPE_ID, FALSE, full_types),
  MANY_OF ("args", PV_FULL_TYPE_ARGS, full_type),
  ONE ("s", 3, STRING),
  ONE ("i", 4, INT64),
  END,
};

static const PvProtoField node_debug_info[] = {
  MANY ("original_node_names", 1, STRING),
  MANY ("original_func_names", 2, STRING),
  END,
};

static const PvProtoField node[] = {
  ONE ("name", PV_NODE_NAME, STRING),
  TRACKED ("op", PV_NODE_OP),
  MANY ("input", PV_NODE_INPUT, STRING),
  TRACKED ("device", PV_NODE_DEVICE),
  MANY_OF ("attr", PV_NODE_ATTR, pv_tf_attr_entry),
  ONE_OF ("experimental_debug_info", PV_NODE_DEBUG_INFO, node_debug_info),
  ONE_OF ("experimental_type", PV_NODE_FULL_TYPE, full_type),
  END,
};

static const PvProtoField arg_def[] = {
  ONE ("name", PV_ARG_NAME, STRING),
  ONE ("description", 2, STRING),
  ENUM ("type", PV_ARG_TYPE, FALSE, dtypes),
  ONE ("type_attr", PV_ARG_TYPE_ATTR, STRING),
  ONE ("number_attr", PV_ARG_NUMBER_ATTR, STRING),
  ONE ("type_list_attr", PV_ARG_TYPE_LIST_ATTR, STRING),
  MANY_OF ("handle_data", PV_ARG_HANDLE_DATA, dtype_and_shape),
  ONE ("is_ref", PV_ARG_IS_REF, BOOL),
  ONE_OF ("experimental_full_type", 17, full_type),
  END,
};

static const PvProtoField attr_def[] = {
  ONE ("name", 1, STRING),
  ONE ("type", 2, STRING),
  ONE_OF ("default_value", 3, attr_value),
  ONE ("description", 4, STRING),
  ONE ("has_minimum", 5, BOOL),
  ONE ("minimum", 6, INT64),
  ONE_OF ("allowed_values", 7, attr_value),
  END,
};

static const PvProtoField deprecation[] = { ONE ("version", 1, INT32), ONE ("explanation", 2, STRING), END };

static const PvProtoField op_def[] = {
  ONE ("name", PV_OP_DEF_NAME, STRING),
  MANY_OF ("input_arg", PV_OP_DEF_INPUT, arg_def),
  MANY_OF ("output_arg", PV_OP_DEF_OUTPUT, arg_def),
  MANY_OF ("attr", PV_OP_DEF_ATTR, attr_def),
  ONE ("summary", 5, STRING),
  ONE ("description", 6, STRING),
  ONE_OF ("deprecation", 8, deprecation),
  ONE ("is_aggregate", 16, BOOL),
  ONE ("is_stateful", 17, BOOL),
  ONE ("is_commutative", 18, BOOL),
  ONE ("allows_uninitialized_input", 19, BOOL),
  MANY ("control_output", 20, STRING),
  ONE ("is_distributed_communication", 21, BOOL),
  END,
};

static const PvProtoField name_entry[] = { ONE ("key", 1, STRING), ONE ("value", 2, STRING), END };
static const PvProtoField id_entry[] = { ONE ("key", 1, UINT32), ONE ("value", 2, UINT32), END };
static const PvProtoField arg_attrs[] = { MANY_OF ("attr", 1, pv_tf_attr_entry), END };
static const PvProtoField arg_attrs_entry[] = { ONE ("key", 1, UINT32), ONE_OF ("value", 2, arg_attrs), END };

static const PvProtoField function[] = {
  ONE_OF ("signature", PV_FUNCTION_DEF_SIGNATURE, op_def),
  MANY_OF ("node_def", PV_FUNCTION_DEF_NODE, node),
  MANY_OF ("ret", PV_FUNCTION_DEF_RESULT, name_entry),
  MANY_OF ("attr", PV_FUNCTION_DEF_ATTR, pv_tf_attr_entry),
  MANY_OF ("control_ret", PV_FUNCTION_DEF_EFFECT, name_entry),
  MANY_OF ("arg_attr", 7, arg_attrs_entry),
  MANY_OF ("resource_arg_unique_id", 8, id_entry),
  END,
};

static const PvProtoField gradient[] = { ONE ("function_name", 1, STRING), ONE ("gradient_func", 2, STRING), END };

static const PvProtoField registered_gradient[] = {
  ONE ("gradient_func", 1, STRING),
  ONE ("registered_op_type", 2, STRING),
  END,
};

static const PvProtoField library[] = {
  MANY_OF ("function", PV_LIBRARY_FUNCTION, function),
  MANY_OF ("gradient", 2, gradient),
  MANY_OF ("registered_gradients", 3, registered_gradient),
  END,
};

static const PvProtoField versions[] = {
  ONE ("producer", PV_VERSIONS_PRODUCER, INT32),
  ONE ("min_consumer", 2, INT32),
  MANY ("bad_consumers", 3, INT32),
  END,
};

const PvProtoField pv_tf_graph_def[] = {
  MANY_OF ("node", PV_GRAPH_NODE, node),
  ONE_OF ("library", PV_GRAPH_LIBRARY, library),
  ONE ("version", PV_GRAPH_VERSION, INT32),
  ONE_OF ("versions", PV_GRAPH_VERSIONS, versions),
  ONE ("debug_info", PV_GRAPH_DEBUG_INFO, SKIPPED),
  END,
};

static const PvProtoField meta_info[] = {
  ONE ("meta_graph_version", 1, STRING),
  ONE ("stripped_op_list", 2, SKIPPED),
  ONE ("any_info", 3, SKIPPED),
  MANY ("tags", PV_META_INFO_TAG, STRING),
  ONE ("tensorflow_version", 5, STRING),
  ONE ("tensorflow_git_version", 6, STRING),
  ONE ("stripped_default_attrs", 7, BOOL),
  MANY ("function_aliases", 8, SKIPPED),
  END,
};

static const PvProtoField tensor_info[] = {
  ONE ("name", PV_TENSOR_INFO_NAME, STRING),
  ENUM ("dtype", 2, FALSE, dtypes),
  ONE ("tensor_shape", 3, SKIPPED),
  ONE ("coo_sparse", 4, SKIPPED),
  ONE ("composite_tensor", 5, SKIPPED),
  END,
};

static const PvProtoField tensor_entry[] = { ONE ("key", 1, STRING), ONE_OF ("value", 2, tensor_info), END };

static const PvProtoField signature[] = {
  MANY_OF ("inputs", PV_SIGNATURE_INPUT, tensor_entry),
  MANY_OF ("outputs", PV_SIGNATURE_OUTPUT, tensor_entry),
  ONE ("method_name", 3, STRING),
  MANY ("defaults", 4, SKIPPED),
  END,
};

static const PvProtoField signature_entry[] = { ONE ("key", 1, STRING), ONE_OF ("value", 2, signature), END };

static const PvProtoField saved_variable[] = {
  ENUM ("dtype", 1, FALSE, dtypes),
  ONE ("shape", 2, SKIPPED),
  ONE ("trainable", 3, BOOL),
  ENUM ("synchronization", 4, FALSE, unread_enum),
  ENUM ("aggregation", 5, FALSE, unread_enum),
  TRACKED ("name", PV_VARIABLE_NAME),
  TRACKED ("device", PV_VARIABLE_DEVICE),
  MANY ("experimental_distributed_variable_components", 8, SKIPPED),
  END,
};

static const PvProtoField saved_object[] = {
  MANY ("children", 1, SKIPPED),
  MANY ("slot_variables", 3, SKIPPED),
  ONE ("user_object", 4, SKIPPED),
  ONE ("asset", 5, SKIPPED),
  ONE ("function", 6, SKIPPED),
  ONE_OF ("variable", PV_OBJECT_VARIABLE, saved_variable),
  ONE ("bare_concrete_function", 8, SKIPPED),
  ONE ("constant", 9, SKIPPED),
  ONE ("resource", 10, SKIPPED),
  MANY ("saveable_objects", 11, SKIPPED),
  ONE ("captured_tensor", 12, SKIPPED),
  ONE ("registered_name", 13, STRING),
  ONE ("serialized_user_proto", 14, SKIPPED),
  MANY ("dependencies", 15, SKIPPED),
  ONE ("registered_saver", 16, STRING),
  END,
};

static const PvProtoField saved_function[] = {
  MANY ("bound_inputs", PV_SAVED_FUNCTION_BOUND_INPUT, INT32),
  ONE ("canonicalized_input_signature", 3, SKIPPED),
  ONE ("output_signature", 4, SKIPPED),
  ONE ("function_spec", 5, SKIPPED),
  END,
};

static const PvProtoField saved_function_entry[] = {
  ONE ("key", PV_ENTRY_KEY, STRING),
  ONE_OF ("value", PV_ENTRY_VALUE, saved_function),
  END,
};

static const PvProtoField object_graph[] = {
  MANY_OF ("nodes", PV_OBJECT_GRAPH_OBJECT, saved_object),
  MANY_OF ("concrete_functions", PV_OBJECT_GRAPH_FUNCTION, saved_function_entry),
  END,
};

static const PvProtoField asset_file[] = {
  ONE_OF ("tensor_info", PV_ASSET_TENSOR, tensor_info),
  ONE ("filename", PV_ASSET_FILE, STRING),
  END,
};

const PvProtoField pv_tf_meta_graph[] = {
  ONE_OF ("meta_info_def", PV_META_INFO, meta_info),
  ONE_OF ("graph_def", PV_META_GRAPH, pv_tf_graph_def),
  ONE ("saver_def", 3, SKIPPED),
  MANY ("collection_def", PV_META_COLLECTION, SKIPPED),
  MANY_OF ("signature_def", PV_META_SIGNATURE, signature_entry),
  MANY_OF ("asset_file_def", PV_META_ASSET, asset_file),
  ONE_OF ("object_graph_def", PV_META_OBJECT_GRAPH, object_graph),
  END,
};

const PvProtoField pv_tf_saved_model[] = {
  ONE ("saved_model_schema_version", PV_SAVED_MODEL_VERSION, INT64),
  MANY_OF ("meta_graphs", PV_SAVED_MODEL_GRAPH, pv_tf_meta_graph),
  END,
};

static const PvProtoField tensor_description[] = {
  ENUM ("dtype", PV_DESCRIPTION_DTYPE, FALSE, dtypes),
  ONE_OF ("shape", PV_DESCRIPTION_SHAPE, shape),
  ONE ("allocation_description", 4, SKIPPED),
  END,
};

static const PvProtoField node_output[] = {
  ONE ("slot", PV_OUTPUT_SLOT, INT32),
  ONE_OF ("tensor_description", PV_OUTPUT_DESCRIPTION, tensor_description),
  END,
};

static const PvProtoField node_stats[] = {
  ONE ("node_name", PV_STATS_NAME, STRING),
  ONE ("all_start_micros", PV_STATS_START_MICROS, INT64),
  ONE ("op_start_rel_micros", 3, INT64),
  ONE ("op_end_rel_micros", 4, INT64),
  ONE ("all_end_rel_micros", PV_STATS_LENGTH_MICROS, INT64),
  MANY ("memory", 6, SKIPPED),
  MANY_OF ("output", PV_STATS_OUTPUT, node_output),
  ONE ("timeline_label", PV_STATS_LABEL, BYTES),
  ONE ("scheduled_micros", 9, INT64),
  ONE ("thread_id", 10, UINT32),
  MANY ("referenced_tensor", 11, SKIPPED),
  ONE ("memory_stats", 12, SKIPPED),
  ONE ("all_start_nanos", PV_STATS_START_NANOS, INT64),
  ONE ("op_start_rel_nanos", 14, INT64),
  ONE ("op_end_rel_nanos", 15, INT64),
  ONE ("all_end_rel_nanos", PV_STATS_LENGTH_NANOS, INT64),
  ONE ("scheduled_nanos", 17, INT64),
  END,
};

static const PvProtoField device_stats[] = {
  ONE ("device", PV_DEVICE_STATS_NAME, STRING),
  MANY_OF ("node_stats", PV_DEVICE_STATS_NODE, node_stats),
  MANY ("thread_names", 3, SKIPPED),
  END,
};

static const PvProtoField step_stats[] = { MANY_OF ("dev_stats", PV_STEP_STATS_DEVICE, device_stats), END };

static const PvProtoField function_graphs[] = {
  MANY_OF ("partition_graphs", PV_FUNCTION_GRAPHS_PARTITION, pv_tf_graph_def),
  ONE_OF ("pre_optimization_graph", PV_FUNCTION_GRAPHS_ORIGINAL, pv_tf_graph_def),
  ONE ("post_optimization_graph", 3, SKIPPED),
  END,
};

const PvProtoField pv_tf_run_metadata[] = {
  ONE_OF ("step_stats", PV_RUN_STEP_STATS, step_stats),
  ONE ("cost_graph", 2, SKIPPED),
  MANY_OF ("partition_graphs", PV_RUN_PARTITION, pv_tf_graph_def),
  MANY_OF ("function_graphs", PV_RUN_FUNCTION_GRAPHS, function_graphs),
  ONE ("session_metadata", 5, SKIPPED),
  END,
};
/* clang-format on */

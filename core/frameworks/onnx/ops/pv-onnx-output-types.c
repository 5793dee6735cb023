#include "core/frameworks/onnx/ops/pv-onnx-output-types.h"

#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/frameworks/onnx/tables/pv-onnx-types.h"

/* Where the type of an output comes from, if its schema leaves that open. */
typedef struct
{
  const char *op;
  const char *attr;     /* has it, if the node has that attribute; the name may be NULL */
  const char *fallback; /* else this is it; with NULL it is that of @input */
  guint input;
  const char *wraps;   /* the output is a sequence or an optional of that type */
  const char *unwraps; /* the output is what that type holds */
} Rule;

static const Rule rules[] = {
  { .op = "Bernoulli", .attr = "dtype" },
  { .op = "BitCast", .attr = "to", .fallback = PV_ONNX_UNKNOWN_TYPE },
  { .op = "BlackmanWindow", .attr = "output_datatype", .fallback = "float" },
  { .op = "Cast", .attr = "to", .fallback = PV_ONNX_UNKNOWN_TYPE },
  { .op = "ConcatFromSequence", .unwraps = "seq" },
  { .op = "ConstantOfShape", .attr = "value", .fallback = "float" },
  { .op = "DequantizeLinear", .attr = "output_dtype", .input = 1 },
  { .op = "EyeLike", .attr = "dtype" },
  { .op = "HammingWindow", .attr = "output_datatype", .fallback = "float" },
  { .op = "HannWindow", .attr = "output_datatype", .fallback = "float" },
  { .op = "LayerNormalization", .attr = "stash_type", .fallback = "float" },
  { .op = "MelWeightMatrix", .attr = "output_datatype", .fallback = "float" },
  { .op = "Multinomial", .attr = "dtype", .fallback = "int32" },
  { .op = "Optional", .attr = "type", .wraps = "optional" },
  { .op = "OptionalGetElement", .unwraps = "optional" },
  { .op = "QuantizeLinear", .attr = "output_dtype", .fallback = "uint8" },
  { .op = "RandomNormal", .attr = "dtype", .fallback = "float" },
  { .op = "RandomNormalLike", .attr = "dtype" },
  { .op = "RandomUniform", .attr = "dtype", .fallback = "float" },
  { .op = "RandomUniformLike", .attr = "dtype" },
  { .op = "SequenceAt", .unwraps = "seq" },
  { .op = "SequenceConstruct", .wraps = "seq" },
  { .op = "SequenceEmpty", .attr = "dtype", .fallback = "float", .wraps = "seq" },
  { .op = "SimplifiedLayerNormalization", .attr = "stash_type", .fallback = "float" },
  { .op = "SplitToSequence", .wraps = "seq" },
};

static const char *
get_input_type (const PvNode *node, const PvOnnxSignature *signature, guint input)
{
  return input < node->n_data_inputs && signature->inputs[input] ? signature->inputs[input]
                                                                 : PV_ONNX_UNKNOWN_TYPE;
}

/* An attribute gives a type by its number or its name, or by a tensor of it. */
static const char *
read_type (const PvNode *node, const char *attr)
{
  const PvValue *value = attr ? pv_node_get_attr (node, attr) : NULL;

  if (value && value->kind == PV_VALUE_INT)
    return pv_onnx_type_from_number (value->i);
  if (value && value->kind == PV_VALUE_TENSOR)
    return pv_onnx_type_from_dtype (value->tensor->dtype);
  return value && value->kind == PV_VALUE_STRING ? value->s : PV_ONNX_UNKNOWN_TYPE;
}

static const char *
follow_rule (const Rule *rule, const PvNode *node, const PvOnnxSignature *signature)
{
  const char *type = read_type (node, rule->attr);

  if (type[0] == '\0')
    type = rule->fallback ? rule->fallback : get_input_type (node, signature, rule->input);
  if (rule->wraps)
    return pv_onnx_type_wrap (rule->wraps, type);
  return rule->unwraps ? pv_onnx_type_unwrap (rule->unwraps, type) : type;
}

static const char *
find_type_of_labels (const PvNode *node)
{
  if (pv_node_get_attr (node, "values_strings"))
    return "string";
  if (pv_node_get_attr (node, "values_int64s"))
    return "int64";
  if (pv_node_get_attr (node, "values_floats"))
    return "float";
  return read_type (node, "values_tensor");
}

static const char *
find_by_op (const PvNode *node, const PvOnnxSignature *signature, guint port)
{
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_str_equal (rules[i].op, node->op))
      return follow_rule (&rules[i], node, signature);

  if (g_str_equal (node->op, "If") || g_str_equal (node->op, "Scan"))
    return get_input_type (node, signature, signature->n_inputs + port);

  /* The first result of its body is the condition. */
  if (g_str_equal (node->op, "Loop"))
    return get_input_type (node, signature, signature->n_inputs + 1 + port);
  if (g_str_equal (node->op, "LabelEncoder"))
    return find_type_of_labels (node);
  if (g_str_has_suffix (node->op, "Classifier"))
    return pv_node_get_attr (node, "classlabels_strings") ? "string" : "int64";
  return PV_ONNX_UNKNOWN_TYPE;
}

static const char *
find_by_schema (const PvOnnxSignature *signature, const PvOnnxSlot *slot)
{
  const PvOnnxSchema *schema = signature->schema;
  const PvOnnxConstraint *variable = pv_onnx_find_constraint (schema->variables, slot->type);

  if (!variable)
    return slot->type;
  for (guint i = 0; i < signature->n_inputs && slot->arity != PV_ONNX_MIXED; i++)
    {
      const PvOnnxSlot *input = pv_onnx_slots_find (schema->inputs, i);
      const char *type = signature->inputs[i];

      if (input && input->arity != PV_ONNX_MIXED && type && type[0] && g_str_equal (input->type, slot->type))
        return type;
    }
  return variable->types[0] && !variable->types[1] ? variable->types[0] : PV_ONNX_UNKNOWN_TYPE;
}

const char *
pv_onnx_find_output_type (const PvNode *node, const PvOnnxSignature *signature, guint port)
{
  const char *type = pv_onnx_node_get_declared_type (node, port);
  const PvOnnxSlot *slot = signature->schema ? pv_onnx_slots_find (signature->schema->outputs, port) : NULL;

  if (type[0])
    return type;
  if (pv_onnx_node_get_kind (node) == PV_ONNX_NODE_INPUT)
    return get_input_type (node, signature, 0);
  if (!slot)
    return PV_ONNX_UNKNOWN_TYPE;

  type = find_by_schema (signature, slot);
  return type[0] ? type : find_by_op (node, signature, port);
}

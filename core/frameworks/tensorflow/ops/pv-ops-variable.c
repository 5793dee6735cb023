/* Variables. The operand of a handle or of a reference holds the number of its variable in place of a buffer.
 */
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/frameworks/tensorflow/ops/pv-variable.h"

static gboolean
infer_handle (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE_SCALAR;
  context->out[0].held_dtype = pv_node_get_type (context->node, "dtype");
  context->out[0].handle_shape = pv_node_get_attr (context->node, "shape");
  return TRUE;
}

/* Handles on one device that give the same names share a variable. */
static gboolean
lower_handle (const PvLowering *self, GError **error)
{
  const char *shared_name = pv_op_context_get_attr (&self->context, "shared_name")->s;
  g_autofree char *key = g_strdup_printf ("%s\n%s\n%s", self->context.node->op,
                                          pv_op_context_get_attr (&self->context, "container")->s,
                                          shared_name[0] ? shared_name : self->context.node->name);

  self->out[0] = pv_operand_for_handle (
      pv_resources_declare (self->resources, &self->context, self->program->device, key, self->restored));
  return TRUE;
}

/* Unknown for a resource that is no variable. */
static PvDType
get_held_type (const PvResource *variable)
{
  return pv_node_get_type (variable->handle, "dtype");
}

/* Borrows the variable behind an @input, which has to hold @dtype or, unless that @is_exact, a narrow form of
 * it. */
static PvResource *
open_variable (const PvLowering *self, guint input, PvDType dtype, gboolean is_exact, GError **error)
{
  const PvResource *variable = pv_resources_get (self->resources, self->in[input].buffer);
  PvDType held = get_held_type (variable);

  if (held != PV_DTYPE_UNKNOWN && (is_exact ? held : pv_dtype_widen (held)) == dtype)
    return pv_resources_open (self->resources, self->program, self->in[input].buffer);
  pv_node_set_error (self->context.node, error, PV_ERROR_SHAPE,
                     _ ("its dtype is %s, but the variable '%s' holds %s"), pv_dtype_get_name (dtype),
                     variable->handle->name, pv_dtype_get_name (held));
  return NULL;
}

static gboolean
read_value (const PvLowering *self, const PvResource *variable, PvOperand *value, GError **error)
{
  if (!variable)
    return FALSE;
  *value = variable->value;
  return value->buffer != PV_NONE || pv_fail_as_uninitialised (self->context.node, variable, error);
}

gboolean
pv_lowering_load (const PvLowering *self, guint input, PvDType dtype, PvOperand *value, GError **error)
{
  if (!read_value (self, open_variable (self, input, dtype, FALSE, error), value, error))
    return FALSE;
  *value = pv_emit_cast (self->program, value, dtype);
  return TRUE;
}

void
pv_lowering_store (const PvLowering *self, guint input, const PvOperand *value)
{
  PvResource *variable = pv_resources_get (self->resources, self->in[input].buffer);

  variable->value = pv_emit_cast (self->program, value, get_held_type (variable));
  if (self->context.n_out > 0)
    self->out[0] = self->in[0];
}

static gboolean
infer_read (const PvOpContext *context, GError **error)
{
  context->out[0].shape = pv_tensor_info_get_handle_shape (context->in[0], 0);
  return TRUE;
}

static gboolean
lower_read (const PvLowering *self, GError **error)
{
  return read_value (self, open_variable (self, 0, self->context.out[0].dtype, TRUE, error), &self->out[0],
                     error);
}

static gboolean
lower_is_initialised (const PvLowering *self, GError **error)
{
  const PvResource *variable = pv_resources_open (self->resources, self->program, self->in[0].buffer);

  self->out[0] = pv_emit_scalar (self->program, PV_DTYPE_BOOL, variable->value.buffer != PV_NONE);
  return TRUE;
}

static gboolean
check_fit (const PvOpContext *context, const PvShape *held, GError **error)
{
  PvShape shape = context->in[1]->shape;

  return pv_shape_merge (&shape, held)
         || pv_op_context_fail (context, error,
                                _ ("a value of shape %s does not suit a variable of shape %s"),
                                PV_SHAPE_TEXT (&shape), PV_SHAPE_TEXT (held));
}

static gboolean
infer_assign (const PvOpContext *context, GError **error)
{
  PvShape held = pv_tensor_info_get_handle_shape (context->in[0], 0);

  return check_fit (context, &held, error);
}

static gboolean
lower_assign (const PvLowering *self, GError **error)
{
  const PvResource *variable = open_variable (self, 0, self->in[1].dtype, TRUE, error);

  if (!variable)
    return FALSE;
  if (variable->value.buffer != PV_NONE && pv_op_context_get_attr (&self->context, "validate_shape")->b
      && !check_fit (&self->context, &variable->value.shape, error))
    return FALSE;
  pv_lowering_store (self, 0, &self->in[1]);
  return TRUE;
}

static gboolean
lower_update (const PvLowering *self, GError **error)
{
  PvOperand value;

  if (!pv_lowering_load (self, 0, self->in[1].dtype, &value, error)
      || !check_fit (&self->context, &value.shape, error))
    return FALSE;
  value = pv_emit_binary (self->program, self->context.op->scalar_op, &value, &self->in[1]);
  pv_lowering_store (self, 0, &value);
  return TRUE;
}

static gboolean
lower_scatter (const PvLowering *self, GError **error)
{
  PvShape picked = self->in[1].shape;
  PvOperand updates;
  PvOperand value;

  if (!pv_lowering_load (self, 0, self->in[2].dtype, &value, error))
    return FALSE;
  if (value.shape.rank == 0 || (value.shape.dim[0] == 0 && !pv_operand_is_empty (&self->in[1])))
    return pv_op_context_fail (&self->context, error, _ ("a variable of shape %s has no rows"),
                               PV_SHAPE_TEXT (&value.shape));
  pv_shape_append (&picked, &value.shape, 1, value.shape.rank);
  if (picked.rank == PV_UNKNOWN)
    return pv_op_context_refuse (&self->context, error, _ ("its updates would have more than %d dimensions"),
                                 PV_MAX_RANK);
  if (!pv_lowering_check_shape_or_scalar (self, 2, "updates", &picked, error))
    return FALSE;

  updates = pv_emit_broadcast (self->program, &self->in[2], &picked);
  value = pv_emit_scatter (self->program, (PvScatter){ .op = self->context.op->scalar_op }, &value,
                           &self->in[1], &updates, 0, 0);
  pv_lowering_store (self, 0, &value);
  return TRUE;
}

PvShape
pv_variable_get_shape (const PvNode *node)
{
  PvShape shape = pv_value_get_shape (pv_node_get_attr (node, "shape"), 0);

  /* The op from before TensorFlow 1.0 has no way to tell a scalar from a shape that is not known. */
  return shape.rank == 0 && g_str_equal (node->op, "Variable") ? PV_SHAPE_UNKNOWN : shape;
}

static gboolean
infer_variable (const PvOpContext *context, GError **error)
{
  context->out[0].shape = pv_variable_get_shape (context->node);
  return TRUE;
}

static gboolean
infer_assign_to_reference (const PvOpContext *context, GError **error)
{
  if (pv_node_get_bool (context->node, "validate_shape", TRUE))
    return pv_op_context_merge_inputs (context, &context->out[0].shape, error);
  context->out[0].shape = context->in[1]->shape;
  return TRUE;
}

static gboolean
infer_variable_shape (const PvOpContext *context, GError **error)
{
  PvShape held = pv_tensor_info_get_handle_shape (context->in[0], 0);

  pv_tensor_info_spell (&context->out[0], &held, context->arena);
  return TRUE;
}

static gboolean
lower_variable_shape (const PvLowering *self, GError **error)
{
  const PvResource *variable = pv_resources_open (self->resources, self->program, self->in[0].buffer);
  PvOperand value;

  if (!read_value (self, variable, &value, error))
    return FALSE;
  self->out[0] = pv_emit_integers (self->program, self->context.out[0].dtype, &PV_SHAPE (value.shape.rank),
                                   value.shape.dim);
  return TRUE;
}

static int
count_batch_dims (const PvOpContext *context)
{
  int batch_dims = (int) CLAMP (pv_node_get_int (context->node, "batch_dims", 0), -PV_MAX_RANK, PV_MAX_RANK);

  return batch_dims < 0 ? batch_dims + context->in[1]->shape.rank : batch_dims;
}

static gboolean
infer_resource_gather (const PvOpContext *context, GError **error)
{
  PvShape held = pv_tensor_info_get_handle_shape (context->in[0], 0);

  return pv_infer_gathered (context, &held, &context->in[1]->shape, count_batch_dims (context),
                            count_batch_dims (context), error);
}

static gboolean
lower_resource_gather (const PvLowering *self, GError **error)
{
  int axis = count_batch_dims (&self->context);
  PvOperand value;

  if (!read_value (self, open_variable (self, 0, self->context.out[0].dtype, TRUE, error), &value, error))
    return FALSE;
  if (axis < 0 || axis >= value.shape.rank
      || (value.shape.dim[axis] == 0 && !pv_operand_is_empty (&self->in[1])))
    return pv_op_context_fail (&self->context, error, _ ("a variable of shape %s has no rows"),
                               PV_SHAPE_TEXT (&value.shape));
  if (!pv_infer_gathered (&self->context, &value.shape, &self->in[1].shape, axis, axis, error))
    return FALSE;
  if (self->context.out[0].shape.rank == PV_UNKNOWN)
    return pv_op_context_refuse (&self->context, error, _ ("its output would have more than %d dimensions"),
                                 PV_MAX_RANK);
  self->out[0] = pv_emit_gather (self->program, &value, &self->in[1], axis, axis);
  return TRUE;
}

/* It changes its variables in place, and only as much of them as its last input has. */
static void
refine_scatter (const PvOpContext *context, PvWork *work)
{
  work->operations = pv_tensor_info_guess_count (pv_work_get_input (context, context->n_in - 1));
  work->traffic = 3 * pv_tensor_info_guess_bytes (pv_work_get_input (context, context->n_in - 1));
  work->memory = 0;
}

static void
refine_variable (const PvOpContext *context, PvWork *work)
{
  const PvTensorInfo *handle = pv_work_get_output (context);

  work->memory = pv_tensor_info_guess_bytes (&(PvTensorInfo){
      .dtype = pv_node_get_type (context->node, "dtype"), .shape = pv_tensor_info_guess_shape (handle) });
}

static const PvOpCost scatter_cost = { .kind = PV_WORK_OTHER, .refine = refine_scatter };
static const PvOpCost variable_cost = { .kind = PV_WORK_HOLD, .refine = refine_variable };

static const PvOpAttr handle_attrs[] = {
  { .name = "dtype", .value = { .kind = PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 }, .is_required = TRUE },
  { .name = "shape", .value = { .kind = PV_VALUE_SHAPE, .shape = &(const PvShape){ 2, { 2, 2 } } } },
  { .name = "container", .value = PV_STRING_VALUE ("") },
  { .name = "shared_name", .value = PV_STRING_VALUE ("") },
  { 0 },
};
static const PvOpAttr reference_attrs[] = { PV_FLAG_ATTR ("validate_shape", TRUE), { 0 } };
static const PvOpAttr assign_attrs[] = { PV_FLAG_ATTR ("validate_shape", FALSE), { 0 } };

const PvOp pv_variable_ops[] = {
  { .name = "VarHandleOp",
    .infer = infer_handle,
    .cost = &variable_cost,
    .lower = lower_handle,
    .dtypes = PV_WITH_HANDLES (PV_ANY_MOVABLE),
    .summary = N_ ("Names a variable. All who use the handle share its device."),
    .attrs = handle_attrs,
    .has_state = TRUE },
  { .name = "ReadVariableOp",
    .infer = infer_read,
    .cost = &pv_cost_none,
    .lower = lower_read,
    .dtypes = PV_WITH_HANDLES (PV_ANY_MOVABLE),
    .summary = N_ ("Gives a variable's value."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "AssignVariableOp",
    .infer = infer_assign,
    .lower = lower_assign,
    .dtypes = PV_WITH_HANDLES (PV_ANY_MOVABLE),
    .summary = N_ ("Gives a variable a new value."),
    .attrs = assign_attrs,
    .has_state = TRUE },
  { .name = "AssignAddVariableOp",
    .infer = infer_assign,
    .lower = lower_update,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to a variable."),
    .has_state = TRUE },
  { .name = "AssignSubVariableOp",
    .infer = infer_assign,
    .lower = lower_update,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from a variable."),
    .has_state = TRUE },
  { .name = "ResourceGather",
    .infer = infer_resource_gather,
    .cost = &pv_cost_pick,
    .lower = lower_resource_gather,
    .dtypes = PV_WITH_HANDLES (PV_ANY_MOVABLE),
    .summary = N_ ("Picks rows of a variable by their indices."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ResourceScatterUpdate",
    .infer = pv_infer_unknown,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .scalar_op = PV_SCALAR_REPLACE,
    .summary = N_ ("Replaces the rows of a variable that indices name."),
    .has_state = TRUE },
  { .name = "ResourceScatterAdd",
    .infer = pv_infer_unknown,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to the rows of a variable that indices name."),
    .has_state = TRUE },
  { .name = "ResourceScatterSub",
    .infer = pv_infer_unknown,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from the rows of a variable that indices name."),
    .has_state = TRUE },
  { .name = "VariableShape",
    .infer = infer_variable_shape,
    .cost = &pv_cost_none,
    .lower = lower_variable_shape,
    .dtypes = PV_WITH_HANDLES (PV_NUMBERS),
    .summary = N_ ("Gives the size of each axis of a variable."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "VarIsInitializedOp",
    .infer = pv_infer_scalars,
    .lower = lower_is_initialised,
    .dtypes = PV_WITH_HANDLES (PV_ANY_MOVABLE),
    .summary = N_ ("Says whether a variable has a value."),
    .has_state = TRUE },
  { .name = "VariableV2",
    .infer = infer_variable,
    .cost = &variable_cost,
    .lower = lower_handle,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("A variable of TensorFlow 1, which is read and changed by reference."),
    .attrs = handle_attrs,
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "Assign",
    .infer = infer_assign_to_reference,
    .lower = lower_assign,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Gives a VariableV2 a new value."),
    .attrs = reference_attrs,
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "AssignAdd",
    .infer = pv_infer_same,
    .lower = lower_update,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to a VariableV2."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "AssignSub",
    .infer = pv_infer_same,
    .lower = lower_update,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from a VariableV2."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ScatterUpdate",
    .infer = pv_infer_same,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_REPLACE,
    .summary = N_ ("Replaces the rows of a VariableV2 that indices name."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ScatterAdd",
    .infer = pv_infer_same,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to the rows of a VariableV2 that indices name."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ScatterSub",
    .infer = pv_infer_same,
    .cost = &scatter_cost,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from the rows of a VariableV2 that indices name."),
    .shapes_late = TRUE,
    .has_state = TRUE },

  { .name = "TemporaryVariable", .infer = infer_variable },
  { .name = "Variable", .infer = infer_variable, .cost = &variable_cost },
  { .name = "DestroyTemporaryVariable StridedSliceAssign ScatterDiv ScatterMax ScatterMin ScatterMul "
            "ScatterNdMax ScatterNdMin ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA "
            "ApplyAdagradV2 ApplyAddSign ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyPowerSign "
            "ApplyProximalAdagrad ApplyProximalGradientDescent SparseApplyAdadelta SparseApplyAdagrad "
            "SparseApplyAdagradDA SparseApplyAdagradV2 SparseApplyCenteredRMSProp SparseApplyFtrl "
            "SparseApplyFtrlV2 SparseApplyMomentum SparseApplyProximalAdagrad "
            "SparseApplyProximalGradientDescent SparseApplyRMSProp",
    .infer = pv_infer_same },
  { .name = "ScatterNdAdd ScatterNdSub ScatterNdUpdate", .infer = pv_infer_same, .cost = &scatter_cost },
  { .name = "CountUpTo ResourceCountUpTo IsVariableInitialized", .infer = pv_infer_scalars },
  { .name = "ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterNdUpdate",
    .infer = pv_infer_unknown,
    .cost = &scatter_cost },
  { 0 },
};

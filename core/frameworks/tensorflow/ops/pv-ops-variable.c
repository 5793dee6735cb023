/* Variables, of which only resource variables run. The operand of a handle holds the number of its variable
 * in place of a buffer. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/ops/pv-variables.h"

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
  g_autofree char *key = g_strdup_printf ("%u\n%s\n%s", self->program->device,
                                          pv_op_context_get_attr (&self->context, "container")->s,
                                          shared_name[0] ? shared_name : self->context.node->name);
  guint index =
      pv_variables_declare (self->variables, self->program, key, self->context.node, self->restored);

  self->out[0] = (PvOperand){ .buffer = index, .dtype = PV_DTYPE_RESOURCE, .shape = PV_SHAPE_SCALAR };
  return TRUE;
}

static PvVariable *
find_variable (const PvLowering *self, gboolean needs_value, GError **error)
{
  PvVariable *variable = pv_variables_get (self->variables, self->in[0].buffer);
  PvDType held = pv_node_get_type (variable->handle, "dtype");
  PvDType wanted = pv_node_get_type (self->context.node, "dtype");

  if (held != wanted)
    {
      pv_node_set_error (self->context.node, error, PV_ERROR_SHAPE,
                         _ ("its dtype is %s, but the variable '%s' holds %s"), pv_dtype_get_name (wanted),
                         variable->handle->name, pv_dtype_get_name (held));
      return NULL;
    }
  if (needs_value && variable->value.buffer == PV_NONE)
    {
      pv_node_set_error (
          self->context.node, error, PV_ERROR_RUN,
          _ ("the variable '%s' has not been initialised: nothing assigns to it before this node, and it has no initialiser '%s/Assign'"),
          variable->handle->name, variable->handle->name);
      return NULL;
    }
  return variable;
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
  const PvVariable *variable = find_variable (self, TRUE, error);

  if (!variable)
    return FALSE;
  self->out[0] = variable->value;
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

/* Copied, or swapping two variables would store the one in the other and then back. */
static gboolean
lower_assign (const PvLowering *self, GError **error)
{
  PvVariable *variable = find_variable (self, FALSE, error);

  if (!variable
      || (variable->value.buffer != PV_NONE && pv_op_context_get_attr (&self->context, "validate_shape")->b
          && !check_fit (&self->context, &variable->value.shape, error)))
    return FALSE;
  variable->value =
      self->program->initialises ? self->in[1] : pv_emit_duplicate (self->program, &self->in[1]);
  variable->writer = self->program->node;
  return TRUE;
}

static gboolean
lower_update (const PvLowering *self, GError **error)
{
  PvVariable *variable = find_variable (self, TRUE, error);

  if (!variable || !check_fit (&self->context, &variable->value.shape, error))
    return FALSE;
  variable->value =
      pv_emit_binary (self->program, self->context.op->scalar_op, &variable->value, &self->in[1]);
  variable->writer = self->program->node;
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
infer_resource_gather (const PvOpContext *context, GError **error)
{
  PvShape held = pv_tensor_info_get_handle_shape (context->in[0], 0);
  int batch_dims = (int) CLAMP (pv_node_get_int (context->node, "batch_dims", 0), -PV_MAX_RANK, PV_MAX_RANK);

  batch_dims += batch_dims < 0 ? context->in[1]->shape.rank : 0;
  return pv_infer_gathered (context, &held, &context->in[1]->shape, batch_dims, batch_dims, error);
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

#define WITH_HANDLE(dtypes) ((dtypes) | PV_DTYPE_BIT (PV_DTYPE_RESOURCE))

static const PvOpAttr handle_attrs[] = {
  { .name = "dtype", .value = { .kind = PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 }, .is_required = TRUE },
  { .name = "shape", .value = { .kind = PV_VALUE_SHAPE, .shape = &(const PvShape){ 2, { 2, 2 } } } },
  { .name = "container", .value = PV_STRING_VALUE ("") },
  { .name = "shared_name", .value = PV_STRING_VALUE ("") },
  { 0 },
};
static const PvOpAttr assign_attrs[] = { PV_FLAG_ATTR ("validate_shape", FALSE), { 0 } };

const PvOp pv_variable_ops[] = {
  { .name = "VarHandleOp",
    .infer = infer_handle,
    .cost = &variable_cost,
    .lower = lower_handle,
    .dtypes = PV_ANY_OR_HANDLE,
    .summary = N_ ("Names a variable. All who use the handle share its device."),
    .attrs = handle_attrs },
  { .name = "ReadVariableOp",
    .infer = infer_read,
    .cost = &pv_cost_none,
    .lower = lower_read,
    .dtypes = PV_ANY_OR_HANDLE,
    .summary = N_ ("Gives a variable's value."),
    .shapes_late = TRUE },
  { .name = "AssignVariableOp",
    .infer = infer_assign,
    .lower = lower_assign,
    .dtypes = PV_ANY_OR_HANDLE,
    .summary = N_ ("Gives a variable a new value."),
    .attrs = assign_attrs },
  { .name = "AssignAddVariableOp",
    .infer = infer_assign,
    .lower = lower_update,
    .dtypes = WITH_HANDLE (PV_NUMBERS),
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to a variable.") },
  { .name = "AssignSubVariableOp",
    .infer = infer_assign,
    .lower = lower_update,
    .dtypes = WITH_HANDLE (PV_NUMBERS),
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from a variable.") },

  { .name = "TemporaryVariable", .infer = infer_variable },
  { .name = "Variable VariableV2", .infer = infer_variable, .cost = &variable_cost },
  { .name = "Assign", .infer = infer_assign_to_reference },
  { .name = "AssignAdd AssignSub DestroyTemporaryVariable StridedSliceAssign ScatterDiv ScatterMax "
            "ScatterMin ScatterMul ScatterNdMax ScatterNdMin ApplyAdaMax ApplyAdadelta ApplyAdagrad "
            "ApplyAdagradDA ApplyAdagradV2 ApplyAdam ApplyAddSign ApplyCenteredRMSProp ApplyFtrl "
            "ApplyFtrlV2 ApplyGradientDescent ApplyMomentum ApplyPowerSign ApplyProximalAdagrad "
            "ApplyProximalGradientDescent ApplyRMSProp SparseApplyAdadelta SparseApplyAdagrad "
            "SparseApplyAdagradDA SparseApplyAdagradV2 SparseApplyCenteredRMSProp SparseApplyFtrl "
            "SparseApplyFtrlV2 SparseApplyMomentum SparseApplyProximalAdagrad "
            "SparseApplyProximalGradientDescent SparseApplyRMSProp",
    .infer = pv_infer_same },
  { .name = "ScatterAdd ScatterNdAdd ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate",
    .infer = pv_infer_same,
    .cost = &scatter_cost },
  { .name = "VariableShape", .infer = infer_variable_shape, .cost = &pv_cost_none },
  { .name = "ResourceGather", .infer = infer_resource_gather, .cost = &pv_cost_pick },
  { .name = "CountUpTo ResourceCountUpTo IsVariableInitialized VarIsInitializedOp",
    .infer = pv_infer_scalars },
  { .name = "ResourceScatterAdd ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterNdUpdate "
            "ResourceScatterSub ResourceScatterUpdate",
    .infer = pv_infer_unknown,
    .cost = &scatter_cost },
  { 0 },
};

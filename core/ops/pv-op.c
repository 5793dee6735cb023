#include "core/ops/pv-op.h"

#include "core/base/pv-hash.h"
#include "core/ops/pv-fold.h"

static void
index_rows (GHashTable *by_name, const PvOp *rows)
{
  for (const PvOp *op = rows; op->name; op++)
    {
      g_autofree char **names = g_strsplit (op->name, " ", -1);

      if (op->summary && names[1])
        g_error ("an op that runs needs a row of its own: %s", op->name);
      for (guint i = 0; names[i]; i++)
        if (!g_hash_table_insert (by_name, names[i], (gpointer) op))
          g_error ("the op table has two rows for %s", op->name);
    }
}

GHashTable *
pv_op_families_index (const PvOpFamily *families)
{
  GHashTable *by_name = g_hash_table_new (pv_hash_name, g_str_equal);

  for (const PvOpFamily *family = families; family->title; family++)
    index_rows (by_name, family->ops);
  return by_name;
}

const PvOpAttr *
pv_op_find_attr (const PvOp *self, const char *name)
{
  for (const PvOpAttr *attr = self ? self->attrs : NULL; attr && attr->name; attr++)
    if (g_str_equal (attr->name, name))
      return attr;
  return NULL;
}

gboolean
pv_op_needs_input (const PvOpContext *context, guint input)
{
  guint needs = context->op->needs;

  if (needs == PV_ALL_INPUTS || (input + 1 == context->n_in && (needs & PV_LAST_INPUT)))
    return TRUE;
  return input < PV_N_NUMBERED_INPUTS && (needs & PV_INPUT (input));
}

gboolean
pv_op_infer (const PvOpContext *context, GError **error)
{
  g_return_val_if_fail (context->op != NULL, FALSE);

  if (!pv_op_context_check_attrs (context, error))
    return FALSE;
  if (!context->op->infer (context, error))
    return FALSE;
  return pv_fold (context, error);
}

gboolean
pv_infer_same (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  return TRUE;
}

gboolean
pv_infer_like (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = context->in[context->op->input]->shape;
  return TRUE;
}

gboolean
pv_infer_spelled (const PvOpContext *context, GError **error)
{
  return pv_op_context_read_shape (context, context->op->input, &context->out[0].shape, error);
}

gboolean
pv_infer_merged (const PvOpContext *context, GError **error)
{
  return pv_op_context_merge_inputs (context, &context->out[0].shape, error);
}

gboolean
pv_infer_scalars (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

gboolean
pv_infer_forwarded (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < MIN (context->n_in, context->n_out); i++)
    context->out[i] = *context->in[i];
  return TRUE;
}

gboolean
pv_infer_broadcast (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;

  for (guint i = 1; i < context->n_in; i++)
    if (!pv_shape_broadcast (&shape, &context->in[i]->shape, &shape))
      return pv_op_context_fail (context, error, _ ("the shapes %s and %s cannot be broadcast together"),
                                 PV_SHAPE_TEXT (&shape), PV_SHAPE_TEXT (&context->in[i]->shape));
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_infer_unknown (const PvOpContext *context, GError **error)
{
  return TRUE;
}

gboolean
pv_lower_reshape (const PvLowering *self, GError **error)
{
  self->out[0] = pv_operand_reshape (&self->in[0], &self->context.out[0].shape);
  return TRUE;
}

static gboolean
takes (const PvOp *self, PvDType dtype)
{
  if (self->is_flow)
    return pv_dtype_is_in (dtype, PV_ANY_TYPE);
  return pv_dtype_is_in (dtype, self->dtypes)
         || (self->lower && pv_dtype_is_in (pv_dtype_widen (dtype), self->dtypes));
}

PvDType
pv_op_find_foreign_type (const PvOp *self, const PvNodeTypes *types)
{
  PvOpContext context = { .op = self, .n_in = types->n_inputs };

  /* A type that is missing is an error of shape. */
  for (guint i = 0; i < types->n_inputs; i++)
    {
      PvDType dtype = types->inputs[i].dtype;

      if (dtype != PV_DTYPE_UNKNOWN && !takes (self, dtype)
          && !(pv_op_needs_input (&context, i) && pv_dtype_is_index (dtype)))
        return dtype;
    }
  for (guint i = 0; i < types->n_outputs; i++)
    if (types->outputs[i].dtype != PV_DTYPE_UNKNOWN && !takes (self, types->outputs[i].dtype))
      return types->outputs[i].dtype;
  return PV_DTYPE_UNKNOWN;
}

static gboolean
has_only_empty_outputs (const PvOpContext *context)
{
  for (guint i = 0; i < context->n_out; i++)
    if (pv_shape_count (&context->out[i].shape) != 0)
      return FALSE;
  return context->n_out > 0 && !context->op->shapes_late;
}

static PvDType
find_taken_type (const PvOp *op, PvDType dtype)
{
  return pv_dtype_is_in (dtype, op->dtypes) ? dtype : pv_dtype_widen (dtype);
}

gboolean
pv_op_lower (const PvLowering *lowering, GError **error)
{
  const PvOpContext *context = &lowering->context;
  g_autofree PvOperand *in = g_memdup2 (lowering->in, context->n_in * sizeof *in);
  g_autofree PvTensorInfo *out = g_memdup2 (context->out, context->n_out * sizeof *out);
  PvLowering widened = *lowering;

  if (has_only_empty_outputs (context))
    {
      *lowering->layout = PV_LAYOUT_AS_WRITTEN;
      for (guint i = 0; i < context->n_out; i++)
        lowering->out[i] = pv_program_add_buffer (lowering->program, out[i].dtype, &out[i].shape);
      return TRUE;
    }

  for (guint i = 0; i < context->n_in; i++)
    if (pv_operand_has_buffer (&in[i]))
      in[i] = pv_emit_cast (lowering->program, &in[i], find_taken_type (context->op, in[i].dtype));
  for (guint i = 0; i < context->n_out; i++)
    out[i].dtype = find_taken_type (context->op, out[i].dtype);
  widened.in = in;
  widened.context.out = out;
  return context->op->lower (&widened, error);
}

gboolean
pv_fail_as_uninitialised (const PvNode *user, const PvResource *variable, GError **error)
{
  return pv_node_fail (
      user, error, PV_ERROR_RUN,
      _ ("the variable '%s' has not been initialised: nothing assigns to it before this node, and it has no initialiser '%s/Assign'"),
      variable->handle->name, variable->handle->name);
}

double
pv_lowering_get_real (const PvLowering *self, guint input, gint64 index)
{
  const PvTensorInfo *info = self->context.in[input];

  return info->reals ? info->reals[index] : (double) pv_tensor_info_get_value (info, index);
}

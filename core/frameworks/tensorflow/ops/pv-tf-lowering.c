/* The lowerings and the checks that several families share. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

gboolean
pv_lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_unary (self->program, self->context.op->scalar_op, &self->in[0]);
  return TRUE;
}

gboolean
pv_lower_identity (const PvLowering *self, GError **error)
{
  for (guint i = 0; i < self->context.n_out; i++)
    self->out[i] = self->in[i];
  return TRUE;
}

gboolean
pv_lower_known (const PvLowering *self, GError **error)
{
  for (guint i = 0; i < self->context.n_out; i++)
    {
      const PvTensorInfo *out = &self->context.out[i];

      if (!pv_tensor_info_is_known (out))
        return pv_op_context_fail (&self->context, error,
                                   _ ("a tensor of shape %s is too large for an out_type of %s"),
                                   PV_SHAPE_TEXT (&self->in[i].shape), pv_dtype_get_name (out->dtype));
      self->out[i] = pv_emit_integers (self->program, out->dtype, &out->shape, out->values);
    }
  return TRUE;
}

gboolean
pv_lowering_check_shape (const PvLowering *self, guint input, const char *what, const PvShape *shape,
                         GError **error)
{
  if (pv_shape_equal (&self->in[input].shape, shape))
    return TRUE;
  return pv_op_context_fail (&self->context, error, _ ("its input '%s' must have the shape %s, not %s"), what,
                             PV_SHAPE_TEXT (shape), PV_SHAPE_TEXT (&self->in[input].shape));
}

gboolean
pv_lowering_check_shape_or_scalar (const PvLowering *self, guint input, const char *what,
                                   const PvShape *shape, GError **error)
{
  return self->in[input].shape.rank == 0 || pv_lowering_check_shape (self, input, what, shape, error);
}

#include "core/ops/pv-op.h"

#include "core/base/pv-hash.h"
#include "core/ops/pv-fold.h"

static void
index_rows (GHashTable *by_name, const PvOp *rows)
{
  for (const PvOp *op = rows; op->name; op++)
    {
      g_autofree char **names = g_strsplit (op->name, " ", -1);

      if (op->lower && names[1])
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

  if (input + 1 == context->n_in && (needs & PV_LAST_INPUT))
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

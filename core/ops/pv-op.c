#include "core/ops/pv-op.h"

const PvOpFamily pv_op_families[] = {
  { N_ ("Sources"), pv_source_ops },        { N_ ("Matrices"), pv_matrix_ops },
  { N_ ("Neural network"), pv_nn_ops },     { N_ ("Activations"), pv_activation_ops },
  { N_ ("Arithmetic"), pv_arithmetic_ops }, { 0 },
};

static gpointer
index_ops (gpointer unused)
{
  GHashTable *by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (const PvOpFamily *family = pv_op_families; family->title; family++)
    for (const PvOp *op = family->ops; op->name; op++)
      g_hash_table_insert (by_name, (gpointer) op->name, (gpointer) op);
  return by_name;
}

const PvOp *
pv_op_find (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  return g_hash_table_lookup (g_once (&once, index_ops, NULL), name);
}

gboolean
pv_infer_same (const PvCall *call, GError **error)
{
  call->out[0].shape = call->in[0]->shape;
  return TRUE;
}

const PvOpAttr *
pv_op_find_attr (const char *op, const char *attr)
{
  for (const PvOpAttr *known = pv_op_find (op) ? pv_op_find (op)->attrs : NULL; known && known->name; known++)
    if (g_str_equal (known->name, attr))
      return known;
  return NULL;
}

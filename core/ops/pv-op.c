#include "core/ops/pv-op.h"

static const PvOp *const families[] = { pv_source_ops, pv_math_ops, pv_nn_ops };

static gpointer
index_ops (gpointer unused)
{
  GHashTable *by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    for (const PvOp *op = families[i]; op->name; op++)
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

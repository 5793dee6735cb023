#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"

#include "core/base/pv-hash.h"

static const PvOpFamily families[] = {
  { .title = N_ ("Sources"), .ops = pv_source_ops },
  { .title = N_ ("Matrices"), .ops = pv_matrix_ops },
  { .title = N_ ("Neural network"), .ops = pv_nn_ops },
  { .title = N_ ("Images"), .ops = pv_window_ops },
  { .title = N_ ("Activations"), .ops = pv_activation_ops },
  { .title = N_ ("Arithmetic"), .ops = pv_arithmetic_ops },
  { .title = N_ ("Reductions"), .ops = pv_reduction_ops },
  { .title = N_ ("Shapes"), .ops = pv_shape_ops },
  { .title = N_ ("Joining and arranging"), .ops = pv_array_ops },
  { .title = N_ ("Slicing"), .ops = pv_slice_ops },
  { .title = N_ ("Variables"), .ops = pv_variable_ops },
  { 0 },
};

const PvOp *const pv_rule_families[] = {
  pv_plain_rules, pv_state_rules,  pv_list_rules,   pv_array_rules,  pv_gradient_rules,
  pv_media_rules, pv_signal_rules, pv_vision_rules, pv_sparse_rules, NULL,
};

static void
index_rows (GHashTable *by_name, const PvOp *rows)
{
  for (const PvOp *op = rows; op->name; op++)
    {
      g_autofree char **names = g_strsplit (op->name, " ", -1);

      for (guint i = 0; names[i]; i++)
        if (!g_hash_table_insert (by_name, names[i], (gpointer) op))
          g_error ("the op table has two rows for %s", op->name);
    }
}

static gpointer
index_ops (gpointer unused)
{
  GHashTable *by_name = g_hash_table_new (pv_hash_name, g_str_equal);

  for (const PvOpFamily *family = families; family->title; family++)
    index_rows (by_name, family->ops);
  for (guint i = 0; pv_rule_families[i]; i++)
    index_rows (by_name, pv_rule_families[i]);
  return by_name;
}

const PvOp *
pv_tf_find_op (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  return g_hash_table_lookup (g_once (&once, index_ops, NULL), name);
}

const PvOpDef *
pv_tf_find_op_def (const char *name)
{
  return pv_catalogue_find (&pv_tf_catalogue, name);
}

const PvOpSet pv_tf_ops = {
  .catalogue = &pv_tf_catalogue,
  .families = families,
  .find_op = pv_tf_find_op,
};

#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"

#include "core/base/pv-hash.h"
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The palette shows, in this order, those that have an op that runs. */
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
  { .title = N_ ("Segments"), .ops = pv_segment_ops },
  { .title = N_ ("Losses and gradients"), .ops = pv_gradient_ops },
  { .title = N_ ("Control flow and state"), .ops = pv_control_ops },
  { .title = N_ ("Lists"), .ops = pv_list_ops },
  { .title = N_ ("Media and records"), .ops = pv_media_ops },
  { .title = N_ ("Signals"), .ops = pv_signal_ops },
  { .title = N_ ("Detection"), .ops = pv_detection_ops },
  { .title = N_ ("Sparse and ragged tensors"), .ops = pv_sparse_ops },
  { 0 },
};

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

static gpointer
index_ops (gpointer unused)
{
  GHashTable *by_name = g_hash_table_new (pv_hash_name, g_str_equal);

  for (const PvOpFamily *family = families; family->title; family++)
    index_rows (by_name, family->ops);

  return by_name;
}

const PvOp *
pv_tf_find_op (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  g_return_val_if_fail (name != NULL, NULL);

  return g_hash_table_lookup (g_once (&once, index_ops, NULL), name);
}

const PvOpDef *
pv_tf_find_op_def (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  return pv_catalogue_find (&pv_tf_catalogue, name);
}

const PvOpSet pv_tf_ops = {
  .catalogue = &pv_tf_catalogue,
  .families = families,
  .find_op = pv_tf_find_op,
  .get_variable_shape = pv_variable_get_shape,
};

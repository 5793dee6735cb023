/* Static shapes. PLACEVIZ_SHAPE_CASES names another file of cases. */
#include "core/document/pv-edit.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "tests/pv-test.h"

static const PvTensorInfo *
get_fact (const PvStudy *study, const char *name)
{
  PvEndpoint tensor;

  g_assert_true (pv_typing_find_tensor (study->typing, name, &tensor, NULL));
  return pv_shapes_get (study->shapes, tensor);
}

#define assert_shape(study, name, text) \
  g_assert_cmpstr (PV_SHAPE_TEXT (&get_fact (study, name)->shape), ==, text)

/* We may know more than TensorFlow, but never less, and nothing else. Handles and variants have no size to
 * tell. */
static void
test_against_tensorflow (gconstpointer data)
{
  g_autoptr (PvStudy) study = pv_test_open (pv_test_get_string (data, "graph"), "CPU:0");
  const char *name;
  json_t *dims;

  g_assert_cmpstr (
      study->shapes->problems->len ? pv_problems_get (study->shapes->problems, 0)->message : NULL, ==, NULL);
  json_object_foreach (json_object_get (data, "shapes"), name, dims)
    {
      const PvTensorInfo *ours = get_fact (study, name);
      PvShape theirs = { .rank = (int) json_array_size (dims) };
      PvShape both = ours->shape;

      for (int i = 0; i < theirs.rank; i++)
        theirs.dim[i] = json_is_null (json_array_get (dims, (size_t) i))
                            ? PV_UNKNOWN
                            : json_integer_value (json_array_get (dims, (size_t) i));
      if (!pv_shape_merge (&both, &theirs)
          || (!pv_shape_equal (&both, &ours->shape) && ours->dtype != PV_DTYPE_RESOURCE
              && ours->dtype != PV_DTYPE_VARIANT))
        {
          g_test_message ("%s is %s, not %s", name, PV_SHAPE_TEXT (&ours->shape), PV_SHAPE_TEXT (&theirs));
          g_test_fail ();
        }
    }
}

/* From the batch alone, each result gets the shape that it has when TensorFlow computes it. */
static void
test_at_a_batch (gconstpointer data)
{
  PvOptions options = { .machine = (char *) "CPU:0", .batch = (char *) pv_test_get_string (data, "batch") };
  g_autoptr (PvStudy) study = pv_test_try_open (pv_test_get_string (data, "graph"), -1, &options, NULL);
  const char *name;
  json_t *dims;

  g_assert_cmpuint (study->shapes->problems->len, ==, 0);
  json_object_foreach (json_object_get (data, "shapes"), name, dims)
    {
      g_autofree char *expected = json_dumps (dims, 0);

      assert_shape (study, name, expected);
    }
}

static void
add_batch_cases (void)
{
  json_t *cases = pv_test_read_cases ("batches.jsonl.gz");

  for (size_t i = 0; i < json_array_size (cases); i++)
    {
      g_autofree char *path =
          g_strconcat ("/shapes/batch/", pv_test_get_string (json_array_get (cases, i), "name"), NULL);

      g_test_add_data_func (path, json_array_get (cases, i), test_at_a_batch);
    }
}

static void
test_every_row_is_of_a_real_op (void)
{
  for (const PvOpFamily *family = pv_tf_ops.families; family->title; family++)
    for (const PvOp *op = family->ops; op->name; op++)
      {
        g_auto (GStrv) names = g_strsplit (op->name, " ", -1);

        for (guint k = 0; names[k]; k++)
          g_assert_cmpstr (pv_tf_find_op_def (names[k]) ? NULL : names[k], ==, NULL);
      }
}

/* No row may read an input or an output that its op lacks, or trust a rank. The sanitizers judge this too. */
static void
test_every_row_survives_odd_inputs (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (PvStudy) empty = pv_test_open (CONST ("seed", "", "0", ""), "CPU:0");
  const gint64 odd[] = {
    PV_NO_VALUE, -G_MAXINT64, -2, -1, 0, 0, 1, 1, 1, 2, 2, 3, 4, G_MAXINT32, G_MAXINT64
  };
  guint n_inferred = 0;

  for (const PvOpDef *def = pv_tf_catalogue.defs; def < pv_tf_catalogue.defs + pv_tf_catalogue.n_defs; def++)
    {
      const char *name = NULL;
      g_autoptr (PvStudy) study =
          pv_tf_find_op (def->name)
              ? pv_test_edit (empty, pv_edit_add_node (empty->document, def->name, "", &name, NULL))
              : NULL;
      const PvNodeTypes *types = study ? &study->typing->node_types[pv_test_find (study, name)] : NULL;

      for (guint round = 0; types && round < 400; round++)
        {
          g_autoptr (PvArena) arena = pv_arena_new (NULL);
          g_autofree const PvTensorInfo **in = g_new (const PvTensorInfo *, types->n_inputs);
          g_autofree PvTensorInfo *out = g_new0 (PvTensorInfo, types->n_outputs);

          for (guint i = 0; i < types->n_inputs; i++)
            {
              PvTensorInfo *info = pv_arena_new0 (arena, PvTensorInfo, 1);
              PvDType dtype = round % 2 ? PV_DTYPE_INT64 : types->inputs[i].dtype;
              int highest_rank = i == 0 ? 4 : 2;
              gint64 *values;

              *info = (PvTensorInfo){ .dtype = dtype,
                                      .shape.rank = g_rand_int_range (random, -1, highest_rank + 1) };
              for (int k = 0; k < info->shape.rank; k++)
                info->shape.dim[k] = odd[g_rand_int_range (random, 3, G_N_ELEMENTS (odd))];
              values = pv_tensor_info_add_values (info, arena);
              for (gint64 k = 0; values && k < pv_shape_count (&info->shape); k++)
                values[k] = odd[g_rand_int_range (random, 0, G_N_ELEMENTS (odd))];
              in[i] = info;
            }
          for (guint i = 0; i < types->n_outputs; i++)
            out[i] = (PvTensorInfo){ .dtype = round % 2 ? PV_DTYPE_INT64 : types->outputs[i].dtype,
                                     .shape = PV_SHAPE_UNKNOWN };
          if (!pv_op_infer (&(PvOpContext){ .op = pv_tf_find_op (def->name),
                                            .node = study->graph->nodes[pv_test_find (study, name)],
                                            .in = in,
                                            .out = out,
                                            .n_in = types->n_inputs,
                                            .n_out = types->n_outputs,
                                            .arena = arena },
                            NULL))
            continue;

          n_inferred++;
          for (guint i = 0; i < types->n_outputs; i++)
            for (int k = 0; k < out[i].shape.rank; k++)
              if (out[i].shape.rank > PV_MAX_RANK || out[i].shape.dim[k] < PV_UNKNOWN)
                g_error ("%s gives the shape %s", def->name, PV_SHAPE_TEXT (&out[i].shape));
        }
    }
  g_assert_cmpuint (n_inferred, >, 100000);
}

#define FLATTENED                                                                             \
  NODES (SHAPED ("x", "Placeholder", DIM (-1) DIM (3) DIM (4), DEVICE ("/cpu:0")),            \
         OP ("shape", "Shape", "'x'", ""), INTS ("zero", "", "0"), INTS ("rest", "", "-1"),   \
         NODE ("rows", "GatherV2", "'shape', 'zero', 'zero'",                                 \
               TYPE ("Tparams", "INT32") TYPE ("Tindices", "INT32") TYPE ("Taxis", "INT32")), \
         NODE ("new", "Pack", "'rows', 'rest'", TYPE ("T", "INT32") ATTR ("N", "i: 2")),      \
         OP ("flat", "Reshape", "'x', 'new'", DEVICE ("/cpu:0")), OP ("y", "Relu", "'flat'", ""))

static gint64
get_copied_bytes (const PvStudy *study, const char *node)
{
  guint copy =
      pv_copies_find (study->copies, (PvEndpoint){ .node = pv_test_find (study, node), .port = 0 }, 1);

  return pv_copies_get (study->copies->between, copy)->bytes;
}

static void
test_a_placeholders_shape_resolves_the_rest (void)
{
  g_autoptr (PvStudy) open = pv_test_open (FLATTENED, "CPU:0,GPU:0=planned");
  g_autoptr (PvStudy) known =
      pv_test_edit (open, pv_edit_set_attr (open->document, "x", "shape", "[5, 3, 4]", NULL));

  assert_shape (open, "y", "[?, ?]");
  g_assert_cmpint (get_copied_bytes (open, "flat"), ==, PV_UNKNOWN);
  assert_shape (known, "y", "[5, 12]");
  g_assert_cmpint (get_copied_bytes (known, "flat"), ==, 240);
}

static void
test_a_growing_loop_has_no_fixed_size (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("x", DIM (1) DIM (3), "0", ""), INTS ("axis", "", "0"), OP ("enter", "Enter", "'x'", ""),
             OP ("merge", "Merge", "'enter', 'next'", ATTR ("N", "i: 2")),
             OP ("longer", "ConcatV2", "'merge', 'enter', 'axis'", ATTR ("N", "i: 2")),
             OP ("next", "NextIteration", "'longer'", "")),
      "CPU:0");

  assert_shape (study, "merge", "[?, 3]");
  assert_shape (study, "longer", "[?, 3]");
}

static void
test_what_is_restored_fits_its_variable (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (SHAPED ("v", "VariableV2", DIM (2) DIM (5), ""),
                           CONST_OF ("s", "STRING", "", "string_val: ''", ""),
                           NODE ("restore", "RestoreV2", "'s', 's', 's'",
                                 "attr { key: 'dtypes' value { list { type: [DT_FLOAT, DT_FLOAT] } } }"),
                           OP ("assign", "Assign", "'v', 'restore:1'", "")),
                    "CPU:0");

  assert_shape (study, "restore:0", "[...]");
  assert_shape (study, "restore:1", "[2, 5]");
}

static void
test_a_captured_variable_has_a_size (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (NODE ("v", "Placeholder", "", TYPE ("dtype", "RESOURCE")),
             NODE ("read", "ReadVariableOp", "'v'",
                   TYPE ("dtype", "FLOAT") ATTR ("_output_shapes", "list { shape {" DIM (1000) "} }")),
             NODE ("again", "ReadVariableOp", "'v'", TYPE ("dtype", "FLOAT")),
             OP ("sum", "AddV2", "'read', 'again'", "")),
      "CPU:0");

  assert_shape (study, "again", "[1000]");
  g_assert_cmpfloat (pv_study_get_prediction (study)->schedule->used[0], >=, 2 * 4000);
}

int
main (int argc, char **argv)
{
  json_t *cases, *one;
  size_t i;

  pv_test_init (&argc, &argv);
  cases = pv_test_read_cases (g_getenv ("PLACEVIZ_SHAPE_CASES") ? g_getenv ("PLACEVIZ_SHAPE_CASES")
                                                                : "shapes.jsonl.gz");
  json_array_foreach (cases, i, one)
    {
      g_autofree char *path = g_strconcat ("/shapes/tensorflow/", pv_test_get_string (one, "name"), NULL);

      g_test_add_data_func (path, one, test_against_tensorflow);
    }
  g_test_add_func ("/shapes/every-row-is-of-a-real-op", test_every_row_is_of_a_real_op);
  g_test_add_func ("/shapes/every-row-survives-odd-inputs", test_every_row_survives_odd_inputs);
  g_test_add_func ("/shapes/a-placeholders-shape-resolves-the-rest",
                   test_a_placeholders_shape_resolves_the_rest);
  g_test_add_func ("/shapes/a-growing-loop-has-no-fixed-size", test_a_growing_loop_has_no_fixed_size);
  g_test_add_func ("/shapes/what-is-restored-fits-its-variable", test_what_is_restored_fits_its_variable);
  g_test_add_func ("/shapes/a-captured-variable-has-a-size", test_a_captured_variable_has_a_size);
  add_batch_cases ();
  return g_test_run ();
}

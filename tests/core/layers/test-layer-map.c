/* Which nodes make up a layer, and moving layers by name. */
#include "core/layers/pv-layer-runs.h"
#include "core/study/pv-assign.h"
#include "tests/pv-test.h"

#define TWO_GPUS "CPU:0,GPU:0=planned,GPU:1=planned"
#define SECOND_GPU 2

#define BYTES_OF_WEIGHT (256L * 1024 * 4)

static PvStudy *
try_training_step (const char *layer, GError **error)
{
  const char *layers[] = { layer, NULL };
  PvOptions options = { .machine = (char *) TWO_GPUS, .batch = (char *) "64", .layers = (GStrv) layers };
  g_autofree char *content = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (pv_test_source_path ("tests/data/keras_training/saved_model.pb"),
                                      &content, &length, NULL));
  return pv_test_try_open (content, (gssize) length, &options, error);
}

static char *
join_chain (const PvLayerMap *layers)
{
  GString *text = g_string_new (NULL);

  for (guint link = 0; link < layers->n_links; link++)
    g_string_append_printf (text, "%s%s", link > 0 ? " " : "", pv_layer_map_get_link (layers, link)->title);
  return g_string_free (text, FALSE);
}

/* The nodes of the step with that @op on the second GPU. */
static guint
count_moved (const PvStudy *study, const char *op)
{
  guint count = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && study->placement->devices[node] == SECOND_GPU
        && g_str_equal (study->graph->nodes[node]->op, op))
      count++;
  return count;
}

static void
test_layers_have_their_keras_names (void)
{
  g_autoptr (PvStudy) study = try_training_step (NULL, NULL);
  g_autofree char *chain = join_chain (pv_study_get_layers (study));

  g_assert_cmpstr (chain, ==,
                   "b0_up b0_down b1_up b1_down b2_up b2_down b3_up b3_down head mean_squared_error");
}

static void
test_a_layer_moves_with_all_four_parts (void)
{
  g_autoptr (PvStudy) study = try_training_step ("b2_up=GPU:1", NULL);

  /* Its own product and the two of its gradient; the weight and its two slots; and their three updates. */
  g_assert_cmpuint (count_moved (study, "MatMul"), ==, 3);
  g_assert_cmpuint (count_moved (study, "VarHandleOp"), ==, 3);
  g_assert_cmpuint (count_moved (study, "AssignAddVariableOp") + count_moved (study, "AssignSubVariableOp"),
                    ==, 3);
  g_assert_cmpfloat (pv_study_get_prediction (study)->schedule->used[SECOND_GPU], >, 3 * BYTES_OF_WEIGHT);
}

static void
test_no_weight_is_copied_after_a_cut (void)
{
  g_autoptr (PvStudy) study = try_training_step ("b?_down=GPU:1", NULL);

  g_assert_cmpuint (count_moved (study, "VarHandleOp"), ==, 4UL * 3);
  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);

      if (copy->in_step && copy->bytes >= BYTES_OF_WEIGHT)
        g_assert_cmpstr (study->graph->nodes[copy->tensor.node]->op, !=, "ReadVariableOp");
    }
}

static void
test_a_pattern_that_matches_nothing_names_the_layers (void)
{
  static const char *const cases[][2] = {
    { "b9_*=GPU:1", "b0_up" },
    { "b0_up", "it takes PATTERN=SPEC" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (try_training_step (cases[i][0], &error));
      pv_assert_contains (error->message, "--layer: ");
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static const char *
find_scope_of_first_product (const PvStudy *study, const char *layer)
{
  g_autofree char *end = g_strconcat ("/", layer, "_1/MatMul", NULL);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const char *name = study->graph->nodes[node]->name;

      if (study->step->runs[node] && g_str_has_suffix (name, end) && !strstr (name, "gradient_tape"))
        {
          char *scope = g_path_get_dirname (name);

          g_test_queue_free (scope);
          return scope;
        }
    }
  g_assert_not_reached ();
}

static void
test_moving_a_group_moves_its_layer (void)
{
  g_autoptr (PvStudy) study = try_training_step (NULL, NULL);
  g_autoptr (PvStudy) typed = try_training_step ("b2_up=GPU:1", NULL);
  GArray *group = pv_test_scopes (find_scope_of_first_product (study, "b2_up"));
  g_autoptr (PvStudy) whole =
      pv_test_edit (study, pv_assign_move (study, group, "GPU:1", PV_MOVE_WHOLE_LAYERS));
  g_autoptr (PvStudy) alone = pv_test_edit (study, pv_assign_move (study, group, "GPU:1", 0));

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node])
      g_assert_cmpuint (whole->placement->devices[node], ==, typed->placement->devices[node]);
  g_assert_cmpuint (count_moved (alone, "MatMul"), ==, 1);
  g_assert_cmpuint (count_moved (alone, "VarHandleOp"), ==, 0);
}

static void
test_runs_are_told_by_their_blocks (void)
{
  g_autoptr (PvStudy) study = try_training_step (NULL, NULL);
  const PvLayerMap *layers = pv_study_get_layers (study);
  g_autofree char *blocks = pv_layer_map_describe_run (layers, &(PvLayerRun){ .first = 0, .last = 5 });
  g_autofree char *part = pv_layer_map_describe_run (layers, &(PvLayerRun){ .first = 0, .last = 2 });

  g_assert_cmpstr (blocks, ==, "b0 to b2");
  g_assert_cmpstr (part, ==, "b0 to b1_up");
}

static void
test_without_keras_a_layer_is_a_name_scope (void)
{
  const char *layers[] = { "decoder/layer_?=GPU:1", NULL };
  PvOptions options = { .machine = (char *) TWO_GPUS, .layers = (GStrv) layers };
  g_autoptr (PvStudy) study =
      pv_test_open_file (pv_test_source_path ("data/examples/encoder-decoder.pbtxt"), &options);

  g_assert_cmpstr (pv_test_device (study, "decoder/layer_1/up"), ==, "GPU:1");
  g_assert_cmpstr (pv_test_device (study, "decoder/layer_0/Relu"), ==, "GPU:1");
  g_assert_cmpstr (pv_test_device (study, "encoder/layer_1/up"), ==, "GPU:0");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/layers/layers-have-their-keras-names", test_layers_have_their_keras_names);
  g_test_add_func ("/layers/a-layer-moves-with-all-four-parts", test_a_layer_moves_with_all_four_parts);
  g_test_add_func ("/layers/no-weight-is-copied-after-a-cut", test_no_weight_is_copied_after_a_cut);
  g_test_add_func ("/layers/a-pattern-that-matches-nothing-names-the-layers",
                   test_a_pattern_that_matches_nothing_names_the_layers);
  g_test_add_func ("/layers/moving-a-group-moves-its-layer", test_moving_a_group_moves_its_layer);
  g_test_add_func ("/layers/runs-are-told-by-their-blocks", test_runs_are_told_by_their_blocks);
  g_test_add_func ("/layers/without-keras-a-layer-is-a-name-scope",
                   test_without_keras_a_layer_is_a_name_scope);
  return g_test_run ();
}

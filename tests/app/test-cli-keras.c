/* Keras files and plans, with a stand-in for Python. The tests in tests/python use the real one. */
#include "core/formats/pv-pins-text.h"
#include "core/jobs/pv-layer-table.h"
#include "tests/app/pv-test-cli.h"

#define PYTHON "--python", pv_test_source_path ("tests/app/stand-in-python")
#define TRAINING pv_test_source_path ("tests/data/keras_training")
#define TWO_GPUS "CPU:0=planned,GPU:0=planned,GPU:1=planned"

static guint
count_calls (const char *name)
{
  g_autofree char *calls = g_strconcat (name, ".calls", NULL);
  g_autofree char *text = pv_test_read_file (pv_test_temporary_path (calls));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  return g_strv_length (lines) - 1;
}

static void
test_a_file_is_converted_once_until_it_changes (void)
{
  pv_test_write_file ("net.keras", KERAS_ARCHIVE, -1);
  pv_assert_contains (CLI (2, "place", "net.keras").err, "net.keras: it is a Keras model");
  pv_assert_contains (CLI (0, "place", "net.keras", PYTHON).out, "hidden_1/MatMul");
  CLI (0, "run", "net.keras", "--batch=2", "--random-feeds", PYTHON);
  CLI (0, "place", "net.keras");
  g_assert_cmpuint (count_calls ("net.keras"), ==, 1);

  pv_test_write_file ("net.keras", KERAS_ARCHIVE "trained", -1);
  pv_assert_contains (CLI (2, "place", "net.keras").err, "--python");
  CLI (0, "place", "net.keras", PYTHON);
  g_assert_cmpuint (count_calls ("net.keras"), ==, 2);
}

static void
test_a_document_names_the_keras_file (void)
{
  g_autofree char *document = NULL;

  pv_test_write_file ("old.h5", KERAS_HDF5, -1);
  CLI (0, "place", "old.h5", PYTHON, "-o", "work.placeviz");
  document = pv_test_read_file (pv_test_temporary_path ("work.placeviz"));
  pv_assert_contains (document, "old.h5");
  g_assert_null (strstr (document, "saved_model.pb"));
  CLI (0, "run", "work.placeviz", "--batch=2", "--random-feeds");

  pv_test_write_file ("old.h5", KERAS_HDF5 "trained", -1);
  pv_assert_contains (CLI (0, "place", "work.placeviz").err, "old.h5");
  CLI (0, "run", "work.placeviz", "--batch=2", "--random-feeds", PYTHON);
  pv_assert_contains (CLI (2, "place", "old.h5", "-o", "old.h5").err, "a Keras file cannot hold devices");
  CLI (0, "place", "old.h5", "-o", "exported");
  CLI (0, "run", "exported", "--batch=2", "--random-feeds");
}

static void
test_failures_say_what_to_do (void)
{
  static const char *const cases[][2] = {
    { KERAS_ARCHIVE "missing", "`pip install tensorflow` installs both" },
    { KERAS_ARCHIVE "damaged", "bad.keras: Keras cannot load it" },
    { KERAS_ARCHIVE "crash", "Its last words were: Illegal instruction" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      pv_test_write_file ("bad.keras", cases[i][0], -1);
      pv_assert_contains (CLI (2, "place", "bad.keras", PYTHON).err, cases[i][1]);
    }
  pv_assert_contains (CLI (2, "place", "bad.keras", "--python=/nowhere").err, "no program '/nowhere'");
  pv_test_write_file ("net.weights.h5", KERAS_HDF5, -1);
  pv_assert_contains (CLI (2, "place", "net.weights.h5", PYTHON).err, "but not its layers");
}

static void
test_a_search_is_written_as_a_plan (void)
{
  g_autoptr (json_t) plan = NULL;
  const json_t *layers;

  CLI (0, "place", TRAINING, "--batch=4096", "--machine", TWO_GPUS, "--profile=GPU=100MB", "--placer=search",
       "--effort=0.05", "--whole-layers", "-o", "plan.json");
  plan = json_load_file (pv_test_temporary_path ("plan.json"), 0, NULL);
  layers = json_object_get (plan, "layers");
  g_assert_cmpuint (json_object_size (layers), ==, 9);
  assert_member (layers, "b0_up", "'GPU:0'");
  assert_member (layers, "head", "'GPU:1'");
  assert_member (plan, "others", "{'mean_squared_error': 'GPU:1'}");
}

static void
test_a_plan_says_what_it_cannot_hold (void)
{
  const char *pin = "--pin=StatefulPartitionedCall/StatefulPartitionedCall/net_1/b1_up_1/Relu=CPU:0";

  pv_assert_contains (CLI (0, "place", TRAINING, pin, "-o", "plan.json").err,
                      "1 node is pinned apart from its layer");
  pv_assert_contains (CLI (2, "place", MIXED, "-o", "plan.json").err, "no layer of this step has weights");
  pv_assert_contains (
      CLI (2, "place", pv_test_source_path ("data/examples/keyword-spotter.onnx"), "-o", "plan.json").err,
      "a plan is for Keras");
}

/* tests/python/test_pasted_code.py runs those files. */
static void
test_the_code_to_paste_is_the_tested_one (void)
{
  const char *layers[] = { "b2_*=GPU:1", "b3_*=GPU:1", "head=GPU:1", NULL };
  g_autoptr (PvStudy) study =
      pv_test_open_file (TRAINING, &(PvOptions){ .machine = (char *) TWO_GPUS, .layers = (GStrv) layers });
  const PvPin pin = { .scope = "StatefulPartitionedCall/hidden", .spec = "/device:GPU:1" };
  g_autoptr (GArray) pins = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (PvPin)), &pin, 1);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *for_keras = pv_layer_table_dup_python (study, notes, NULL);
  g_autofree char *for_others = pv_pins_to_python (pins);
  g_autofree char *tested_for_keras = pv_test_read_file (pv_test_source_path ("tests/data/pasted/plan.txt"));
  g_autofree char *tested_for_others = pv_test_read_file (pv_test_source_path ("tests/data/pasted/pins.txt"));

  g_assert_cmpstr (for_keras, ==, tested_for_keras);
  g_assert_cmpstr (for_others, ==, tested_for_others);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/keras/a-file-is-converted-once-until-it-changes",
                   test_a_file_is_converted_once_until_it_changes);
  g_test_add_func ("/keras/a-document-names-the-keras-file", test_a_document_names_the_keras_file);
  g_test_add_func ("/keras/failures-say-what-to-do", test_failures_say_what_to_do);
  g_test_add_func ("/keras/a-search-is-written-as-a-plan", test_a_search_is_written_as_a_plan);
  g_test_add_func ("/keras/a-plan-says-what-it-cannot-hold", test_a_plan_says_what_it_cannot_hold);
  g_test_add_func ("/keras/the-code-to-paste-is-the-tested-one", test_the_code_to_paste_is_the_tested_one);
  return g_test_run ();
}

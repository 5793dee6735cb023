/* Runs whose course depends on the data: loops, branches, training, and what the host does. */
#include "core/formats/pv-npy.h"
#include "core/study/pv-open-inputs.h"
#include "tests/pv-test.h"

#define ON_CPU DEVICE ("/cpu:0")
#define TWO_DEVICES "CPU:0,GPU:0=planned"
#define ON_GPU DEVICE ("/gpu:0")

/* It doubles x on the GPU for as long as the CPU finds it below the limit. */
#define LOOP(first)                                                                                   \
  NODES (CONST ("x", "", first, ON_CPU), CONST ("limit", "", "100", ON_CPU),                          \
         OP ("enter", "Enter", "'x'", ATTR ("frame_name", "s: 'loop'") ON_CPU),                       \
         OP ("bound", "Enter", "'limit'",                                                             \
             ATTR ("frame_name", "s: 'loop'") ATTR ("is_constant", "b: true") ON_CPU),                \
         OP ("head", "Merge", "'enter', 'next'", ATTR ("N", "i: 2") ON_CPU),                          \
         OP ("less", "Less", "'head', 'bound'", ON_CPU), NODE ("test", "LoopCond", "'less'", ON_CPU), \
         OP ("switch", "Switch", "'head', 'test'", ON_CPU),                                           \
         OP ("twice", "AddV2", "'switch:1', 'switch:1'", ON_GPU),                                     \
         OP ("next", "NextIteration", "'twice'", ON_CPU), OP ("out", "Exit", "'switch'", ON_CPU))

static PvStudy *
open_with_target (const char *text, const char *target)
{
  const char *fetches[] = { target, NULL };

  return pv_test_try_open (
      text, -1, &(PvOptions){ .machine = (char *) TWO_DEVICES, .fetches = (char **) fetches }, NULL);
}

static const char *
run_for_log (PvStudy *study)
{
  GString *log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);

  for (guint i = 0; i < run->problems->len; i++)
    g_string_append (log, pv_problems_get (run->problems, i)->message);
  g_test_queue_free (log->str);
  return g_string_free (log, FALSE);
}

static void
test_copies_in_a_loop_are_counted (void)
{
  g_autoptr (PvStudy) study = open_with_target (LOOP ("1"), "out");
  const char *log = run_for_log (study);

  pv_assert_contains (log, "out:0 = 128 ");
  pv_assert_contains (log, "Copy twice:0  GPU:0 -> CPU:0  4 bytes  (7 times, in a loop)");
  g_assert_true (strstr (log, "Copy twice") == g_strrstr (log, "Copy twice"));
}

static void
test_a_loop_may_not_turn_at_all (void)
{
  g_autoptr (PvStudy) study = open_with_target (LOOP ("500"), "out");
  const char *log = run_for_log (study);

  pv_assert_contains (log, "out:0 = 500 ");
  g_assert_null (strstr (log, "Copy twice"));
}

static void
test_the_inside_of_a_loop_is_no_result (void)
{
  g_autoptr (PvStudy) study = open_with_target (LOOP ("1"), "twice");

  pv_assert_contains (run_for_log (study), "twice (AddV2): it has another value in each turn of its loop");
}

static void
cancel_cb (PvProgressSink *progress, gpointer data)
{
  double fraction;
  g_autofree char *text = pv_progress_sink_dup_text (progress, &fraction);

  if (g_str_has_prefix (text, "Running"))
    g_cancellable_cancel (progress->cancellable);
}

static void
test_an_endless_loop_can_be_stopped (void)
{
  g_autoptr (PvStudy) study = open_with_target (LOOP ("0"), "out");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PvProgressSink progress = { .cancellable = cancellable, .reported = cancel_cb };
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = 1 }, &progress);

  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==, "The run was stopped.");
}

static void
test_a_branch_that_is_not_taken_has_no_value (void)
{
  g_autoptr (PvStudy) study = open_with_target (
      NODES (CONST ("x", "", "1", ""), CONST_OF ("no", "BOOL", "", "bool_val: false", ""),
             OP ("switch", "Switch", "'x', 'no'", ""), OP ("then", "Neg", "'switch:1'", "")),
      "then");

  pv_assert_contains (run_for_log (study), "then:0 has no value, because its branch was not taken");
}

static void
test_work_of_the_host_is_told (void)
{
  g_autoptr (PvStudy) study =
      open_with_target (NODES (CONST ("x", DIM (3), "1, 3, 2", ""), INTS ("k", "", "2"),
                               OP ("top", "TopKV2", "'x', 'k'", ON_GPU)),
                        "top");
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);
  const PvLane *lane = pv_timeline_get_lane (run->timeline, 1, 1);
  g_autofree char *name = NULL;

  for (guint i = 0; i < lane->spans->len && !name; i++)
    if (pv_lane_get_span (lane, i)->kind == PV_SPAN_HOST)
      name = pv_timeline_dup_span_name (run->timeline, pv_lane_get_span (lane, i));
  g_assert_cmpstr (name, ==, "top, on the host");
  pv_assert_contains (log->str, "top (TopKV2) is placed on GPU:0, but Placeviz has the host do this work.");
  pv_assert_contains (log->str, "top:0 = [3, 2] ");
}

/* Each step halves the weight. */
static void
test_the_loss_falls (void)
{
  g_autoptr (PvStudy) study = open_with_target (
      NODES (SHAPED ("w", "VariableV2", "", ON_CPU), CONST ("first", "", "8", ""),
             OP ("w/Assign", "Assign", "'w', 'first'", ""), OP ("read", "Identity", "'w'", ON_GPU),
             CONST ("rate", "", "0.5", ""), OP ("train", "ApplyGradientDescent", "'w', 'rate', 'read'", ""),
             OP ("loss", "Square", "'read', '^train'", "")),
      "loss");
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = 3 }, NULL);
  const GArray *history = run->histories->pdata[0];

  g_assert_cmpuint (history->len, ==, 3);
  for (guint i = 0; i < history->len; i++)
    g_assert_cmpfloat (g_array_index (history, double, i), ==, 64 >> 2 * i);
}

static PvStudy *
open_text_model (const char *folder)
{
  GString *data = g_string_new (NULL);
  g_autoptr (PvTensor) text = NULL;
  g_autofree char *feed = g_strconcat ("text=", pv_test_temporary_path ("text.npy"), NULL);

  pv_append_string_element (data, "The cat ate", strlen ("The cat ate"));
  pv_append_string_element (data, "ÉCOLE", strlen ("ÉCOLE"));
  text = pv_tensor_new (PV_DTYPE_STRING, &PV_SHAPE (2), g_string_free_to_bytes (data));
  g_assert_true (pv_npy_write (pv_test_temporary_path ("text.npy"), text, NULL));
  return pv_test_open_file (
      folder, &(PvOptions){ .machine = (char *) TWO_DEVICES, .feeds = (char *[]){ feed, NULL } });
}

static void
test_a_vocabulary_comes_from_an_asset (void)
{
  g_autoptr (PvStudy) study = open_text_model (pv_test_source_path ("tests/data/text_model"));
  const char *log = run_for_log (study);

  pv_assert_contains (log, "[[0, 1, -1], [3, -1, -1]]");
  pv_assert_contains (log, "[[\"the\", \"cat\", \"ate\"], [\"école\", \"\", \"\"]]");
}

static void
test_random_strings_are_empty (void)
{
  g_autoptr (PvStudy) unfed = pv_test_open_file (pv_test_source_path ("tests/data/text_model"), NULL);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) study = pv_test_edit (unfed, pv_study_feed_at_random (unfed, notes));

  pv_assert_contains (notes->pdata[0], "'text' is fed empty strings");
  pv_assert_contains (run_for_log (study), "string [1, 0]");
}

static const char *
run_with_vocabulary (const char *command)
{
  g_autofree char *script = g_strconcat (
      "rm -rf text && cp -r \"$MODELS/../text_model\" text && cd text/assets && ", command, NULL);
  g_autoptr (PvStudy) study = NULL;

  pv_test_shell (script);
  study = open_text_model (pv_test_temporary_path ("text"));
  return run_for_log (study);
}

static void
test_a_vocabulary_may_be_changed (void)
{
  pv_assert_contains (run_with_vocabulary ("printf 'ate\\r\\ncat' >words.txt"), "[[-1, 1, 0], [-1, -1, -1]]");
  pv_assert_contains (run_with_vocabulary ("printf 'ate\\n\\ncat' >words.txt"), "words.txt: line 2: ");
  pv_assert_contains (run_with_vocabulary ("rm words.txt"), "assets/words.txt");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/flow/copies-in-a-loop-are-counted", test_copies_in_a_loop_are_counted);
  g_test_add_func ("/flow/a-loop-may-not-turn-at-all", test_a_loop_may_not_turn_at_all);
  g_test_add_func ("/flow/the-inside-of-a-loop-is-no-result", test_the_inside_of_a_loop_is_no_result);
  g_test_add_func ("/flow/an-endless-loop-can-be-stopped", test_an_endless_loop_can_be_stopped);
  g_test_add_func ("/flow/a-branch-that-is-not-taken-has-no-value",
                   test_a_branch_that_is_not_taken_has_no_value);
  g_test_add_func ("/flow/work-of-the-host-is-told", test_work_of_the_host_is_told);
  g_test_add_func ("/flow/the-loss-falls", test_the_loss_falls);
  g_test_add_func ("/flow/a-vocabulary-comes-from-an-asset", test_a_vocabulary_comes_from_an_asset);
  g_test_add_func ("/flow/a-vocabulary-may-be-changed", test_a_vocabulary_may_be_changed);
  g_test_add_func ("/flow/random-strings-are-empty", test_random_strings_are_empty);
  return g_test_run ();
}

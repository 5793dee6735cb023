/* The search on a model that is made of layers. */
#include "core/advice/pv-proposal.h"
#include "tests/pv-test.h"

#define TWO_GPUS "CPU:0=planned,GPU:0=planned,GPU:1=planned"

/* At this batch, the step needs 129 MiB. */
#define BATCH "4096"

static PvStudy *
open_training_step (const char *memory, PvOptions options)
{
  g_autofree char *profile = g_strconcat ("GPU=", memory, NULL);
  char *profiles[] = { profile, NULL };

  options.profiles = profiles;
  options.machine = options.machine ? options.machine : (char *) TWO_GPUS;
  options.batch = options.batch ? options.batch : (char *) BATCH;
  return pv_test_open_file (pv_test_source_path ("tests/data/keras_training"), &options);
}

static PvProposal *
search (PvStudy *study, const char *use)
{
  PvPlacerOptions options = { .kind = PV_PLACER_SEARCH, .effort = 0.05, .max_pins = PV_NONE, .use = use };
  g_autoptr (GError) error = NULL;
  PvProposal *proposal = pv_propose (study, &options, NULL, &error);

  g_assert_no_error (error);
  return proposal;
}

static const PvSchedule *
get_schedule (const PvStudy *study)
{
  return pv_study_get_prediction (study)->schedule;
}

static void
test_a_model_is_cut_once_between_its_layers (void)
{
  const char *even[] = { "b2_*=GPU:1", "b3_*=GPU:1", "head=GPU:1", "mean_squared_error=GPU:1", NULL };
  g_autoptr (PvStudy) study = open_training_step ("100MB", (PvOptions){ 0 });
  g_autoptr (PvStudy) by_hand = open_training_step ("100MB", (PvOptions){ .layers = (GStrv) even });
  g_autoptr (PvProposal) proposal = search (study, NULL);
  g_autoptr (GPtrArray) runs = pv_proposal_describe_runs (proposal);

  g_assert_cmpfloat (get_schedule (study)->overflow, >, 0);
  g_assert_cmpfloat (get_schedule (proposal->after)->overflow, ==, 0);
  g_assert_cmpfloat (get_schedule (proposal->after)->makespan, <=, get_schedule (by_hand)->makespan);
  g_assert_true (proposal->has_whole_layers);
  g_assert_cmpuint (runs->len, ==, 2);
  g_assert_true (g_str_has_prefix (runs->pdata[0], "b0 to "));
  g_assert_true (g_str_has_suffix (runs->pdata[1], " to mean_squared_error: GPU:1"));
}

static void
test_the_printed_options_give_the_proposal (void)
{
  g_autoptr (PvStudy) study = open_training_step ("100MB", (PvOptions){ 0 });
  g_autoptr (PvProposal) proposal = search (study, NULL);
  g_autofree char *options = pv_proposal_dup_options (proposal, FALSE);
  g_autoptr (GPtrArray) layers = g_ptr_array_new ();
  g_autoptr (GPtrArray) pins = g_ptr_array_new ();
  g_autoptr (PvStudy) typed = NULL;
  g_auto (GStrv) words = NULL;

  g_assert_true (g_shell_parse_argv (options, NULL, &words, NULL));
  for (guint i = 0; words[i]; i += 2)
    {
      g_assert_nonnull (words[i + 1]);
      g_ptr_array_add (g_str_equal (words[i], "--layer") ? layers : pins, words[i + 1]);
    }
  g_assert_cmpuint (layers->len, >, pins->len);
  g_ptr_array_add (pins, NULL);
  g_ptr_array_add (layers, NULL);
  typed = open_training_step ("100MB",
                              (PvOptions){ .layers = (GStrv) layers->pdata, .pins = (GStrv) pins->pdata });

  g_assert_cmpfloat (get_schedule (typed)->makespan, ==, get_schedule (proposal->after)->makespan);
  g_assert_cmpint (typed->copies->in_step.bytes, ==, proposal->after->copies->in_step.bytes);
}

static void
test_work_moves_only_to_the_devices_in_use (void)
{
  g_autoptr (PvStudy) study =
      open_training_step ("100MB", (PvOptions){ .machine = (char *) TWO_GPUS ",GPU:2=planned" });
  g_autoptr (PvProposal) proposal = search (study, "GPU:0,GPU:2");
  g_autoptr (GError) error = NULL;

  g_assert_cmpfloat (get_schedule (proposal->after)->overflow, ==, 0);
  g_assert_cmpfloat (get_schedule (proposal->after)->used[2], ==, 0);
  g_assert_cmpfloat (get_schedule (proposal->after)->used[3], >, 0);

  g_assert_null (
      pv_propose (study, &(PvPlacerOptions){ .kind = PV_PLACER_SEARCH, .use = "TPU" }, NULL, &error));
  pv_assert_contains (error->message, "--use: the machine has no device 'TPU'");
}

static gboolean
fits (const char *memory, PvOptions options)
{
  g_autoptr (PvStudy) study = open_training_step (memory, options);
  g_autoptr (PvProposal) proposal = search (study, "GPU");

  return get_schedule (proposal->after)->overflow == 0;
}

static char *
dup_machine (guint n_gpus)
{
  GString *machine = g_string_new ("CPU:0=planned");

  for (guint i = 0; i < n_gpus; i++)
    g_string_append_printf (machine, ",GPU:%u=planned", i);
  return g_string_free (machine, FALSE);
}

static void
test_what_is_said_to_fit_does_fit (void)
{
  g_autoptr (PvStudy) study = open_training_step ("60MB", (PvOptions){ 0 });
  g_autoptr (PvProposal) proposal = search (study, "GPU");
  g_autofree char *shortage = pv_proposal_dup_shortage (proposal);
  g_autofree char *largest = g_strdup_printf ("%" G_GINT64_FORMAT, proposal->fit.largest_batch);
  g_autofree char *larger = g_strdup_printf ("%" G_GINT64_FORMAT, proposal->fit.largest_batch * 11 / 10);
  g_autofree char *machine = dup_machine (proposal->fit.n_gpus);

  pv_assert_contains (shortage, "The largest batch that fits on the GPUs is ");
  pv_assert_contains (shortage, " such GPUs.");
  g_assert_true (fits ("60MB", (PvOptions){ .batch = largest }));
  g_assert_false (fits ("60MB", (PvOptions){ .batch = larger }));
  g_assert_true (fits ("60MB", (PvOptions){ .machine = machine }));
}

static void
test_a_layer_that_is_too_large_is_named (void)
{
  g_autoptr (PvStudy) study = open_training_step ("3MB", (PvOptions){ 0 });
  g_autoptr (PvProposal) proposal = search (study, "GPU");
  g_autofree char *shortage = pv_proposal_dup_shortage (proposal);

  pv_assert_contains (shortage, "Not even a batch of 1 fits");
  pv_assert_contains (shortage, "More such GPUs would not help, since the layer 'b");
}

static void
test_the_gain_of_releasing_a_request_is_told (void)
{
  PvOptions options = { .machine = (char *) TWO_GPUS,
                        .profiles = (char *[]){ (char *) "GPU=a100-80", NULL } };
  g_autoptr (PvStudy) study =
      pv_test_open_file (pv_test_source_path ("data/examples/encoder-decoder.pbtxt"), &options);
  g_autoptr (PvStudy) released = pv_test_pin (study, "encoder/embeddings/table", "");
  g_autoptr (PvProposal) proposal = search (study, NULL);
  g_autofree char *outlook = pv_proposal_dup_outlook (proposal);

  g_assert_cmpfloat (proposal->makespan_if_released, ==, get_schedule (released)->makespan);
  pv_assert_contains (outlook, "With all requests released, the step would take ");
  g_assert_null (strstr (outlook, "left to gain"));
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/splits/a-model-is-cut-once-between-its-layers",
                   test_a_model_is_cut_once_between_its_layers);
  g_test_add_func ("/splits/the-printed-options-give-the-proposal",
                   test_the_printed_options_give_the_proposal);
  g_test_add_func ("/splits/work-moves-only-to-the-devices-in-use",
                   test_work_moves_only_to_the_devices_in_use);
  g_test_add_func ("/splits/what-is-said-to-fit-does-fit", test_what_is_said_to_fit_does_fit);
  g_test_add_func ("/splits/a-layer-that-is-too-large-is-named", test_a_layer_that_is_too_large_is_named);
  g_test_add_func ("/splits/the-gain-of-releasing-a-request-is-told",
                   test_the_gain_of_releasing_a_request_is_told);
  return g_test_run ();
}

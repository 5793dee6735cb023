/* The cost placers, on workloads and on real graphs. */
#include "core/advice/pv-pin-space.h"
#include "core/advice/pv-proposal.h"
#include "core/cost/pv-list-schedulers.h"
#include "core/document/pv-document-json.h"
#include "core/formats/pv-pins-text.h"
#include "core/frameworks/workload/pv-given.h"
#include "tests/pv-test.h"

#define TWO_GPUS "CPU:0=planned,GPU:0=planned,GPU:1=planned"
#define QUICK 0.05

#define DEVICES(memory)                                                                     \
  "{'link': {'latency_us': 1, 'bytes_per_us': 10}, 'devices': [{'name': '" LOCAL            \
  "GPU:0', 'memory_bytes': " memory "}, {'name': '" LOCAL "GPU:1', 'memory_bytes': " memory \
  "}, {'name': '" LOCAL "CPU:0', 'memory_bytes': null}], "
#define TASK(name, inputs, bytes, times)                                 \
  "{'name': '" name "', 'inputs': [" inputs "], 'output_bytes': " #bytes \
  ", 'memory_bytes': 10, 'time_us': {" times "}}"
#define WORKLOAD(memory, nodes) DEVICES (memory) "'nodes': [" nodes "]}"

/* With the two numbers in place of each $ and #. */
static void
append_numbered (GString *text, const char *pattern, guint dollar, guint hash)
{
  for (const char *at = pattern; *at; at++)
    if (*at == '$' || *at == '#')
      g_string_append_printf (text, "%u", *at == '$' ? dollar : hash);
    else
      g_string_append_c (text, *at);
}

static PvStudy *
try_workload (const char *text, GError **error)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  return pv_test_try_open (json, -1, &(PvOptions){ 0 }, error);
}

static PvProposal *
propose (PvStudy *study, PvPlacerKind kind, guint max_pins)
{
  g_autoptr (GError) error = NULL;
  PvProposal *proposal = pv_propose (
      study, &(PvPlacerOptions){ .kind = kind, .effort = QUICK, .max_pins = max_pins }, NULL, &error);

  g_assert_no_error (error);
  return proposal;
}

static const PvSchedule *
get_schedule (const PvStudy *study)
{
  return pv_study_get_prediction (study)->schedule;
}

static void
test_a_leading_slash_is_part_of_a_name (void)
{
  g_autoptr (PvStudy) study = try_workload (
      WORKLOAD ("null", TASK ("p", "", 0, "'GPU': 10") "," TASK ("q", "", 0, "'GPU': 10") "," TASK (
                            "/a", "", 0, "'GPU': 10, 'CPU': 10")),
      NULL);
  g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_GREEDY, PV_NONE);

  g_assert_cmpstr (pv_test_device (proposal->after, "/a"), ==, "CPU:0");
  g_assert_cmpfloat (get_schedule (proposal->after)->makespan, ==, 10);
}

static void
test_greedy_follows_the_whitepaper (void)
{
  /* Out of order, so that ties show whether they go by the file. */
  g_autoptr (PvStudy) study = try_workload (
      WORKLOAD ("null", TASK ("join", "'left', 'right'", 0, "'GPU': 1, 'CPU': 1") "," TASK (
                            "right", "'source'", 10,
                            "'GPU': 10, 'CPU': 99") "," TASK ("left", "'source'", 10,
                                                              "'GPU': 10") "," TASK ("source", "", 20,
                                                                                     "'GPU': 5, 'CPU': 5")),
      NULL);
  g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_GREEDY, PV_NONE);

  g_assert_cmpstr (pv_test_device (proposal->after, "right"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (proposal->after, "left"), ==, "GPU:1");
  g_assert_cmpstr (pv_test_device (proposal->after, "join"), ==, "GPU:1");
  g_assert_cmpfloat (get_schedule (proposal->after)->makespan, ==, 5 + 3 + 10 + 1);
  g_assert_cmpfloat (get_schedule (study)->makespan, ==, 5 + 10 + 10 + 1);
}

static void
test_search_sees_past_the_greedy_trap (void)
{
  g_autoptr (PvStudy) study = try_workload (
      WORKLOAD ("null", TASK ("a", "", 9000, "'GPU': 10") "," TASK ("b", "", 9000, "'GPU': 10") "," TASK (
                            "c", "'a', 'b'", 0, "'GPU': 1")),
      NULL);
  g_autoptr (PvProposal) greedy = propose (study, PV_PLACER_GREEDY, PV_NONE);
  g_autoptr (PvProposal) search = propose (study, PV_PLACER_SEARCH, PV_NONE);

  g_assert_cmpfloat (get_schedule (greedy->after)->makespan, >, 900);
  g_assert_cmpfloat (get_schedule (search->after)->makespan, ==, 21);
  g_assert_cmpuint (search->pins->len, ==, 0);
}

static char *
write_random_workload (GRand *rand, guint n_nodes)
{
  GString *text = g_string_new (NULL);

  append_numbered (text, DEVICES ("$") "'nodes': [", (guint) g_rand_int_range (rand, 1, 6) * n_nodes, 0);
  for (guint i = 0; i < n_nodes; i++)
    {
      int time = g_rand_int_range (rand, 0, 4) * g_rand_int_range (rand, 1, 10);

      g_string_append_printf (text, "%s{'name': 's%u/n%u', 'inputs': [", i ? "," : "", i / 3, i);
      for (int k = i ? g_rand_int_range (rand, 0, 3) : 0; k > 0; k--)
        {
          int input = g_rand_int_range (rand, 0, (int) i);

          g_string_append_printf (text, "'s%d/n%d'%s", input / 3, input, k > 1 ? "," : "");
        }
      g_string_append_printf (text, "], 'output_bytes': %d, 'memory_bytes': %d, 'time_us': {'CPU': %d",
                              g_rand_int_range (rand, 0, 99), g_rand_int_range (rand, 0, 12), 4 * time);
      g_string_append_printf (text, g_rand_int_range (rand, 0, 9) ? ", 'GPU': %d}" : "}", time);
      g_string_append_printf (text, g_rand_int_range (rand, 0, 4) ? "}" : ", 'colocate': 'g%d'}",
                              g_rand_int_range (rand, 0, (int) n_nodes / 3));
    }
  return g_string_free (g_string_append (text, "]}"), FALSE);
}

/* Checks the schedule by the graph itself, and not by the simulator's own tables. */
static void
assert_valid (const PvStudy *study)
{
  const PvPrediction *prediction = pv_study_get_prediction (study);
  const PvSchedule *schedule = prediction->schedule;
  double free_at[3] = { 0 }, used[3] = { 0 };

  for (guint i = 0; i < study->graph->n_nodes; i++)
    {
      guint node = schedule->order[i], device = study->placement->devices[node];
      PvEdgeList in = pv_graph_get_in_edges (study->graph, node);
      double start = free_at[device];

      for (guint k = 0; k < in.n; k++)
        start = fmax (start, schedule->ends[in.items[k]->from]
                                 + (study->placement->devices[in.items[k]->from] == device
                                        ? 0
                                        : 1
                                              + (double) pv_shapes_get_bytes (
                                                    study->shapes, pv_edge_get_source (in.items[k]))
                                                    / 10));
      free_at[device] = start
                        + study->typing->node_types[node].given->get_time (study->graph->nodes[node],
                                                                           device == 2 ? "CPU" : "GPU");
      used[device] += (double) pv_node_get_int (study->graph->nodes[node], PV_GIVEN_MEMORY_ATTR, 0);
      g_assert_cmpfloat (pv_prediction_get_start (prediction, node), ==, start);
      g_assert_cmpfloat (schedule->ends[node], ==, free_at[device]);
      g_assert_cmpfloat (used[device], <=, prediction->workload->capacities[device]);
    }
  g_assert_cmpfloat (schedule->makespan, ==, fmax (free_at[0], fmax (free_at[1], free_at[2])));
  g_assert_cmpuint (study->placement->errors->len, ==, 0);
}

static void
test_random_workloads_get_valid_schedules (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  for (guint round = 0; round < 30; round++)
    {
      g_autofree char *text = write_random_workload (rand, 3 + 2 * round);
      g_autoptr (PvStudy) study = try_workload (text, NULL);
      g_autoptr (PvProposal) greedy = propose (study, PV_PLACER_GREEDY, PV_NONE);
      g_autoptr (PvProposal) search = propose (study, PV_PLACER_SEARCH, PV_NONE);

      assert_valid (greedy->after);
      assert_valid (search->after);
      g_assert_cmpfloat (get_schedule (search->after)->makespan, <=, get_schedule (greedy->after)->makespan);
      g_assert_cmpfloat (search->lower_bound, <=, get_schedule (search->after)->makespan * (1 + 1e-12));
    }
}

static void
test_a_seed_gives_one_answer (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree char *text = write_random_workload (rand, 60);
  g_autoptr (PvStudy) study = try_workload (text, NULL);
  g_autoptr (PvProposal) first = propose (study, PV_PLACER_SEARCH, PV_NONE);
  g_autoptr (PvProposal) again = propose (study, PV_PLACER_SEARCH, PV_NONE);
  g_autoptr (PvProposal) other = pv_propose (
      study, &(PvPlacerOptions){ .kind = PV_PLACER_SEARCH, .seed = 5, .effort = QUICK, .max_pins = PV_NONE },
      NULL, NULL);
  gsize size = study->graph->n_nodes * sizeof (guint);

  g_assert_cmpint (memcmp (get_schedule (first->after)->order, get_schedule (again->after)->order, size), ==,
                   0);
  g_assert_cmpint (memcmp (first->after->placement->devices, again->after->placement->devices, size), ==, 0);
  g_assert_cmpint (memcmp (get_schedule (first->after)->order, get_schedule (other->after)->order, size), !=,
                   0);
}

static void
test_faulty_workloads_are_refused (void)
{
  static const char *const cases[][2] = {
    { WORKLOAD ("null", TASK ("a", "'b'", 0, "")), "'a' reads 'b', but no node has that name" },
    { WORKLOAD ("null", TASK ("a", "'a'", 0, "")), "a cycle" },
    { WORKLOAD ("null", TASK ("a", "", 0, "") "," TASK ("a", "", 0, "")), "duplicate name 'a'" },
    { WORKLOAD ("null", TASK ("a", "", -1, "")), "nodes[0] 'a': output_bytes must be a number from 0" },
    { WORKLOAD ("null", TASK ("a", "", 0, "'GPU': '3'")), "nodes[0] 'a': time_us: GPU must be a number" },
    { WORKLOAD ("null", TASK ("a", "3", 0, "")), "an input is the name of a node" },
    { WORKLOAD ("-5", ""), "devices[0]: memory_bytes must be from 0" },
    { "{'link': {'latency_us': 1, 'bytes_per_us': 0}, 'devices': [], 'nodes': []}",
      "link: bytes_per_us must be from" },
    { "{'devices': [], 'nodes': []}", "link" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (try_workload (cases[i][0], &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_a_workload_is_saved_whole (void)
{
  g_autoptr (PvStudy) study = try_workload (
      WORKLOAD ("123456789012",
                TASK ("a:1", "", 5, "'GPU': 1234567.891") "," TASK ("b", "'a:1'", 0, "'CPU': 0.1")),
      NULL);
  g_autoptr (GBytes) saved = pv_document_print (study->document);
  g_autoptr (PvStudy) reopened = pv_test_try_open (
      g_bytes_get_data (saved, NULL), (gssize) g_bytes_get_size (saved), &(PvOptions){ 0 }, NULL);

  g_assert_false (study->document->was_saved);
  g_assert_true (reopened->document->was_saved);
  g_assert_cmpfloat (get_schedule (reopened)->makespan, ==, 1234567.891 + 1.5 + 0.1);
  g_assert_cmpfloat (pv_study_get_workload (reopened)->capacities[0], ==, 123456789012.0);
}

static PvStudy *
open_product (guint side)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_numbered (text,
                   NODES (SHAPED ("x", "Placeholder", "dim { size: $ } dim { size: $ }", ""),
                          OP ("y", "MatMul", "'x', 'x'", "")),
                   side, 0);
  return pv_test_open (text->str, TWO_GPUS);
}

static void
test_a_tiny_graph_stays_on_the_cpu (void)
{
  g_autoptr (PvStudy) study = open_product (4);

  g_assert_cmpstr (pv_test_device (study, "y"), ==, "GPU:0");
  for (PvPlacerKind kind = PV_PLACER_GREEDY; kind <= PV_PLACER_SEARCH; kind++)
    {
      g_autoptr (PvProposal) proposal = propose (study, kind, PV_NONE);
      g_autofree char *reason = pv_study_dup_reason (proposal->after, pv_test_find (study, "y"));

      g_assert_cmpstr (pv_test_device (proposal->after, "y"), ==, "CPU:0");
      g_assert_cmpuint (proposal->pins->len, ==, 1);
      pv_assert_contains (reason, "sooner here than on GPU:0, counting a 64 bytes copy");
    }
}

static void
test_a_large_product_goes_to_the_gpu (void)
{
  g_autoptr (PvStudy) study = open_product (4096);

  for (PvPlacerKind kind = PV_PLACER_GREEDY; kind <= PV_PLACER_SEARCH; kind++)
    {
      g_autoptr (PvProposal) proposal = propose (study, kind, PV_NONE);

      g_assert_cmpstr (pv_test_device (proposal->after, "y"), ==, "GPU:0");
    }
}

/* Layers with 4 MB of weights each, with gradients and updates that are tied to their variables as TensorFlow
 * ties them.
 */
static PvStudy *
open_training_graph (guint n_layers, PvOptions options)
{
  g_autoptr (GString) text = g_string_new (
      NODES (SHAPED ("layer0/y", "Placeholder", DIM (1000) DIM (1000), ""), CONST ("sgd/rate", "", "1", ""),
             CONST_OF ("save/name", "STRING", "", "string_val: 'a'", "")));
  g_autoptr (GError) error = NULL;
  PvStudy *study;

  for (guint i = 1; i <= n_layers; i++)
    append_numbered (text,
                     NODES (SHAPED ("layer$/w", "VarHandleOp", DIM (1000) DIM (1000), COLOCATED ("layer$/w")),
                            NODE ("layer$/read", "ReadVariableOp", "'layer$/w'", TYPE ("dtype", "FLOAT")),
                            OP ("layer$/y", "MatMul", "'layer#/y', 'layer$/read'", ""),
                            OP ("layer$/summary", "HistogramSummary", "'save/name', 'layer$/y'", "")),
                     i, i - 1);
  g_string_append_printf (text, OP ("gradients/layer%u/y_grad/dx", "Identity", "'layer%u/y'", ""),
                          n_layers + 1, n_layers);
  for (guint i = n_layers; i > 0; i--)
    append_numbered (
        text,
        NODES (OP ("gradients/layer$/y_grad/dx", "MatMul", "'gradients/layer#/y_grad/dx', 'layer$/read'", ""),
               OP ("sgd/update_layer$/apply", "ResourceApplyGradientDescent",
                   "'layer$/w', 'sgd/rate', 'gradients/layer$/y_grad/dx'", COLOCATED ("layer$/w"))),
        i, i + 1);
  options.machine = options.machine ? options.machine : (char *) TWO_GPUS;
  study = pv_test_try_open (text->str, -1, &options, &error);
  g_assert_no_error (error);
  return study;
}

static const char *const small_gpus[] = { "GPU=36MB", NULL };

static void
assert_reproduced (const PvProposal *proposal)
{
  g_autoptr (GArray) pins = pv_proposal_dup_full_pins (proposal);
  g_autoptr (PvPlacement) placement = pv_study_place_with (proposal->before, pins);
  const PvSchedule *schedule = get_schedule (proposal->after);

  g_assert_cmpuint (placement->errors->len, ==, 0);
  for (guint task = 0; task < schedule->workload->n_tasks; task++)
    g_assert_cmpuint (placement->devices[schedule->workload->nodes[task]], ==, schedule->devices[task]);
}

static void
test_a_model_is_split_by_scopes_to_fit (void)
{
  for (gboolean strict = FALSE; strict <= TRUE; strict++)
    {
      g_autoptr (PvStudy) study =
          open_training_graph (8, (PvOptions){ .profiles = (GStrv) small_gpus,
                                               .settings[PV_TF_SOFT_PLACEMENT].is_flipped = strict });
      g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_SEARCH, PV_NONE);

      g_assert_cmpfloat (get_schedule (study)->overflow, >, 0);
      g_assert_cmpfloat (get_schedule (proposal->after)->overflow, ==, 0);
      g_assert_cmpfloat (get_schedule (proposal->after)->makespan, <, 1.5 * get_schedule (study)->makespan);
      g_assert_cmpuint (proposal->pins->len, <=, 16);
      assert_reproduced (proposal);
    }
}

static void
test_pins_keep_within_their_limit (void)
{
  g_autoptr (PvStudy) study = open_training_graph (8, (PvOptions){ .profiles = (GStrv) small_gpus });

  for (guint limit = 0; limit < 4; limit++)
    {
      g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_SEARCH, limit);
      g_autofree char *shortage = pv_proposal_dup_shortage (proposal);

      g_assert_cmpuint (proposal->pins->len, <=, limit);
      g_assert_true ((shortage != NULL) == (limit == 0));
      assert_reproduced (proposal);
    }
}

static void
test_the_users_pins_and_servers_are_kept (void)
{
  static const char *const pins[] = { "layer2=CPU:0", "layer5/y=GPU:1", NULL };
  g_autoptr (PvStudy) pinned =
      open_training_graph (8, (PvOptions){ .profiles = (GStrv) small_gpus, .pins = (GStrv) pins });
  g_autoptr (PvStudy) served = open_training_graph (
      4,
      (PvOptions){
          .machine =
              (char
                   *) "/job:worker/cpu:0,/job:worker/gpu:0,/job:worker/gpu:1,/job:ps/task:0/cpu:0,/job:ps/task:1/cpu:0",
          .settings[PV_TF_PS_TASKS].text = (char *) "2",
          .profiles = (GStrv) (const char *[]){ "GPU=20MB", NULL } });

  for (PvPlacerKind kind = PV_PLACER_GREEDY; kind <= PV_PLACER_SEARCH; kind++)
    {
      g_autoptr (PvProposal) first = propose (pinned, kind, PV_NONE);
      g_autoptr (PvProposal) second = propose (served, kind, PV_NONE);

      g_assert_cmpstr (pv_test_device (first->after, "layer2/y"), ==, "CPU:0");
      g_assert_cmpstr (pv_test_device (first->after, "layer5/y"), ==, "GPU:1");
      g_assert_cmpfloat (get_schedule (first->after)->overflow + get_schedule (second->after)->overflow, ==,
                         0);
      g_assert_cmpstr (pv_test_device (second->after, "layer1/w"), ==, "ps0 CPU:0");
      g_assert_cmpstr (pv_test_device (second->after, "layer4/w"), ==, "ps1 CPU:0");
      assert_reproduced (first);
      assert_reproduced (second);
    }
}

static void
test_a_shortage_is_measured (void)
{
  g_autoptr (PvStudy) study = open_training_graph (
      2, (PvOptions){ .profiles = (GStrv) (const char *[]){ "GPU=4MB", "CPU=8MB", NULL } });
  g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_SEARCH, PV_NONE);
  g_autofree char *shortage = pv_proposal_dup_shortage (proposal);

  pv_assert_contains (shortage, "short of 12 MB of memory, most of all on GPU:");
}

static void
test_a_cover_prefers_whole_scopes (void)
{
  g_autoptr (PvStudy) study = open_training_graph (4, (PvOptions){ 0 });
  g_autoptr (PvStudy) by_hand = open_training_graph (
      4, (PvOptions){ .pins = (GStrv) (const char *[]){ "layer3/w=GPU:1", "layer3/y=GPU:1", "layer4/w=GPU:1",
                                                        "layer4/y=GPU:1", NULL } });
  g_autoptr (PvSchedule) wanted =
      pv_schedule_for_devices (pv_study_get_workload (study), by_hand->placement->devices);
  g_autoptr (PvPinSpace) space = pv_pin_space_new (study, PV_ALL_DEVICES, NULL, NULL);
  g_autoptr (GArray) pins = pv_pin_space_cover (space, wanted);
  g_autofree char *options = pv_pins_to_options (pins, "--pin");

  g_assert_cmpstr (options, ==, "--pin 'layer3=/device:GPU:1' \\\n--pin 'layer4=/device:GPU:1'\n");
}

static void
test_a_search_can_be_called_off (void)
{
  g_autoptr (PvStudy) study = open_training_graph (2, (PvOptions){ 0 });
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (pv_propose (study, &PV_PLACER_OPTIONS (PV_PLACER_SEARCH),
                             &(PvProgressSink){ .cancellable = cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_pins_stay_text (void)
{
  const PvPin pin = { "it's \"$(x)\"\n", "/device:GPU:1", FALSE };
  g_autoptr (GArray) pins = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (PvPin)), &pin, 1);
  g_autofree char *options = pv_pins_to_options (pins, "--pin");
  g_autofree char *python = pv_pins_to_python (pins);
  g_auto (GStrv) words = NULL;

  g_assert_true (g_shell_parse_argv (options, NULL, &words, NULL));
  g_assert_cmpstr (words[1], ==, "it's \"$(x)\"\n=/device:GPU:1");
  pv_assert_contains (python, "(\"it's \\\"$(x)\\\"\\n\", \"/device:GPU:1\"),");
}

/* TensorFlow's answers are the richest graphs that we have for ties, kernels and tasks. */
static void
test_every_placement_case_is_honoured (void)
{
  json_t *cases = pv_test_read_cases ("placement.jsonl.gz"), *item;
  guint n_moved = 0;
  size_t i;

  json_array_foreach (cases, i, item)
    {
      g_autoptr (PvStudy) study = pv_test_open_case (item);
      gboolean is_placed = study && study->placement->errors->len == 0;
      g_autoptr (PvStudy) searched = is_placed ? pv_study_with_most_work (study) : NULL;
      g_autoptr (PvPinSpace) space =
          is_placed ? pv_pin_space_new (searched, PV_ALL_DEVICES, NULL, NULL) : NULL;
      g_autoptr (PvGroups) groups =
          space ? pv_groups_new (pv_study_get_workload (searched), study->placement->groups, space->allowed)
                : NULL;
      g_autoptr (PvSchedule) wanted = groups ? pv_schedule_greedily (groups) : NULL;
      g_autoptr (PvProposal) greedy = groups ? propose (study, PV_PLACER_GREEDY, PV_NONE) : NULL;
      g_autoptr (PvProposal) search = groups ? propose (study, PV_PLACER_SEARCH, 2) : NULL;

      if (!groups || groups->n == 0)
        continue;
      g_test_message ("%s", pv_test_get_string (item, "name"));
      for (guint task = 0; task < wanted->workload->n_tasks; task++)
        g_assert_cmpuint (greedy->after->placement->devices[wanted->workload->nodes[task]], ==,
                          wanted->devices[task]);
      g_assert_cmpfloat (get_schedule (search->after)->makespan, <=, get_schedule (study)->makespan);
      assert_reproduced (greedy);
      assert_reproduced (search);
      for (guint node = 0; node < study->graph->n_nodes; node++)
        g_assert_true (pv_pin_space_allows (space, search->after->placement, node));
      n_moved += greedy->pins->len > 0;
    }
  g_assert_cmpuint (n_moved, >, 50);
}

static void
test_the_variables_of_a_function_can_move (void)
{
  PvOptions options = { .machine = (char *) "CPU:0,GPU:0=planned",
                        .batch = (char *) "1",
                        .profiles = (char *[]){ (char *) "GPU=t4,1kB", NULL } };
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/keras_model"), &options);
  g_autoptr (PvProposal) proposal = propose (study, PV_PLACER_SEARCH, PV_NONE);

  g_assert_cmpfloat (get_schedule (study)->overflow, >, 0);
  g_assert_cmpfloat (get_schedule (proposal->after)->overflow, ==, 0);
  assert_reproduced (proposal);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/placers/a-leading-slash-is-part-of-a-name", test_a_leading_slash_is_part_of_a_name);
  g_test_add_func ("/placers/greedy-follows-the-whitepaper", test_greedy_follows_the_whitepaper);
  g_test_add_func ("/placers/search-sees-past-the-greedy-trap", test_search_sees_past_the_greedy_trap);
  g_test_add_func ("/placers/random-workloads-get-valid-schedules",
                   test_random_workloads_get_valid_schedules);
  g_test_add_func ("/placers/a-seed-gives-one-answer", test_a_seed_gives_one_answer);
  g_test_add_func ("/placers/faulty-workloads-are-refused", test_faulty_workloads_are_refused);
  g_test_add_func ("/placers/a-workload-is-saved-whole", test_a_workload_is_saved_whole);
  g_test_add_func ("/placers/a-tiny-graph-stays-on-the-cpu", test_a_tiny_graph_stays_on_the_cpu);
  g_test_add_func ("/placers/a-large-product-goes-to-the-gpu", test_a_large_product_goes_to_the_gpu);
  g_test_add_func ("/placers/a-model-is-split-by-scopes-to-fit", test_a_model_is_split_by_scopes_to_fit);
  g_test_add_func ("/placers/pins-keep-within-their-limit", test_pins_keep_within_their_limit);
  g_test_add_func ("/placers/the-users-pins-and-servers-are-kept", test_the_users_pins_and_servers_are_kept);
  g_test_add_func ("/placers/a-shortage-is-measured", test_a_shortage_is_measured);
  g_test_add_func ("/placers/a-cover-prefers-whole-scopes", test_a_cover_prefers_whole_scopes);
  g_test_add_func ("/placers/a-search-can-be-called-off", test_a_search_can_be_called_off);
  g_test_add_func ("/placers/pins-stay-text", test_pins_stay_text);
  g_test_add_func ("/placers/every-placement-case-is-honoured", test_every_placement_case_is_honoured);
  g_test_add_func ("/placers/the-variables-of-a-function-can-move",
                   test_the_variables_of_a_function_can_move);
  return g_test_run ();
}

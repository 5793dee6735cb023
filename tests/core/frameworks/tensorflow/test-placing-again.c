/* After a change of pins, the placer takes what that cannot reach from its last result. On every graph that
 * has an answer from TensorFlow, a series of random pins must give just what a full pass gives. */
#include "core/frameworks/tensorflow/place/pv-placer-private.h"
#include "tests/pv-test.h"

#define N_PINS 8

static guint n_partial_passes;

static void
assert_same_cause (const PvCause *a, const PvCause *b)
{
  g_assert_cmpint (a->kind, ==, b->kind);
  g_assert_true (pv_device_name_equal (&a->request, &b->request));
  g_assert_cmpuint (a->asker, ==, b->asker);
  g_assert_cmpuint (a->decider, ==, b->decider);
  g_assert_cmpuint (a->other, ==, b->other);
  g_assert_cmpuint (a->missed_type, ==, b->missed_type);
  g_assert_cmpint (a->softened, ==, b->softened);
  g_assert_cmpint (a->tie.kind, ==, b->tie.kind);
  g_assert_cmpuint (a->tie.partner, ==, b->tie.partner);
  g_assert_cmpuint (a->dropped, ==, b->dropped);
}

static void
assert_same_placement (const PvPlacement *a, const PvPlacement *b)
{
  for (guint node = 0; node < a->typing->graph->n_nodes; node++)
    {
      g_assert_cmpuint (a->devices[node], ==, b->devices[node]);
      g_assert_cmpuint (a->groups[node], ==, b->groups[node]);
      assert_same_cause (&a->causes[node], &b->causes[node]);
    }
  g_assert_cmpuint (a->errors->len, ==, b->errors->len);
  for (guint i = 0; i < a->errors->len; i++)
    g_assert_cmpstr (pv_problems_get (a->errors, i)->message, ==, pv_problems_get (b->errors, i)->message);
}

static PvStudy *
pin_at_random (const PvStudy *study, GRand *random)
{
  gint32 device = g_rand_int_range (random, -1, (gint32) study->machine->n_devices);
  gint32 node = g_rand_int_range (random, 0, (gint32) study->graph->n_nodes);

  return pv_test_pin (study, study->graph->nodes[node]->name,
                      device < 0 ? "" : study->machine->devices[device].full_name);
}

/* The cases of the function runtime give only a number of GPUs. */
static PvStudy *
open_case (const json_t *one)
{
  g_autofree guchar *content = NULL;
  gsize size;

  if (!json_object_get (one, "gpus"))
    return pv_test_open_case (one);
  content = g_base64_decode (pv_test_get_string (one, "base64"), &size);
  return pv_test_try_open ((const char *) content, (gssize) size,
                           &(PvOptions){ .machine = (char *) "CPU:0,GPU:0=planned,GPU:1=planned",
                                         .settings[PV_TF_RUNTIME].text = (char *) "function" },
                           NULL);
}

static void
try_pins (const json_t *one, GRand *random)
{
  g_autoptr (PvStudy) study = open_case (one);

  for (int i = 0; i < N_PINS; i++)
    {
      g_autoptr (PvStudy) before = g_steal_pointer (&study);
      g_autoptr (PvStudy) afresh = NULL;
      g_autofree guint8 *is_reached = NULL;

      study = pin_at_random (before, random);
      afresh = pv_study_new (study->document, study->typing, study->measurements);
      assert_same_placement (pv_placement_get_original (study->placement),
                             pv_placement_get_original (afresh->placement));

      is_reached = pv_placer_find_reach (before->placement, afresh->placement);
      n_partial_passes += is_reached && memchr (is_reached, FALSE, study->graph->n_nodes);
    }
}

static void
test_cases (gconstpointer file)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const json_t *cases = pv_test_read_cases (file);

  n_partial_passes = 0;
  for (size_t i = 0; i < json_array_size (cases); i++)
    try_pins (json_array_get (cases, i), random);
  g_assert_cmpuint (n_partial_passes, >, json_array_size (cases));
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_data_func ("/placing-again/sessions", "placement.jsonl.gz", test_cases);
  g_test_add_data_func ("/placing-again/functions", "functions.jsonl.gz", test_cases);
  g_test_add_data_func ("/placing-again/runtimes", "runtime.jsonl.gz", test_cases);
  return g_test_run ();
}

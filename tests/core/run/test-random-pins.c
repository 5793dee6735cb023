/* Random graphs under random pins over three devices: no result changes beyond rounding, and the run makes
 * exactly the copies that are listed for its step. CI runs this under ThreadSanitizer too. */

#include "tests/pv-test.h"

#define N_GRAPHS 40
#define N_PINNINGS 5
#define N_OPS 40
#define SIDE 4

/* Every tensor is an image of this shape, so that any can follow any other. */
#define IMAGE DIM (1) DIM (4) DIM (4) DIM (4)
#define WINDOW LIST ("strides", "1, 1, 1, 1") ATTR ("padding", "s: 'SAME'")

/* @ is the op's name, and < and > are earlier tensors. Each keeps its values small. */
static const char *const recipes[] = {
  OP ("@", "Tanh", "'<'", ""),
  OP ("@", "Relu6", "'<', '^>'", ""),
  OP ("@", "Softmax", "'<'", ""),
  OP ("@", "Identity", "'<'", ""),
  OP ("@", "Maximum", "'<', '>'", ""),
  NODES (OP ("@/a", "Sub", "'<', '>'", ""), OP ("@", "Mul", "'@/a', 'vector'", "")),
  NODES (OP ("@/a", "BatchMatMulV2", "'<', '>'", ""), OP ("@/b", "BiasAdd", "'@/a', 'vector'", ""),
         OP ("@", "Sigmoid", "'@/b'", "")),
  NODES (OP ("@/a", "Conv2D", "'<', 'filter'", WINDOW), OP ("@/b", "Mul", "'@/a', 'vector'", ""),
         OP ("@/c", "Sub", "'@/b', 'vector'", ""), OP ("@/d", "AddV2", "'>', '@/c'", ""),
         OP ("@", "Relu6", "'@/d'", "")),
  OP ("@", "AvgPool", "'<'", WINDOW LIST ("ksize", "1, 2, 2, 1")),
  OP ("@", "Transpose", "'<', 'order'", ""),
  NODES (OP ("@/a", "Mean", "'<', 'axis'", ATTR ("keep_dims", "b: true")),
         OP ("@", "Minimum", "'>', '@/a'", "")),
  NODES (OP ("@/a", "ConcatV2", "'<', '>', 'axis'", ATTR ("N", "i: 2")), OP ("@/b", "Shape", "'<'", ""),
         OP ("@", "Slice", "'@/a', 'corner', '@/b'", TYPE ("Index", "INT32"))),
  NODES (OP ("@/a", "Split", "'axis', '<'", ATTR ("num_split", "i: 2")),
         OP ("@", "ConcatV2", "'@/a:1', '@/a', 'axis'", ATTR ("N", "i: 2"))),
  NODES (NODE ("@/v", "VarHandleOp", "", TYPE ("dtype", "FLOAT") ATTR ("shape", "shape {" IMAGE "}")),
         NODE ("@/a", "AssignVariableOp", "'@/v', '<'", TYPE ("dtype", "FLOAT")),
         NODE ("@/b", "AssignSubVariableOp", "'@/v', '>', '^@/a'", TYPE ("dtype", "FLOAT")),
         NODE ("@/c", "ReadVariableOp", "'@/v', '^@/b'", TYPE ("dtype", "FLOAT")),
         OP ("@", "Tanh", "'@/c'", "")),
};

static char *
draw_graph (GRand *random)
{
  GString *text = g_string_new (NODES (
      SHAPED ("n0", "Placeholder", IMAGE, ""), CONST ("n1", IMAGE, "0.5, -1, 0.25, 2, 0.125", ""),
      CONST ("vector", DIM (4), "0.5, -0.25, 0.125, 0.375", ""),
      CONST ("filter", DIM (2) DIM (2) DIM (4) DIM (4), "0.5, -0.5, 0.25, 0.03125", ""),
      INTS ("order", DIM (4), "0, 2, 3, 1"), INTS ("axis", "", "2"), INTS ("corner", DIM (4), "0, 0, 2, 0")));

  for (int i = 2; i < N_OPS; i++)
    {
      int near = g_rand_int_range (random, MAX (i - 3, 0), i);
      int far = g_rand_int_range (random, 0, i);

      for (const char *c = recipes[g_rand_int_range (random, 0, G_N_ELEMENTS (recipes))]; *c; c++)
        if (*c == '@')
          g_string_append_printf (text, "n%d", i);
        else if (*c == '<' || *c == '>')
          g_string_append_printf (text, "n%d", *c == '<' ? near : far);
        else
          g_string_append_c (text, *c);
    }
  return g_string_free (text, FALSE);
}

/* Three of the last tensors, which leaves some of the graph and its copies outside the step. */
static PvStudy *
open_graph (const char *text, const char *machine)
{
  const char *fetches[] = { "n39", "n37", "n30", NULL };
  g_autoptr (PvStudy) study = pv_test_try_open (
      text, -1, &(PvOptions){ .machine = (char *) machine, .fetches = (char **) fetches }, NULL);

  return pv_test_feed (study, "n0", NULL);
}

/* Runs of nodes share a device, or nothing would be left to fuse. */
static PvStudy *
pin_at_random (const PvStudy *study, GRand *random)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvDocument *document = pv_document_copy (study->document);
  double restlessness = g_rand_double (random);
  int device = 0;

  for (guint i = 0; i < study->document->graph->n_nodes; i++)
    {
      PvPin pin;

      device = g_rand_double (random) < restlessness ? g_rand_int_range (random, 0, 3) : device;
      pv_pin_init (&pin, study->document->graph->nodes[i]->name, study->machine->devices[device].full_name,
                   NULL);
      pin.node_only = TRUE;
      g_array_append_val (pins, pin);
    }
  pv_document_set_pins (document, pins);
  return pv_test_edit (study, document);
}

static void
count_copies (GArray *lines, gpointer counts)
{
  for (guint i = 0; i < lines->len; i++)
    if (pv_log_get_line (lines, i)->kind == PV_LOG_COPY)
      ((guint *) counts)[pv_log_get_line (lines, i)->index]++;
  g_array_unref (lines);
}

static void
assert_same_results (const PvRun *run, const PvRun *reference)
{
  g_assert_cmpstr (run->problems->len ? pv_problems_get (run->problems, 0)->message : NULL, ==, NULL);
  for (guint i = 0; i < reference->results->len; i++)
    for (gint64 k = 0; k < (gint64) SIDE * SIDE * SIDE; k++)
      g_assert_cmpfloat_with_epsilon (pv_tensor_get_double (run->results->pdata[i], k),
                                      pv_tensor_get_double (reference->results->pdata[i], k), 1e-4);
}

static void
test_graph (gconstpointer seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  g_autofree char *text = draw_graph (random);
  g_autoptr (PvStudy) whole = open_graph (text, "CPU:0");
  g_autoptr (PvStudy) unpinned = open_graph (text, pv_test_get_machine ());
  g_autoptr (PvRun) reference = pv_test_run (whole, NULL);
  guint n_copies = 0;

  for (guint pinning = 0; pinning < N_PINNINGS; pinning++)
    {
      g_autoptr (PvStudy) study = pin_at_random (unpinned, random);
      const GArray *listed = study->copies->between;
      g_autofree guint *made = g_new0 (guint, listed->len + 1);
      g_autoptr (PvRun) run =
          pv_run (study, &(PvRunOptions){ .n_steps = 3, .log = count_copies, .data = made }, NULL);

      assert_same_results (run, reference);
      for (guint i = 0; i < listed->len; i++)
        g_assert_cmpuint (made[i], ==, pv_copies_get (listed, i)->in_step ? 1 : 0);
      n_copies += study->copies->in_step.count;
    }
  g_assert_cmpuint (n_copies, >, 0);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  pv_test_get_machine ();
  for (guint seed = 1; seed <= N_GRAPHS; seed++)
    {
      g_autofree char *path = g_strdup_printf ("/random-pins/seed-%u", seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_graph);
    }
  return g_test_run ();
}

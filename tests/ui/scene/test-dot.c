/* DOT, out and in again. */
#include "core/formats/pv-dot.h"
#include "tests/pv-test.h"
#include "ui/scene/export/pv-export.h"

static GBytes *
export_dot (PvStudy *study)
{
  g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, FALSE);
  g_autofree guint8 *is_open = g_new0 (guint8, tree->n_items);
  g_autoptr (PvLayout) layout = NULL;
  g_autoptr (PvPicture) picture = NULL;
  g_autofree char *note = NULL;

  memset (is_open, TRUE, tree->n_items);
  layout = pv_layout_new (tree, is_open, study->document->positions, (PvLayoutFormat){ 0 }, NULL);
  picture = pv_picture_new (layout, study, NULL);
  g_assert_cmpuint (picture->on_show.in_step.count + picture->on_show.outside.count, ==,
                    study->copies->between->len);
  return pv_export_render (picture, &(PvExportOptions){ .page.theme = &pv_theme_light }, "a.dot", &note,
                           NULL);
}

/* A line each. They last as long as the test. */
static const char *
list_slips (GBytes *dot)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvGraph) graph = pv_dot_read (dot, notes, NULL);
  char *text;

  g_assert_nonnull (graph);
  g_ptr_array_add (notes, NULL);
  text = g_strjoinv ("\n", (char **) notes->pdata);
  g_test_queue_free (text);
  return text;
}

static void
assert_opens_again (PvStudy *study)
{
  g_autoptr (GBytes) dot = export_dot (study);
  g_autoptr (GError) error = NULL;
  g_autoptr (PvStudy) again =
      pv_test_try_open (g_bytes_get_data (dot, NULL), (gssize) g_bytes_get_size (dot), NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (list_slips (dot), ==, "");
  g_assert_cmpuint (again->graph->n_nodes, ==, pv_graph_count_shown_nodes (study->graph));
  for (guint node = 0; node < again->graph->n_nodes; node++)
    {
      guint old = pv_test_find (study, again->graph->nodes[node]->name);

      g_assert_cmpstr (again->graph->nodes[node]->device, ==,
                       pv_placement_get_device (study->placement, old)->full_name);
      g_assert_cmpuint (again->graph->nodes[node]->n_data_inputs, ==,
                        study->graph->nodes[old]->n_data_inputs);
    }
  g_assert_cmpuint (again->placement->errors->len, ==, 0);
  g_assert_true (study->graph->expansion || again->copies->in_step.bytes == study->copies->in_step.bytes);
}

static void
test_an_export_opens_again (void)
{
  g_autoptr (PvStudy) classifier = pv_test_open_example ("classifier", NULL);
  g_autoptr (PvStudy) module = pv_test_open_file (pv_test_source_path ("tests/data/module_model"), NULL);
  g_autoptr (PvStudy) odd = pv_test_open (
      CONST ("a\\\\\\\"图\\\\", "", "1", DEVICE ("/cpu:0")) OP ("<b>", "Neg", "'a\\\\\\\"图\\\\'", ""), NULL);

  assert_opens_again (classifier);
  assert_opens_again (module);
  assert_opens_again (odd);
}

static void
test_the_cases_of_functions_open_again (void)
{
  json_t *cases = pv_test_read_cases ("functions.jsonl.gz"), *one;
  size_t i;

  json_array_foreach (cases, i, one)
    if (i % 4 == 0 && json_object_get (json_object_get (one, "expect"), "placement"))
      {
        g_autoptr (PvStudy) study = pv_test_open_case (one);

        assert_opens_again (study);
      }
}

static void
test_dot_by_hand_gets_types (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      "/* mine */\r\nDiGraph { node [op=Const]; a; b [device=\"cpu:0\"]; sum [op=AddN]; b -> sum; a -> sum; a -> sum [control=true] }",
      NULL);
  const PvNode *sum = study->graph->nodes[pv_test_find (study, "sum")];

  g_assert_cmpstr (sum->inputs[0].node, ==, "b");
  g_assert_cmpint (pv_node_get_int (sum, "N", 0), ==, 2);
  g_assert_cmpuint (sum->n_inputs, ==, 3);
  g_assert_cmpuint (study->copies->in_step.count, ==, 1);
  g_assert_cmpuint (study->shapes->problems->len, ==, 0);
  pv_assert_contains (pv_test_get_notes (), "3 nodes have no attributes");
}

static void
test_bad_dot_is_refused (void)
{
  static const char *const cases[][2] = {
    { "digraph {\n a -> \n}", "line 3" },
    { "digraph { a [label=\"open", "Graphviz cannot read it" },
    { "digraph { a -> b }", "the node 'a': a node needs a name and an op" },
    { "graph { a -- b }", "has to be a digraph" },
    { "digraph { node [op=Neg]; a -> b [input=x] }", "the input of the edge from 'a' must be a number" },
    { "digraph { node [op=Neg]; a -> b -> a }", "a cycle" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (cases[i][0], -1, NULL, &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_lines_are_counted_anew_in_each_file (void)
{
  static const char *const earlier[] = {
    "digraph {\n a [op=Const]\n}\n",
    "digraph { a [op=Const] } digraph { b [op=Const] }",
    "digraph { a [op=Const] } /* left open",
  };

  for (guint i = 0; i < G_N_ELEMENTS (earlier); i++)
    {
      g_autoptr (PvStudy) study = pv_test_open (earlier[i], NULL);
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open ("digraph {\n\n -> }\n", -1, NULL, &error));
      pv_assert_contains (error->message, "line 3 ");
    }
}

static void
test_op_and_device_are_read_in_any_case (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open ("# mine\n// too\ndigraph { a [OP=Const, Device=\"CPU:0\"] }", NULL);

  g_assert_cmpstr (pv_test_device (study, "a"), ==, "CPU:0");
}

static void
test_slips_are_named (void)
{
  static const char *const cases[][2] = {
    { "a [devcie=x]", "skipped the attribute 'devcie' of a node" },
    { "a -> b [Control=true]", "'Control' of an edge" },
    { "subgraph cluster_a { device=\"CPU:0\"; a }", "'device' of a graph or a cluster" },
    { "s:1 -> b", "the port '1' of the edge from 's' to 'b'; write [output=NUMBER]" },
    { "s -> b:1", "write [input=NUMBER]" },
    { "a -> b [control=yes]", "control=yes, which is neither true nor false" },
    { "\n\"mod\xe8le\"; \"mod\xe9le\"", "line 2: the text is not in UTF-8" },
    { "\"%1\" -> \"%2\"", "does not keep a name that starts with '%'" },
    { "1x", "Graphviz says" },
    { "rankdir=LR; a [Device=\"CPU:0\", shape=box]; a:s -> b:n [color=red]; a:p -> c [output=0]", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      char *text = g_strdup_printf ("digraph { node [op=Neg]; %s }", cases[i][0]);
      g_autoptr (GBytes) dot = g_bytes_new_take (text, strlen (text));

      if (cases[i][1])
        pv_assert_contains (list_slips (dot), cases[i][1]);
      else
        g_assert_cmpstr (list_slips (dot), ==, "");
    }
}

static void
test_slips_reach_the_user (void)
{
  pv_study_unref (pv_test_open ("digraph { a [op=Const, devcie=x] }", NULL));
  pv_assert_contains (pv_test_get_notes (), "graph: skipped the attribute 'devcie'");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/dot/an-export-opens-again", test_an_export_opens_again);
  g_test_add_func ("/dot/the-cases-of-functions-open-again", test_the_cases_of_functions_open_again);
  g_test_add_func ("/dot/dot-by-hand-gets-types", test_dot_by_hand_gets_types);
  g_test_add_func ("/dot/bad-dot-is-refused", test_bad_dot_is_refused);
  g_test_add_func ("/dot/lines-are-counted-anew-in-each-file", test_lines_are_counted_anew_in_each_file);
  g_test_add_func ("/dot/op-and-device-are-read-in-any-case", test_op_and_device_are_read_in_any_case);
  g_test_add_func ("/dot/slips-are-named", test_slips_are_named);
  g_test_add_func ("/dot/slips-reach-the-user", test_slips_reach_the_user);
  return g_test_run ();
}

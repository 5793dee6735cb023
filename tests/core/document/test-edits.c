#include "core/document/pv-document-json.h"
#include "core/document/pv-edit.h"
#include "core/document/pv-history.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/graph/pv-scope-index.h"
#include "core/ops/pv-op-search.h"
#include "core/study/pv-assign.h"
#include "tests/pv-test.h"

#define N_RANDOM_EDITS 250

#define CHAIN                       \
  CONST ("a", DIM (2), "1, -2", "") \
  OP ("g/b", "Relu", "'a'", "") OP ("g/c", "Mul", "'g/b', 'a'", COLOCATED ("g/b"))

static void
apply (PvStudy **study, PvDocument *document)
{
  g_autoptr (PvStudy) before = *study;

  *study = pv_test_edit (before, document);
}

static const PvNode *
get_node (const PvStudy *study, const char *name)
{
  return study->graph->nodes[pv_test_find (study, name)];
}

static void
assert_result (PvStudy *study, const char *expected)
{
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpstr (result, ==, expected);
}

static void
test_types_follow_the_inputs (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);

  apply (&study, pv_edit_set_attr (study->document, "a", "dtype", "int32", NULL));
  g_assert_cmpint (pv_node_get_type (get_node (study, "g/c"), "T"), ==, PV_DTYPE_INT32);
  assert_result (study, "[1, 0]");
  g_assert_null (pv_edit_set_attr (study->document, "a", "value", "[0.5]", NULL));
}

static void
test_a_cycle_is_refused (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_null (
      pv_edit_connect (study->document, (PvInput){ "g/c", PV_CONTROL }, "a", PV_ANY_INPUT, &error));
  g_assert_cmpstr (error->message, ==, "that would make a cycle: 'g/c' already depends on 'a'");
}

static void
test_lists_of_inputs_grow_and_shrink (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  const char *name;

  apply (&study, pv_edit_add_node (study->document, "ConcatV2", "", &name, NULL));
  for (int i = 0; i < 4; i++)
    apply (&study,
           pv_edit_connect (study->document, (PvInput){ i < 3 ? "a" : "g/b", 0 }, name, PV_ANY_INPUT, NULL));
  g_assert_cmpint (pv_node_get_int (get_node (study, name), "N", 0), ==, 3);
  g_assert_cmpstr (get_node (study, name)->inputs[2].node, ==, "g/b");

  for (int i = 0; i < 2; i++)
    apply (&study, pv_edit_disconnect (study->document, name, 0, NULL));
  g_assert_cmpint (pv_node_get_int (get_node (study, name), "N", 0), ==, 2);
  g_assert_cmpstr (get_node (study, name)->inputs[1].node, ==, "g/b");
}

static void
test_every_op_can_be_drawn (void)
{
  g_autoptr (PvStudy) empty = pv_test_open (CONST ("x", "", "1", ""), NULL);

  for (const PvOpDef *def = pv_tf_catalogue.defs; def < pv_tf_catalogue.defs + pv_tf_catalogue.n_defs; def++)
    {
      const char *name;
      g_autoptr (PvStudy) study =
          pv_test_edit (empty, pv_edit_add_node (empty->document, def->name, "", &name, NULL));
      const PvNodeTypes *types = &study->typing->node_types[pv_test_find (study, name)];

      g_assert_null (types->missing_attr);
      g_assert_cmpuint (types->n_declared_inputs, ==, get_node (study, name)->n_data_inputs);
    }
}

static void
test_an_unfinished_graph_is_placed (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);

  apply (&study, pv_edit_delete (study->document, pv_test_scopes ("g/b"), NULL));
  g_assert_cmpstr (pv_test_device (study, "g/c"), ==, "GPU:0");
  g_assert_null (pv_node_get_attr (get_node (study, "g/c"), PV_COLOCATION_ATTR));
  g_assert_cmpstr (pv_problems_get (study->shapes->problems, 0)->message, ==,
                   "g/c (Mul): its input 'x' is not connected");
}

static void
test_renaming_takes_everything_along (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);

  apply (&study, pv_assign (study, pv_test_scopes ("g"), "/device:CPU:0"));
  apply (&study, pv_study_set_target (study, pv_test_find (study, "g/b"), TRUE));
  apply (&study, pv_edit_rename (study->document, &(PvPin){ .scope = "g" }, "h/i", NULL));
  g_assert_cmpstr (pv_test_device (study, "h/i/c"), ==, "CPU:0");
  g_assert_true (pv_study_is_target (study, pv_test_find (study, "h/i/b")));
  g_assert_cmpstr (pv_node_next_colocation (get_node (study, "h/i/c"), &(guint){ 0 }), ==, "h/i/b");

  g_assert_null (pv_edit_rename (study->document, &(PvPin){ .scope = "h/i/c" }, "a", NULL));
  g_assert_null (pv_edit_rename (study->document, &(PvPin){ .scope = "a" }, "x:1", NULL));
}

static void
test_a_group_hands_its_scope_on (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  const char *name;

  apply (&study, pv_assign (study, pv_test_scopes ("g"), "/device:CPU:0"));
  apply (&study, pv_edit_add_node (study->document, "Const", "g", &name, NULL));
  g_assert_cmpstr (pv_test_device (study, "g/Const"), ==, "CPU:0");

  apply (&study,
         pv_edit_group (study->document, pv_test_scopes ("g/b"), "inner", (PvPosition){ 0 }, &name, NULL));
  g_assert_cmpstr (pv_test_device (study, "g/inner/b"), ==, "CPU:0");
  apply (&study, pv_edit_ungroup (study->document, "g", (PvPosition){ 0 }, NULL));
  g_assert_cmpstr (pv_test_device (study, "inner/b"), ==, "CPU:0");
}

static void
test_paste_numbers_what_clashes (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *group = pv_edit_copy (study->document, pv_test_scopes ("g"));
  g_autofree char *node = pv_edit_copy (study->document, pv_test_scopes ("g/b"));

  g_assert_cmpstr (
      node, ==,
      "node {\n  name: \"g/b\"\n  op: \"Relu\"\n  input: \"a\"\n  attr { key: \"T\" value { type: DT_FLOAT } }\n}\n");
  apply (&study, pv_edit_paste (study->document, group, names, NULL));
  apply (&study, pv_edit_paste (study->document, node, names, NULL));
  apply (&study, pv_edit_paste (study->document, OP ("z", "Relu", "'gone'", ""), names, NULL));
  g_assert_cmpstr (get_node (study, "g_1/c")->inputs[0].node, ==, "g_1/b");
  g_assert_cmpstr (get_node (study, "g/b_1")->inputs[0].node, ==, "a");
  g_assert_null (get_node (study, "z")->inputs[0].node);
}

static void
test_paste_keeps_feeds_and_devices (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *text = NULL;
  const char *name;

  apply (&study, pv_assign_clear_all (study));
  apply (&study, pv_edit_add_node (study->document, "Placeholder", "", &name, NULL));
  apply (&study, pv_assign (study, pv_test_scopes (name), "/device:CPU:0"));
  text = pv_edit_copy (study->document, pv_test_scopes (name));
  apply (&study, pv_edit_delete (study->document, pv_test_scopes (name), NULL));
  g_assert_cmpuint (g_hash_table_size (study->document->feeds), ==, 0);

  apply (&study, pv_edit_paste (study->document, text, names, NULL));
  g_assert_true (g_array_index (study->step->feeds, PvFeed, 0).is_random);
  g_assert_cmpuint (get_node (study, "Placeholder")->n_attrs, ==, 2);
  g_assert_cmpstr (pv_test_device (study, "Placeholder"), ==, "CPU:0");
}

static void
test_search_puts_runnable_ops_first (void)
{
  g_autoptr (GArray) entries = pv_op_search (&pv_tf_ops, "mul", FALSE);

  g_assert_cmpstr (g_array_index (entries, PvOpEntry, 1).def->name, ==, "Mul");
  g_assert_true (g_array_index (entries, PvOpEntry, 2).runnable);
  g_assert_false (g_array_index (entries, PvOpEntry, entries->len - 1).runnable);
}

#define PICK(...)    \
  ((const char *[]){ \
      __VA_ARGS__ }[g_test_rand_int_range (0, G_N_ELEMENTS (((const char *[]){ __VA_ARGS__ })))])

static const char *
pick_node (const PvStudy *study)
{
  return study->graph->nodes[g_test_rand_int_range (0, (int) study->graph->n_nodes)]->name;
}

static PvDocument *
edit_setting (const PvStudy *study, const char *node)
{
  PvDocument *document = pv_document_copy (study->document);
  g_autofree char *tensor = g_strconcat (node, ":0", NULL);

  document->settings.values[PV_TF_SOFT_PLACEMENT] = (guint) g_test_rand_bit ();
  document->settings.values[PV_TF_PS_TASKS] = (guint) g_test_rand_int_range (0, 3);
  pv_positions_set (pv_document_edit_positions (document), node, FALSE,
                    (PvPosition){ .x = g_test_rand_int_range (-500, 500), .y = 0.5 });
  pv_document_set_feed (document, tensor,
                        &(PvFeedSpec){ .kind = g_test_rand_bit () ? PV_FEED_ZEROS : PV_FEED_RANDOM });
  return document;
}

/* NULL where the edit is refused. */
static PvDocument *
edit_at_random (const PvStudy *study)
{
  const PvDocument *document = study->document;
  const char *node = pick_node (study), *other = pick_node (study), *name;
  g_autofree char *scope = g_strndup (node, strcspn (node, "/"));
  g_autofree char *text = pv_edit_copy (document, pv_test_scopes (node));
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint n_inputs = get_node (study, node)->n_inputs;

  switch (g_test_rand_int_range (0, 15))
    {
    case 0:
    case 1:
      return pv_edit_add_node (document,
                               PICK ("Const", "Placeholder", "MatMul", "AddN", "IdentityN", "NoOp",
                                     "VarHandleOp", "SaveV2", "DynamicStitch"),
                               PICK ("", "g"), &name, NULL);
    case 2:
    case 3:
      return pv_edit_connect (document, (PvInput){ other, g_test_rand_int_range (PV_CONTROL, 1) }, node,
                              g_test_rand_bit () ? PV_ANY_INPUT : 0, NULL);
    case 4:
      return n_inputs ? pv_edit_disconnect (document, node, (guint) g_test_rand_int_range (0, (int) n_inputs),
                                            NULL)
                      : NULL;
    case 5:
      return study->graph->n_nodes > 8 && !g_str_equal (node, scope)
                 ? pv_edit_delete (document, pv_test_scopes (node), NULL)
                 : NULL;
    case 6:
      return pv_edit_rename (document, &(PvPin){ .scope = scope }, PICK ("p", "q", "g", "p/q"), NULL);
    case 7:
      return pv_edit_group (document, pv_test_scopes (node), PICK ("r", "s"), (PvPosition){ .x = 1, .y = 2 },
                            &name, NULL);
    case 8:
      return pv_edit_ungroup (document, scope, (PvPosition){ .x = 3 }, NULL);
    case 9:
      return pv_edit_paste (document, text, names, NULL);
    case 10:
      return pv_edit_colocate (document, pv_test_scopes (node), other, NULL);
    case 11:
      return pv_edit_set_attr (document, node, PICK ("value", "dtype", "shape", "note"),
                               PICK ("int64", "[1, 2]", "0.1", "-inf", "\"é\""), NULL);
    case 12:
      return pv_assign_move (study, pv_test_scopes (scope), PICK ("", "/device:CPU:0", "/job:ps"),
                             PV_MOVE_WHOLE_LAYERS);
    case 13:
      return pv_study_set_target (study, pv_test_find (study, node), g_test_rand_bit ());
    default:
      return edit_setting (study, node);
    }
}

static void
assert_survives_saving (const PvStudy *study)
{
  g_autoptr (GBytes) saved = pv_document_print (study->document);
  g_autoptr (GError) error = NULL;
  g_autoptr (PvStudy) loaded =
      pv_test_try_open (g_bytes_get_data (saved, NULL), (gssize) g_bytes_get_size (saved), NULL, &error);
  g_autoptr (GBytes) saved_again = NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  g_assert_no_error (error);
  saved_again = pv_document_print (loaded->document);
  before = pv_edit_copy (study->document, pv_test_scopes (""));
  after = pv_edit_copy (loaded->document, pv_test_scopes (""));
  g_assert_true (g_bytes_equal (saved, saved_again));
  g_assert_cmpstr (before, ==, after);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    g_assert_cmpuint (loaded->placement->devices[node], ==, study->placement->devices[node]);
}

/* Each snapshot is printed when it is made, so an edit that reached back into an earlier one would show. */
static void
test_random_edits_undo_and_save (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  g_autoptr (GPtrArray) prints = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_auto (PvHistory) history = { 0 };

  pv_history_reset (&history, study->document);
  while (prints->len < N_RANDOM_EDITS)
    {
      GBytes *before = pv_document_print (study->document);
      PvDocument *document;

      while (!(document = edit_at_random (study)))
        continue;
      g_ptr_array_add (prints, before);
      pv_history_push (&history, document, FALSE);
      apply (&study, document);
      assert_survives_saving (study);
    }

  for (guint i = prints->len; i-- > 0;)
    {
      g_autoptr (GBytes) undone = pv_document_print (pv_history_step (&history, -1));

      g_assert_true (g_bytes_equal (undone, prints->pdata[i]));
    }
  g_assert_false (pv_history_can_step (&history, -1));
  g_assert_true (pv_history_can_step (&history, 1));
}

/* Every attribute of the graphs that TensorFlow wrote survives both a document and the clipboard. */
static void
test_real_graphs_survive_saving_and_pasting (void)
{
  json_t *cases = pv_test_read_cases ("placement.jsonl.gz"), *one;
  size_t i;

  json_array_foreach (cases, i, one)
    {
      g_autoptr (PvStudy) study = pv_test_open (pv_test_get_string (one, "graph"), NULL);
      g_autofree char *text = pv_edit_copy (study->document, pv_test_scopes (""));
      g_autoptr (PvStudy) pasted = pv_test_open (text, NULL);
      g_autofree char *text_again = pv_edit_copy (pasted->document, pv_test_scopes (""));

      assert_survives_saving (study);
      g_assert_cmpstr (text, ==, text_again);
      for (guint node = 0; node < study->graph->n_nodes; node++)
        g_assert_cmpuint (pasted->graph->nodes[node]->n_attrs, ==, study->graph->nodes[node]->n_attrs);
    }
}

static void
test_many_nodes_are_colocated_in_one_edit (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  GArray *scopes = pv_test_scopes ("a");
  g_autoptr (GError) error = NULL;

  g_array_append_vals (scopes, (PvPin[]){ { .scope = "g/b" }, { .scope = "g/c" } }, 2);
  g_assert_false (pv_edit_can_colocate (study->document, scopes, "g", &error));
  g_assert_cmpstr (error->message, ==, "the graph has no node named 'g'");

  apply (&study, pv_edit_colocate (study->document, scopes, "a", NULL));
  g_assert_null (pv_node_get_attr (get_node (study, "a"), PV_COLOCATION_ATTR));
  g_assert_cmpstr (pv_node_next_colocation (get_node (study, "g/b"), &(guint){ 0 }), ==, "a");
  g_assert_cmpstr (pv_node_next_colocation (get_node (study, "g/c"), &(guint){ 0 }), ==, "a");

  apply (&study, pv_edit_colocate (study->document, scopes, NULL, NULL));
  g_assert_null (pv_node_get_attr (get_node (study, "g/c"), PV_COLOCATION_ATTR));
}

static void
test_the_index_of_scopes_agrees_with_the_graph (void)
{
  static const char *const names[] = { "",    "a",     "g",       "g/", "g/b", "g/b/x",
                                       "g/h", "g/h/i", "g/h/i/j", "h",  "g/h/" };
  g_autoptr (PvStudy) study = pv_test_open (CHAIN CONST ("g/h/i/j", "", "1", ""), NULL);
  g_autoptr (PvScopeIndex) index = pv_scope_index_new (study->graph);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpint (pv_scope_index_has (index, names[i]), ==, pv_graph_has_scope (study->graph, names[i]));
}

static void
test_an_edit_shares_the_nodes_that_it_leaves_alone (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN CONST ("apart", "", "1", ""), NULL);
  const PvNode *downstream = get_node (study, "g/c");

  apply (&study, pv_edit_set_attr (study->document, "a", "value", "[3, 4]", NULL));
  g_assert_true (get_node (study, "g/c") == downstream);
  apply (&study, pv_edit_rename (study->document, &(PvPin){ .scope = "apart" }, "away", NULL));
  g_assert_true (get_node (study, "g/c") == downstream);
}

static void
push_note (PvHistory *history, guint note)
{
  g_autofree char *text = g_strdup_printf ("%u", note);
  g_autoptr (PvDocument) edited =
      pv_edit_set_attr (pv_history_get_current (history), "a", "note", text, NULL);

  pv_history_push (history, edited, FALSE);
}

static gint64
undo_to_oldest_note (PvHistory *history)
{
  while (pv_history_can_step (history, -1))
    pv_history_step (history, -1);
  return pv_node_get_int (pv_history_get_current (history)->graph->nodes[0], "note", -1);
}

static void
test_the_history_drops_its_oldest_steps (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CHAIN, NULL);
  g_auto (PvHistory) history = { 0 };

  pv_history_reset (&history, study->document);
  push_note (&history, 0);
  history.max_bytes =
      5 * (sizeof (PvDocument) + pv_graph_measure_tables (pv_history_get_current (&history)->graph));
  for (guint note = 1; note <= 20; note++)
    push_note (&history, note);
  g_assert_cmpint (undo_to_oldest_note (&history), ==, 15);

  /* The last step can be undone, whatever it takes. */
  history.max_bytes = 0;
  push_note (&history, 21);
  push_note (&history, 22);
  g_assert_cmpint (undo_to_oldest_note (&history), ==, 21);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/edits/types-follow-the-inputs", test_types_follow_the_inputs);
  g_test_add_func ("/edits/a-cycle-is-refused", test_a_cycle_is_refused);
  g_test_add_func ("/edits/lists-of-inputs-grow-and-shrink", test_lists_of_inputs_grow_and_shrink);
  g_test_add_func ("/edits/every-op-can-be-drawn", test_every_op_can_be_drawn);
  g_test_add_func ("/edits/an-unfinished-graph-is-placed", test_an_unfinished_graph_is_placed);
  g_test_add_func ("/edits/renaming-takes-everything-along", test_renaming_takes_everything_along);
  g_test_add_func ("/edits/a-group-hands-its-scope-on", test_a_group_hands_its_scope_on);
  g_test_add_func ("/edits/paste-numbers-what-clashes", test_paste_numbers_what_clashes);
  g_test_add_func ("/edits/paste-keeps-feeds-and-devices", test_paste_keeps_feeds_and_devices);
  g_test_add_func ("/edits/search-puts-runnable-ops-first", test_search_puts_runnable_ops_first);
  g_test_add_func ("/edits/random-edits-undo-and-save", test_random_edits_undo_and_save);
  g_test_add_func ("/edits/real-graphs-survive-saving-and-pasting",
                   test_real_graphs_survive_saving_and_pasting);
  g_test_add_func ("/edits/many-nodes-are-colocated-in-one-edit", test_many_nodes_are_colocated_in_one_edit);
  g_test_add_func ("/edits/the-index-of-scopes-agrees-with-the-graph",
                   test_the_index_of_scopes_agrees_with_the_graph);
  g_test_add_func ("/edits/an-edit-shares-the-nodes-that-it-leaves-alone",
                   test_an_edit_shares_the_nodes_that_it_leaves_alone);
  g_test_add_func ("/edits/the-history-drops-its-oldest-steps", test_the_history_drops_its_oldest_steps);
  return g_test_run ();
}

/* What expanded calls do to pins, copies, steps and runs. Their placement is in test-placement-cases.c. */
#include "core/advice/pv-proposal.h"
#include "core/document/pv-document-json.h"
#include "core/document/pv-edit.h"
#include "core/report/pv-copy-table.h"
#include "tests/pv-test.h"

#define MACHINE "CPU:0,GPU:0=planned,GPU:1=planned"
#define FLOAT TYPE ("T", "FLOAT")
#define TWICE                                                                              \
  FUNCTION ("twice",                                                                       \
            IN_BODY ("layer/add", "AddV2", "'x', 'x'", FLOAT)                              \
                IN_BODY ("neg", "Neg", "'layer/add:z:0'", FLOAT DEVICE ("/device:GPU:*")), \
            "neg:y:0")
#define TWO_CALLS                                                              \
  NODES (CONST ("a", DIM (2), "1, 2", ""), CALL ("first", "twice", "'a'", ""), \
         CALL ("second", "twice", "'first'", ""), "library {" TWICE "}")

static void
test_a_pin_on_a_call_is_inherited (void)
{
  g_autoptr (PvStudy) plain = pv_test_open (TWO_CALLS, MACHINE);
  g_autoptr (PvStudy) study = pv_test_pin (plain, "first", "CPU:0");
  g_autofree char *reason = pv_study_dup_reason (study, pv_test_find (study, "first/layer/add"));

  g_assert_cmpstr (pv_test_device (study, "first/layer/add"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (study, "first/neg"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (study, "second/layer/add"), ==, "GPU:0");
  pv_assert_contains (reason, "Its request is that of 'first', which calls it.");
  g_assert_null (pv_study_dup_shared_function_note (study, "first"));
}

static void
test_a_pin_in_a_body_is_for_all_callers (void)
{
  g_autoptr (PvStudy) study = pv_test_try_open (
      TWO_CALLS, -1,
      &(PvOptions){ .machine = (char *) MACHINE, .pins = (char *[]){ (char *) "first/layer=GPU:1", NULL } },
      NULL);

  g_assert_cmpstr (pv_test_device (study, "first/layer/add"), ==, "GPU:1");
  g_assert_cmpstr (pv_test_device (study, "second/layer/add"), ==, "GPU:1");
  g_assert_cmpstr (pv_test_device (study, "second"), ==, "GPU:0");
  pv_assert_contains (pv_test_get_notes (), "first/layer: Its function has 2 callers");
}

static void
test_a_copy_goes_by_the_names_on_show (void)
{
  g_autoptr (PvStudy) plain = pv_test_open (TWO_CALLS, MACHINE);
  g_autoptr (PvStudy) study = pv_test_pin (plain, "second", "GPU:1");
  g_autoptr (GArray) rows = pv_copy_table_new (study, PV_COPY_COLUMN_BYTES, TRUE);
  const PvCopyRow *row = &g_array_index (rows, PvCopyRow, 0);
  g_autofree char *tensor = pv_copy_row_dup_text (row, study, PV_COPY_COLUMN_TENSOR);

  g_assert_cmpuint (rows->len, ==, 1);
  g_assert_true (pv_graph_is_helper (study->graph, row->copy->tensor.node));
  g_assert_cmpstr (tensor, ==, "first/neg");
  g_assert_cmpuint (row->consumer, ==, pv_test_find (study, "second/layer/add"));
  g_assert_cmpint (row->copy->bytes, ==, 8);
}

static void
test_calls_run_and_survive_saving (void)
{
  g_autoptr (PvStudy) plain = pv_test_open (TWO_CALLS, MACHINE);
  g_autoptr (PvStudy) pinned = pv_test_pin (plain, "second/neg", "CPU:0");
  g_autoptr (GBytes) saved = pv_document_print (pinned->document);
  g_autoptr (PvStudy) study =
      pv_test_try_open (g_bytes_get_data (saved, NULL), (gssize) g_bytes_get_size (saved), NULL, NULL);
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpuint (study->step->targets->len, ==, 1);
  g_assert_cmpstr (result, ==, "[4, 8]");
  g_assert_cmpstr (pv_test_device (study, "first/neg"), ==, "CPU:0");
}

static void
test_an_edit_keeps_the_pins_in_bodies (void)
{
  g_autoptr (PvStudy) plain = pv_test_open (TWO_CALLS, MACHINE);
  g_autoptr (PvStudy) pinned = pv_test_pin (plain, "first/layer", "GPU:1");
  g_autoptr (PvStudy) study =
      pv_test_edit (pinned, pv_edit_delete (pinned->document, pv_test_scopes ("second"), NULL));
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (pv_test_device (study, "first/layer/add"), ==, "GPU:1");
  g_assert_null (pv_edit_set_attr (study->document, "first/neg", "T", "int32", &error));
  pv_assert_contains (error->message, "can be pinned, but not edited");
}

static void
test_what_cannot_expand_stays_whole (void)
{
  static const char *const cases[][2] = {
    { FUNCTION ("f", IN_BODY ("again", "PartitionedCall", "'x'", CALLS ("f")), "again:output:0"),
      "its call of 'f' is recursive" },
    { FUNCTION ("other", "", "x"), "the file lacks its function 'f'" },
    { FUNCTION ("f", IN_BODY ("n", "Neg", "'gone'", FLOAT), "n:y:0"), "nothing gives the input 'gone'" },
    { FUNCTION ("f", IN_BODY ("n", "Neg", "'x'", FLOAT), "n:y:1"), "nothing gives the input 'n:y'" },
    { FUNCTION ("f", IN_BODY ("n", "Neg", "'n:y:0'", FLOAT), "n:y:0"), "a cycle that is no while loop" },
    { "function { signature { name: 'f' } }", "do not suit its function" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strconcat (CONST ("a", "", "1", "") CALL ("c", "f", "'a'", "") "library {",
                                           cases[i][0], "}", NULL);
      g_autoptr (PvStudy) study = pv_test_open (text, MACHINE);

      pv_assert_contains (pv_test_get_notes (), cases[i][1]);
      g_assert_cmpstr (study->graph->nodes[pv_test_find (study, i == 0 ? "c/again" : "c")]->op, ==,
                       "PartitionedCall");
      g_assert_cmpuint (study->placement->errors->len, ==, 0);
    }
}

/* Each function calls the next, once or twice. */
static GError *
refuse_chain (guint length, gboolean doubles)
{
  g_autoptr (GString) text = g_string_new (CONST ("a", "", "1", "") CALL ("c", "f0", "'a'", "") "library {");
  GError *error = NULL;

  for (guint i = 0; i < length; i++)
    g_string_append_printf (
        text, FUNCTION ("f%u", IN_BODY ("p", "f%u", "'x'", "") IN_BODY ("q", "f%u", "'p:y:0'", ""), "q:y:0"),
        i, i + 1, doubles ? i + 1 : length);
  g_string_append_printf (text, FUNCTION ("f%u", "", "x") "}", length);
  g_assert_null (pv_test_try_open (text->str, -1, NULL, &error));
  return error;
}

static void
test_expansion_has_limits (void)
{
  g_autoptr (GError) too_large = refuse_chain (60, TRUE);
  g_autoptr (GError) too_deep = refuse_chain (5000, FALSE);

  pv_assert_contains (too_large->message, "limit of 2,000,000 nodes");
  pv_assert_contains (too_deep->message, "nested more than 100 deep");
}

static void
test_a_search_pins_no_helper (void)
{
  json_t *cases = pv_test_read_cases ("functions.jsonl.gz"), *one;
  guint n_pins = 0;
  size_t i;

  json_array_foreach (cases, i, one)
    {
      g_autoptr (PvStudy) study = pv_test_open_case (one);
      g_autoptr (PvProposal) proposal =
          pv_propose (study, &(PvPlacerOptions){ PV_PLACER_SEARCH, .effort = 0.002, PV_NONE }, NULL, NULL);

      g_assert_true (proposal ? proposal->after->placement->errors->len == 0
                              : study->placement->errors->len > 0);
      for (guint k = 0; proposal && k < proposal->pins->len; k++, n_pins++)
        {
          const char *scope = g_array_index (proposal->pins, PvPin, k).scope;
          guint node = pv_graph_find (study->graph, scope);

          g_assert_true (node == PV_NONE || !pv_graph_is_helper (study->graph, node)
                         || pv_study_find_function (study, scope));
        }
    }
  g_assert_cmpuint (n_pins, >, 20);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/functions/a-pin-on-a-call-is-inherited", test_a_pin_on_a_call_is_inherited);
  g_test_add_func ("/functions/a-pin-in-a-body-is-for-all-callers", test_a_pin_in_a_body_is_for_all_callers);
  g_test_add_func ("/functions/a-copy-goes-by-the-names-on-show", test_a_copy_goes_by_the_names_on_show);
  g_test_add_func ("/functions/calls-run-and-survive-saving", test_calls_run_and_survive_saving);
  g_test_add_func ("/functions/an-edit-keeps-the-pins-in-bodies", test_an_edit_keeps_the_pins_in_bodies);
  g_test_add_func ("/functions/what-cannot-expand-stays-whole", test_what_cannot_expand_stays_whole);
  g_test_add_func ("/functions/expansion-has-limits", test_expansion_has_limits);
  g_test_add_func ("/functions/a-search-pins-no-helper", test_a_search_pins_no_helper);
  return g_test_run ();
}

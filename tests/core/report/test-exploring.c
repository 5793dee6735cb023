/* Filters, searches, highlights, differences and the tables that are made of them. */
#include "core/document/pv-document-json.h"
#include "core/place/pv-off-gpu.h"
#include "core/report/pv-copy-table.h"
#include "core/report/pv-csv.h"
#include "core/report/pv-filter.h"
#include "core/report/pv-highlight.h"
#include "core/report/pv-query.h"
#include "core/study/pv-assign.h"
#include "tests/pv-test.h"

#define MACHINE "CPU:0,GPU:0=planned"

/* in/x → net/a → net/b → net/c → out, with a summary of net/a beside the step. */
static PvStudy *
open_chain (void)
{
  return pv_test_open (NODES (CONST ("in/x", DIM (6), "1", DEVICE ("/cpu:0")),
                              OP ("net/a", "Relu", "'in/x'", ""), OP ("net/b", "Neg", "'net/a'", ""),
                              OP ("net/c", "Relu", "'net/b'", ""), OP ("out", "Neg", "'net/c'", ""),
                              CONST_OF ("tag", "STRING", "", "string_val: 't'", ""),
                              OP ("summary", "HistogramSummary", "'tag', 'net/a'", "")),
                       MACHINE);
}

/* Takes @flags. The names of the nodes whose flag is @wanted; they last as long as the test. */
static const char *
list_names (const PvStudy *study, guint8 *flags, gboolean wanted)
{
  GString *names = g_string_new (NULL);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (flags[node] == wanted)
      g_string_append_printf (names, "%s%s", names->len ? " " : "", study->graph->nodes[node]->name);
  g_free (flags);
  g_test_queue_free (names->str);
  return g_string_free (names, FALSE);
}

static const char *
list_shown (const PvStudy *study, const PvFilter *filter)
{
  return list_names (study, pv_filter_dup_hidden (filter, study), FALSE);
}

static void
test_filters_leave_out (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_auto (PvView) view = { 0 };

  g_assert_cmpstr (list_shown (study, &(PvFilter){ .step_only = TRUE }), ==, "in/x net/a net/b net/c out");
  g_assert_cmpstr (list_shown (study, &(PvFilter){ .boundaries_only = TRUE }), ==, "in/x net/a summary");
  g_assert_cmpstr (list_shown (study, &(PvFilter){ .step_only = TRUE, .boundaries_only = TRUE }), ==,
                   "in/x net/a");

  pv_filter_isolate (&view.filter, pv_test_scopes ("net/c"));
  g_assert_cmpstr (list_shown (study, &view.filter), ==, "net/a net/b net/c out");
  pv_filter_set_aside (&view.filter, pv_test_scopes ("net"));
  g_assert_cmpstr (list_shown (study, &view.filter), ==, "out");
}

static void
test_filter_gives_way_no_more_than_needed (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_auto (PvView) view = { .filter.step_only = TRUE };
  guint inner = pv_test_find (study, "net/b");

  pv_filter_set_aside (&view.filter, pv_test_scopes ("net"));
  pv_filter_set_aside (&view.filter, pv_test_scopes ("net/b"));
  pv_filter_set_aside (&view.filter, pv_test_scopes ("in"));
  g_assert_true (pv_filter_let_through (&view.filter, study, &inner, 1));
  g_assert_cmpstr (list_shown (study, &view.filter), ==, "net/a net/b net/c out");
  g_assert_false (pv_filter_let_through (&view.filter, study, &inner, 1));
}

static void
test_filter_is_saved (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (PvStudy) reopened = NULL;
  g_autoptr (GBytes) saved = NULL;

  document->view.is_flat = document->view.filter.step_only = TRUE;
  pv_filter_set_aside (&document->view.filter, pv_test_scopes ("out"));
  pv_filter_isolate (&document->view.filter, pv_test_scopes ("net/c"));
  saved = pv_document_print (document);
  reopened = pv_test_try_open (g_bytes_get_data (saved, NULL), (gssize) g_bytes_get_size (saved), NULL, NULL);
  g_assert_true (reopened->document->view.is_flat);
  g_assert_true (reopened->document->view.filter.step_only);
  g_assert_cmpstr (list_shown (reopened, &reopened->document->view.filter), ==, "net/a net/b net/c");
}

static const char *
find (const PvStudy *study, const char *text)
{
  g_autoptr (PvQuery) query = pv_query_new (text, NULL);
  g_autoptr (GArray) nodes = pv_query_find_nodes (query, study);
  guint8 *flags = g_new0 (guint8, study->graph->n_nodes);

  for (guint i = 0; i < nodes->len; i++)
    flags[g_array_index (nodes, guint, i)] = TRUE;
  return list_names (study, flags, TRUE);
}

static void
test_search (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (find (study, "NET/"), ==, "net/a net/b net/c");
  g_assert_cmpstr (find (study, "  relu\tnet "), ==, "net/a net/c");
  g_assert_cmpstr (find (study, "cpu:0"), ==, "in/x tag summary");
  g_assert_cmpstr (find (study, "/device:CPU:0 op:const"), ==, "in/x tag");
  g_assert_cmpstr (find (study, "name:ne"), ==, "net/a net/b net/c");
  g_assert_cmpstr (find (study, "^net/[bc]$"), ==, "net/b net/c");
  g_assert_cmpstr (find (study, "net.a"), ==, "");
  g_assert_cmpstr (find (study, "task"), ==, "");

  g_assert_null (pv_query_new ("a[", &error));
  pv_assert_contains (error->message, "'a[' is not a whole regular expression");
}

static void
test_whole_name_comes_first (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (NODE ("xa", "NoOp", "", ""), NODE ("a", "NoOp", "", "")), MACHINE);
  g_autoptr (PvQuery) query = pv_query_new ("a", NULL);
  g_autoptr (GArray) nodes = pv_query_find_nodes (query, study);

  g_assert_cmpuint (nodes->len, ==, 2);
  g_assert_cmpuint (g_array_index (nodes, guint, 0), ==, pv_test_find (study, "a"));
}

static void
test_log_filter (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_autoptr (PvQuery) query = pv_query_new ("^copy bytes$", NULL);
  g_autoptr (GArray) log = pv_log_new ();
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GBytes) text = NULL;

  pv_log_add_placement (log, study);
  pv_log_add_copies (log, study);
  pv_log_filter (log, 0, study, query, lines);
  text = pv_log_print (log, lines, study);
  g_assert_cmpstr (g_bytes_get_data (text, NULL), ==, "Copy in/x:0  CPU:0 -> GPU:0  24 bytes\n");
}

static void
test_traces (void)
{
  g_autoptr (PvStudy) study = open_chain ();
  g_autoptr (PvPins) scopes = pv_pins_new_from_array (pv_test_scopes ("net/b"));

  g_assert_cmpstr (
      list_names (study, pv_highlight_dup_lit (&(PvHighlight){ PV_HIGHLIGHT_INPUTS, scopes }, study), TRUE),
      ==, "in/x net/a net/b");
  g_assert_cmpstr (list_names (study,
                               pv_highlight_dup_lit (&(PvHighlight){ PV_HIGHLIGHT_CONSUMERS, scopes }, study),
                               TRUE),
                   ==, "net/b net/c out");
}

/* "free" could go to a GPU, "tied" only with "text", and "bytes" if it had another type. */
static PvStudy *
open_stuck_nodes (void)
{
  return pv_test_open (
      NODES (CONST ("free", DIM (2), "1", ""), OP ("asks", "Relu", "'free'", DEVICE ("/cpu:0")),
             OP ("text", "AsString", "'free'", ""), OP ("tied", "Neg", "'free'", COLOCATED ("text")),
             CONST_OF ("image", "UINT8", DIM (1) DIM (1) DIM (1) DIM (1), "", ""),
             INTS ("size", DIM (2), "2, 2"),
             NODE ("bytes", "ResizeBilinear", "'image', 'size'", TYPE ("T", "UINT8"))),
      MACHINE);
}

static void
test_colocation_group_and_decider (void)
{
  g_autoptr (PvStudy) study = open_stuck_nodes ();
  g_autoptr (PvPins) scopes = pv_pins_new_from_array (pv_test_scopes ("tied"));
  PvHighlight highlight = { PV_HIGHLIGHT_COLOCATION, scopes };

  g_assert_cmpstr (list_names (study, pv_highlight_dup_lit (&highlight, study), TRUE), ==, "text tied");
  g_assert_cmpuint (pv_highlight_find_decider (&highlight, study), ==, pv_test_find (study, "text"));
}

static void
test_gpu_support (void)
{
  g_autoptr (PvStudy) study = open_stuck_nodes ();

  g_assert_cmpstr (list_names (study, pv_list_gpu_support (study->placement), PV_GPU_HELD_BACK), ==, "tied");
  g_assert_cmpstr (list_names (study, pv_list_gpu_support (study->placement), PV_GPU_NO_KERNEL), ==, "text");
  g_assert_cmpstr (list_names (study, pv_list_gpu_support (study->placement), PV_GPU_NO_KERNEL_FOR_TYPE), ==,
                   "bytes");
}

static char *
describe_off_gpu (const PvStudy *study)
{
  g_autoptr (GPtrArray) groups = pv_list_off_gpu (study->placement, study->step, study->copies);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];
      g_autofree char *names = pv_off_gpu_group_dup_names (group, study->graph, 3);

      g_string_append_printf (text, "%s%s: %s: %s\n", group->in_step ? "" : "outside ",
                              pv_off_gpu_kind_get_key (group->kind), group->why, names);
    }
  return g_string_free (text, FALSE);
}

static void
test_off_gpu_by_cause (void)
{
  g_autoptr (PvStudy) study = open_stuck_nodes ();
  g_autoptr (PvStudy) aimed = pv_study_with_target (study, pv_test_find (study, "asks"));
  g_autoptr (PvStudy) pinned = pv_test_edit (study, pv_assign (study, pv_test_scopes (""), "/device:CPU:0"));
  g_autofree char *all = describe_off_gpu (study);
  g_autofree char *of_aimed = describe_off_gpu (aimed);
  g_autofree char *of_pinned = describe_off_gpu (pinned);

  g_assert_cmpstr (all, ==,
                   "no_kernel_for_type: ResizeBilinear has no GPU kernel for uint8: bytes\n"
                   "dragged: Tied to a node of op AsString, which has no GPU kernel: tied\n"
                   "no_kernel: AsString has no GPU kernel: text\n"
                   "asked: Asks for CPU:0: asks\n"
                   "other: Joins its consumers: free, image and size\n");
  g_assert_true (g_str_has_prefix (
      of_aimed, "asked: Asks for CPU:0: asks\nother: Joins its consumers: free\noutside no_kernel_for_type"));
  pv_assert_contains (of_pinned, "ResizeBilinear has no GPU kernel for uint8: bytes");
}

static void
test_difference (void)
{
  g_autoptr (PvStudy) before = open_chain ();
  g_autoptr (PvStudy) after =
      pv_test_edit (before, pv_assign_choose (before, pv_test_scopes ("net/b"), 0, 0));
  g_autoptr (PvDifference) forwards = pv_difference_new (before, after);
  g_autoptr (PvDifference) back = pv_difference_new (after, before);
  g_autoptr (GBytes) csv = pv_csv_of_difference (forwards);
  g_autofree char *summary = pv_difference_dup_summary (forwards);
  g_autofree char *preview = pv_difference_dup_preview (back);

  g_assert_cmpstr (summary, ==, "1 node moved, +2 copies, +48 bytes");
  g_assert_cmpstr (preview, ==, "−2 copies, −48 bytes");
  g_assert_cmpstr (g_bytes_get_data (csv, NULL), ==,
                   "kind,what,before,after\r\n"
                   "total,Predicted step (ns),40003,55508\r\n"
                   "total,Copies in the step,1,3\r\n"
                   "total,Bytes copied in the step,24,72\r\n"
                   "total,Copies outside the step,1,0\r\n"
                   "total,Predicted bytes on CPU:0,24,48\r\n"
                   "total,Predicted bytes on GPU:0,24,24\r\n"
                   "total,Nodes on CPU:0,3,4\r\n"
                   "total,Nodes on GPU:0,4,3\r\n"
                   "total,Bytes from CPU:0 to GPU:0,24,48\r\n"
                   "total,Bytes from GPU:0 to CPU:0,0,24\r\n"
                   "node,net/b," LOCAL "GPU:0," LOCAL "CPU:0\r\n");
}

static void
test_difference_matches_by_name (void)
{
  g_autoptr (PvStudy) before = open_chain ();
  g_autoptr (PvStudy) after =
      pv_test_open (NODES (NODE ("new", "NoOp", "", ""), CONST ("in/x", "", "1", "")), "GPU:0=planned,CPU:0");
  g_autoptr (PvDifference) difference = pv_difference_new (before, after);

  g_assert_cmpuint (difference->moved->len, ==, 1);
  g_assert_cmpstr (
      pv_difference_get_old_device (difference, g_array_index (difference->moved, guint, 0))->label, ==,
      "CPU:0");
}

static void
test_step_comes_first_in_any_order (void)
{
  g_autoptr (PvStudy) study = open_chain ();

  for (PvCopyColumn column = 0; column < 2 * PV_N_COPY_COLUMNS; column++)
    {
      g_autoptr (GArray) rows = pv_copy_table_new (study, column / 2, column % 2 == 1);
      g_autofree char *consumer =
          pv_copy_row_dup_text (&g_array_index (rows, PvCopyRow, 0), study, PV_COPY_COLUMN_CONSUMERS);

      g_assert_cmpuint (rows->len, ==, 2);
      g_assert_cmpstr (consumer, ==, "net/a");
    }
}

static void
test_csv_keeps_text_as_text (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("=1+\"é\",x", "", "1", DEVICE ("/cpu:0")), OP ("@b", "Neg", "'=1+\"é\",x'", "")),
      MACHINE);
  g_autoptr (GBytes) nodes = pv_csv_of_nodes (study, NULL);
  g_autoptr (GBytes) copies = pv_csv_of_copies (study, NULL);
  g_autoptr (GBytes) none = pv_csv_of_copies (study, (const guint8[]){ TRUE, TRUE });

  pv_assert_contains (g_bytes_get_data (nodes, NULL), "\r\n\"'=1+\"\"é\"\",x\",Const,/cpu:0," LOCAL "CPU:0,");
  pv_assert_contains (g_bytes_get_data (nodes, NULL), "\r\n'@b,Neg,," LOCAL "GPU:0,");
  pv_assert_contains (g_bytes_get_data (copies, NULL),
                      "\r\n\"'=1+\"\"é\"\",x:0\"," LOCAL "CPU:0," LOCAL "GPU:0,4,true\r\n");
  g_assert_cmpstr (g_bytes_get_data (none, NULL), ==, "tensor,from,to,bytes,in step\r\n");
}

static void
test_loading_reports_and_can_be_called_off (void)
{
  static const char text[] = NODE ("a", "NoOp", "", "");
  g_autoptr (GBytes) content = g_bytes_new_static (text, sizeof text - 1);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  PvProgressSink progress = { .cancellable = cancellable };
  g_autoptr (PvStudy) study = pv_open_bytes (content, "a", &(PvOptions){ 0 }, notes, &progress, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *at_the_end = NULL;
  g_autofree char *when_cancelled = NULL;
  double fraction;

  g_assert_nonnull (study);
  at_the_end = pv_progress_sink_dup_text (&progress, &fraction);
  g_assert_cmpstr (at_the_end, ==, "Placing");

  g_cancellable_cancel (cancellable);
  g_assert_null (pv_open_bytes (content, "a", &(PvOptions){ 0 }, notes, &progress, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  when_cancelled = pv_progress_sink_dup_text (&progress, &fraction);
  g_assert_cmpstr (when_cancelled, ==, "Reading the graph");
}

static void
assert_preview (PvStudy *study, const char *node, const char *spec, const char *expected, gboolean is_saving)
{
  g_autoptr (PvStudy) pinned = pv_test_pin (study, node, spec);
  g_autoptr (PvDifference) difference = pv_difference_new (study, pinned);
  g_autofree char *preview = pv_difference_dup_preview (difference);

  g_assert_cmpstr (preview, ==, expected);
  g_assert_cmpint (pv_difference_is_saving (difference), ==, is_saving);
}

static void
test_a_preview_says_why_nothing_moves (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (CONST ("a", "", "1", ""), OP ("text", "AsString", "'a'", ""),
                           OP ("tied", "Neg", "'a'", COLOCATED ("text")), OP ("b", "Neg", "'tied'", "")),
                    "CPU:0,GPU:0=planned");

  assert_preview (study, "text", "GPU:0", "no kernel there", FALSE);
  assert_preview (study, "tied", "GPU:0", "tied to another node", FALSE);
  assert_preview (study, "b", "GPU:0", "nothing moves", FALSE);
  assert_preview (study, "b", "CPU:0", "−1 copy, −4 bytes", TRUE);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/exploring/filters-leave-out", test_filters_leave_out);
  g_test_add_func ("/exploring/filter-gives-way-no-more-than-needed",
                   test_filter_gives_way_no_more_than_needed);
  g_test_add_func ("/exploring/filter-is-saved", test_filter_is_saved);
  g_test_add_func ("/exploring/search", test_search);
  g_test_add_func ("/exploring/whole-name-comes-first", test_whole_name_comes_first);
  g_test_add_func ("/exploring/log-filter", test_log_filter);
  g_test_add_func ("/exploring/traces", test_traces);
  g_test_add_func ("/exploring/colocation-group-and-decider", test_colocation_group_and_decider);
  g_test_add_func ("/exploring/gpu-support", test_gpu_support);
  g_test_add_func ("/exploring/off-gpu-by-cause", test_off_gpu_by_cause);
  g_test_add_func ("/exploring/difference", test_difference);
  g_test_add_func ("/exploring/difference-matches-by-name", test_difference_matches_by_name);
  g_test_add_func ("/exploring/step-comes-first-in-any-order", test_step_comes_first_in_any_order);
  g_test_add_func ("/exploring/csv-keeps-text-as-text", test_csv_keeps_text_as_text);
  g_test_add_func ("/exploring/loading-reports-and-can-be-called-off",
                   test_loading_reports_and_can_be_called_off);
  g_test_add_func ("/exploring/a-preview-says-why-nothing-moves", test_a_preview_says_why_nothing_moves);
  return g_test_run ();
}

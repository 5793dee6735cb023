#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/document/pv-document-json.h"
#include "core/document/pv-edit.h"
#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-recovery-copy.h"
#include "core/jobs/pv-recovery.h"
#include "tests/pv-test.h"

#define DOCUMENT(rest) "{\"format\": \"placeviz\", \"version\": 1, " rest "}"
#define WITH_VALUE(value) \
  DOCUMENT ("\"nodes\": [{\"name\": \"a\", \"op\": \"NoOp\", \"attrs\": {\"x\": " value "}}]")

/* These files are never regenerated: they stand for what users have stored. */
static void
test_version_2_opens_whole (void)
{
  g_autofree char *text = pv_test_read_file (pv_test_source_path ("tests/data/version-2.placeviz"));
  g_autoptr (PvStudy) study = pv_test_open (text, NULL);
  g_autoptr (GBytes) saved = pv_document_print (study->document);
  g_autoptr (GBytes) stored = g_bytes_new (text, strlen (text));
  PvEndpoint noise = { .node = pv_test_find (study, "noise") };

  g_assert_true (g_bytes_equal (saved, stored));
  g_assert_cmpint (pv_tf_get_runtime (&study->document->settings), ==, PV_RUNTIME_FUNCTION);
  g_assert_cmpint (study->document->batch, ==, 1);
  g_assert_cmpstr (PV_SHAPE_TEXT (&pv_shapes_get (study->shapes, noise)->shape), ==, "[3, 5]");
}

/* Saving it again changes nothing but the version, and adds the runtime. */
static void
assert_is_upgrade_of (GBytes *saved, const char *text)
{
  g_autoptr (json_t) before = json_loads (text, 0, NULL);
  g_autoptr (json_t) after = pv_json_load (saved, NULL);

  json_object_set_new (before, "version", json_integer (2));
  json_object_set_new (before, "runtime", json_string ("session"));
  g_assert_true (json_equal (before, after));
}

static void
test_version_1_opens_whole (void)
{
  g_autofree char *text = pv_test_read_file (pv_test_source_path ("tests/data/version-1.placeviz"));
  g_autoptr (PvStudy) study = pv_test_open (text, NULL);
  g_autoptr (GBytes) saved = pv_document_print (study->document);
  g_autofree char *result = pv_test_evaluate (study);

  assert_is_upgrade_of (saved, text);
  g_assert_cmpstr (result, ==, "[[3, -0.5]]");
  g_assert_cmpstr (pv_test_device (study, "layer/sum"), ==, "GPU:0");
  g_assert_cmpint (
      pv_placement_get_device (study->placement, pv_test_find (study, "layer/sum"))->physical_index, ==, 1);
}

static void
test_faults (void)
{
  static const char *const cases[][2] = {
    { "{\"format\": \"placeviz\", \"version\": 3, \"nodes\": 7}", "format version 3, from a newer Placeviz" },
    { "{\"name\": \"other\"}", "lacks \"format\": \"placeviz\"" },
    { DOCUMENT ("\n\n\"nodes\": [}"), "line 3: " },
    { DOCUMENT ("\"nodes\": [], \"pinz\": []"), "pinz: a document has no such key" },
    { DOCUMENT ("\"nodes\": [], \"pins\": [{\"scope\": \"a\", \"device\": \"cuda\"}]"),
      "pins: 'cuda' is not a device scope" },
    { DOCUMENT ("\"nodes\": [{\"name\": \"a\", \"op\": \"Relu\", \"inputs\": [\"b\"]}]"),
      "missing input: 'a' reads 'b'" },
    { DOCUMENT ("\"nodes\": [{\"name\": \"a\", \"op\": \"Relu\", \"inputs\": [\"a\"]}]"), "cycle" },
    { WITH_VALUE ("3"), "nodes[0] 'a': x: expected a value" },
    { WITH_VALUE ("{\"tensor\": {\"dtype\": \"int32\", \"shape\": [1], \"values\": \"1 2\"}}"),
      "do not fit" },
    { WITH_VALUE ("{\"tensor\": {\"dtype\": \"string\", \"shape\": [1], \"base64\": \"/////w==\"}}"),
      "do not fit" },
    { WITH_VALUE ("{\"opaque\": \"a!bc\"}"), "base 64" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (cases[i][0], -1, NULL, &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_a_missing_backend_becomes_planned (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      "\xef\xbb\xbf\r\n" DOCUMENT (
          "\"nodes\": [], \"machine\": {\"devices\": [{\"name\": \"GPU:0\", \"backend\": \"abacus:0\"}]}"),
      NULL);

  g_assert_true (pv_device_is_planned (&study->machine->devices[0]));
}

static void
test_large_weights_stay_compact (void)
{
  g_autoptr (PvStudy) study = pv_test_open (SHAPED ("x", "Placeholder", "", ""), NULL);
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (PvTensor) weights =
      pv_tensor_new_random (PV_DTYPE_FLOAT32, &(PvShape){ 1, { 100000 } }, FALSE, 1);
  g_autoptr (GBytes) saved = NULL;

  pv_document_set_feed (document, "x:0", &(PvFeedSpec){ .values = weights });
  saved = pv_document_print (document);
  g_assert_cmpuint (g_bytes_get_size (saved), <, 400000 * 4 / 3 + 2000);
}

static void
test_a_failed_save_keeps_the_old_file (void)
{
  const char *path = pv_test_temporary_path ("kept.placeviz");
  g_autoptr (PvStudy) study = pv_test_open_example ("classifier", NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *content = NULL;
  struct rlimit limit;

  g_assert_no_errno (symlink (pv_test_write_file ("target", "old", -1), path));

  /* To the writer, a limit on the size of files is a full disk. */
  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100, limit.rlim_max }));
  pv_document_save (study->document, path, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));

  g_assert_nonnull (error);
  pv_assert_contains (error->message, "kept.placeviz: ");
  content = pv_test_read_file (path);
  g_assert_cmpstr (content, ==, "old");

  g_assert_true (pv_document_save (study->document, path, NULL));
  g_assert_true (g_file_test (path, G_FILE_TEST_IS_SYMLINK));
}

static void
test_a_live_copy_is_no_orphan (void)
{
  g_autoptr (PvStudy) study = pv_test_open_example ("matmul", NULL);
  g_autoptr (PvRecovery) live = pv_recovery_new ();
  g_autoptr (PvRecovery) orphan = NULL;

  pv_recovery_keep (live, study->document, "file:///a.pb", NULL);
  while (!g_file_test (pv_recovery_get_path (live), G_FILE_TEST_EXISTS))
    g_usleep (1000);
  g_assert_null (pv_recovery_adopt_orphan ());

  g_clear_pointer (&live, pv_recovery_free);
  orphan = pv_recovery_adopt_orphan ();
  g_assert_cmpstr (pv_recovery_get_uri (orphan), ==, "file:///a.pb");
}

static void
test_a_copy_of_the_first_release_is_recovered (void)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvRecovery) orphan = NULL;
  g_autoptr (PvStudy) study = NULL;

  pv_test_shell ("rm -rf placeviz; mkdir -p placeviz/recovery; cd placeviz/recovery; "
                 "cp $MODELS/../version-1.placeviz 2-b.placeviz; printf file:///a.pb >2-b.placeviz.lock; "
                 "touch 2-b.placeviz.Xy12Ab 1-a.placeviz.Xy12Ab");
  orphan = pv_recovery_adopt_orphan ();
  study = pv_recovery_open (orphan, notes, NULL, NULL);
  g_assert_cmpuint (study->graph->n_nodes, >, 0);
  g_assert_cmpstr (pv_recovery_get_uri (orphan), ==, "file:///a.pb");
  g_assert_null (pv_recovery_get_etag (orphan));

  pv_recovery_discard (orphan);
  g_clear_pointer (&orphan, pv_recovery_free);
  g_assert_cmpstr (pv_test_describe_files (pv_test_temporary_path ("placeviz/recovery")), ==, "");
}

/* The size of the files that keeping @document adds or replaces. */
static gsize
measure_keeping (PvRecoveryCopy *copy, PvDocument *document)
{
  const char *before = pv_test_describe_files (pv_test_temporary_path ("kept"));
  g_autoptr (GBytes) expected = pv_document_print (document);
  g_autoptr (GBytes) kept = NULL;
  g_autoptr (GPtrArray) names = NULL;
  gsize size = 0;

  g_assert_true (pv_recovery_copy_write (copy, document, NULL));
  kept = pv_recovery_copy_read (pv_test_temporary_path ("kept/copy"), NULL);
  g_assert_true (g_bytes_equal (kept, expected));

  names = pv_folder_list (pv_test_temporary_path ("kept"));
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (pv_test_temporary_path ("kept"), names->pdata[i], NULL);
      GStatBuf status;

      g_assert_no_errno (g_stat (path, &status));
      if (g_str_equal (names->pdata[i], "copy") || !strstr (before, names->pdata[i]))
        size += (gsize) status.st_size;
    }
  return size;
}

static void
test_recovery_writes_what_has_changed (void)
{
  const gsize size_of_weights = 2000000;
  g_autofree char *weights = g_strnfill (size_of_weights, 'w');
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PvTensor) other_value = pv_tensor_new_scalar (PV_DTYPE_FLOAT32, 2);
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvStudy) pinned = NULL;
  g_autoptr (PvDocument) edited = NULL;
  g_autoptr (PvDocument) light = NULL;
  PvRecoveryCopy *copy = pv_recovery_copy_new (pv_test_temporary_path ("kept/copy"));

  g_string_printf (text, CONST_OF ("w", "FLOAT", DIM (500000), "tensor_content: '%s'", ""), weights);
  for (guint i = 0; i < 2000; i++)
    g_string_append_printf (text, CONST ("c%u", "", "1", ""), i);
  study = pv_test_open (text->str, "CPU:0");
  pinned = pv_test_pin (study, "c1", "CPU:0");
  edited = pv_edit_set_value (pinned->document, "c1", other_value, NULL);
  light = pv_edit_set_value (edited, "w", other_value, NULL);

  pv_test_shell ("mkdir kept");
  g_assert_cmpuint (measure_keeping (copy, study->document), >, size_of_weights);
  g_assert_cmpuint (measure_keeping (copy, pinned->document), <, 2000);
  g_assert_cmpuint (measure_keeping (copy, edited), <, size_of_weights / 4);
  measure_keeping (copy, light);
  pv_test_shell ("test $(cat kept/* | wc -c) -lt 500000");
  pv_recovery_copy_free (copy);
}

static void
test_typed_and_pasted_values (void)
{
  static const char *const cases[][2] = {
    { "[[1, 2], [3, 4]]", "[[1, 2], [3, 4]]" },
    { " [[1 2]\n [3 4.5e0],] ", "[[1, 2], [3, 4.5]]" },
    { "7", "7" },
    { "1, 2, 3", "[1, 2, 3]" },
    { "1\t2\r\n3\t4\r\n", "[[1, 2], [3, 4]]" },
    { "1,5\t\xe2\x88\x92"
      "2\n\n3\t0,125\n",
      "[[1.5, -2], [3, 0.125]]" },
    { "\"1\";\"2,5\"\n3;4\n;", "[[1, 2.5], [3, 4]]" },
    { "1,234\t2", "the comma in '1,234' could mark decimals or thousands; write a point, or no comma" },
    { "a\tb\n1\t2", "row 1: 'a' is not a number" },
    { "1\t\t2", "a cell is empty" },
    { "\t1\n2\t3", "row 1: a cell is empty" },
    { "1 2\n3", "row 2: it has 1 cells, but the first row has 2" },
    { "[[1, 2], [3]]", "one row has 2 items, and another 1" },
    { "[[1], 2]", "'2' is not as deep in brackets as the numbers before it" },
    { "[1, [2]]", "the brackets are nested too deep" },
    { "[1, 2", "a ']' is missing" },
    { "1e39", "1e39 does not fit in float32" },
    { " ", "there are no numbers" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PvTensor) tensor = pv_tensor_parse (cases[i][0], PV_DTYPE_FLOAT32, &error);
      g_autofree char *text = tensor ? pv_tensor_to_summary (tensor) : g_strdup (error->message);

      g_assert_cmpstr (text, ==, cases[i][1]);
    }
}

static void
test_an_absent_backend_is_saved_again (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      DOCUMENT (
          "\"nodes\": [], \"machine\": {\"devices\": [\"CPU:0\", {\"name\": \"GPU:0\", \"backend\": \"cuda:7\"}]}"),
      NULL);
  g_autoptr (GBytes) saved = pv_document_print (study->document);

  g_assert_true (pv_device_is_planned (&study->machine->devices[1]));
  pv_assert_contains (g_bytes_get_data (saved, NULL), "\"backend\": \"cuda:7\"");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/documents/version-2-opens-whole", test_version_2_opens_whole);
  g_test_add_func ("/documents/version-1-opens-whole", test_version_1_opens_whole);
  g_test_add_func ("/documents/faults", test_faults);
  g_test_add_func ("/documents/a-missing-backend-becomes-planned", test_a_missing_backend_becomes_planned);
  g_test_add_func ("/documents/large-weights-stay-compact", test_large_weights_stay_compact);
  g_test_add_func ("/documents/a-failed-save-keeps-the-old-file", test_a_failed_save_keeps_the_old_file);
  g_test_add_func ("/documents/a-live-copy-is-no-orphan", test_a_live_copy_is_no_orphan);
  g_test_add_func ("/documents/typed-and-pasted-values", test_typed_and_pasted_values);
  g_test_add_func ("/documents/a-copy-of-the-first-release-is-recovered",
                   test_a_copy_of_the_first_release_is_recovered);
  g_test_add_func ("/documents/recovery-writes-what-has-changed", test_recovery_writes_what_has_changed);
  g_test_add_func ("/documents/an-absent-backend-is-saved-again", test_an_absent_backend_is_saved_again);
  return g_test_run ();
}

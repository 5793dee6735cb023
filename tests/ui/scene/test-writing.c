/* Whatever is written appears whole or not at all. Each call that changes the disk is made to fail in turn.
 */
#include "core/base/pv-folder.h"
#include "core/document/pv-document-json.h"
#include "core/formats/pv-machine-json.h"
#include "core/formats/pv-npy.h"
#include "core/formats/pv-trace.h"
#include "core/jobs/pv-recovery.h"
#include "core/jobs/pv-write-back.h"
#include "tests/pv-test.h"
#include "tests/ui/scene/pv-failing-disk.h"
#include "ui/scene/export/pv-export.h"

#define OLD_FILE(name) "echo old >site/" name
#define OLD_MODEL                                                                                          \
  "cp -r $MODELS/negated site/out; mkdir -p site/out/assets site/out/notes; echo old >site/out/assets/a; " \
  "echo mine >site/out/notes/mine"
#define OWN_MODEL "cp -r $MODELS/one site/out"

typedef gboolean (*WriteFunc) (PvStudy *study, const char *path, GError **error);

typedef struct
{
  const char *name;
  const char *output;      /* in the folder "site" */
  const char *preparation; /* for the shell */
  WriteFunc write;
  gboolean reads_output;
  gboolean lacks_exchange;
} Case;

static gboolean
write_back (PvStudy *study, const char *path, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);

  return pv_write_back (study, path, notes, error);
}

static gboolean
export_picture (PvStudy *study, const char *path, GError **error)
{
  g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, FALSE);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, study->document->view.is_open);
  g_autoptr (PvLayout) layout =
      pv_layout_new (tree, is_open, study->document->positions, (PvLayoutFormat){ 0 }, NULL);
  g_autoptr (PvPicture) picture = pv_picture_new (layout, study, &(PvOverlay){ 0 });
  g_autofree char *note = NULL;

  return pv_export (picture, &(PvExportOptions){ .page.theme = &pv_theme_light }, path, &note, error);
}

static gboolean
write_machine (PvStudy *study, const char *path, GError **error)
{
  return pv_machine_write (path, study->machine, error);
}

static gboolean
write_result (PvStudy *study, const char *path, GError **error)
{
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  return pv_npy_write (path, run->results->pdata[0], error);
}

static gboolean
write_trace (PvStudy *study, const char *path, GError **error)
{
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  return pv_trace_write (path, run->timeline, error);
}

static const Case cases[] = {
  { "document", "out.placeviz", OLD_FILE ("out.placeviz"), .write = write_back },
  { "new-document", "out.placeviz", "true", .write = write_back },
  { "graph", "out.pb", OLD_FILE ("out.pb"), .write = write_back },
  { "new-model", "out", "true", .write = write_back },
  { "model-over-another", "out", OLD_MODEL, .write = write_back },
  { "model-over-itself", "out", OWN_MODEL, .write = write_back, .reads_output = TRUE },
  { "model-among-other-files", "out", "mkdir site/out; echo mine >site/out/mine", .write = write_back },
  { "model-without-exchange", "out", OLD_MODEL, .write = write_back, .lacks_exchange = TRUE },
  { "svg", "out.svg", OLD_FILE ("out.svg"), .write = export_picture },
  { "png", "out.png", OLD_FILE ("out.png"), .write = export_picture },
  { "pdf", "out.pdf", OLD_FILE ("out.pdf"), .write = export_picture },
  { "dot", "out.dot", OLD_FILE ("out.dot"), .write = export_picture },
  { "csv", "out.csv", OLD_FILE ("out.csv"), .write = export_picture },
  { "machine", "out.json", OLD_FILE ("out.json"), .write = write_machine },
  { "result", "out.npy", OLD_FILE ("out.npy"), .write = write_result },
  { "trace", "out.trace", OLD_FILE ("out.trace"), .write = write_trace },
};

static void
prepare (const Case *one)
{
  pv_test_shell ("rm -rf site; mkdir site");
  pv_test_shell (one->preparation);
}

/* These hold the time at which they were made, so only their ends can be compared. */
static const char *
describe (const char *path)
{
  g_autofree char *content = NULL;
  gsize size;

  if (!g_str_has_suffix (path, ".pdf") && !g_str_has_suffix (path, ".trace"))
    return pv_test_describe_files (path);
  g_assert_true (g_file_get_contents (path, &content, &size, NULL));
  return g_intern_string (content + size - MIN (size, 4));
}

static void
assert_no_litter (const Case *one)
{
  g_autoptr (GPtrArray) names = pv_folder_list (pv_test_temporary_path ("site"));

  for (guint i = 0; i < names->len; i++)
    g_assert_cmpstr (names->pdata[i], ==, one->output);
}

typedef struct
{
  const Case *one;
  PvStudy *study;
  const char *path;
  const char *old;
  const char *new;
} Trial;

/* FALSE once the fault comes too late to strike. */
static gboolean
try_fault (const Trial *self, PvFault fault, int n_spared)
{
  g_autoptr (GError) error = NULL;
  gboolean is_written;
  gboolean has_struck;
  const char *now;

  prepare (self->one);
  pv_failing_disk_arm (fault, n_spared);
  is_written = self->one->write (self->study, self->path, &error);
  has_struck = pv_failing_disk_disarm ();
  now = describe (self->path);

  if (is_written)
    g_assert_cmpstr (now, ==, self->new);
  else if (fault == PV_FAULT_DEATH && self->one->lacks_exchange && !strstr (now, "saved_model.pb"))
    pv_assert_contains (error->message, "The old files could not be put back, and are in");
  else
    g_assert_cmpstr (now, ==, self->old);

  if (!is_written)
    pv_assert_contains (error->message, self->path);
  if (fault == PV_FAULT_ONCE)
    assert_no_litter (self->one);
  return has_struck;
}

static void
test_each_fault_in_turn (gconstpointer data)
{
  const Case *one = data;
  g_autofree char *path = g_build_filename (pv_test_temporary_path ("site"), one->output, NULL);
  g_autoptr (PvStudy) plain = NULL;
  g_autoptr (PvStudy) study = NULL;
  Trial trial = { .one = one, .path = path };

  pv_failing_disk_allow_exchange (!one->lacks_exchange);
  prepare (one);
  plain = pv_test_open_file (one->reads_output ? path : pv_test_source_path ("tests/data/small_models/one"),
                             NULL);
  trial.study = study = pv_test_pin (plain, "", "CPU:0");
  trial.old = describe (path);
  g_assert_true (one->write (study, path, NULL));
  trial.new = describe (path);
  g_assert_cmpstr (trial.new, !=, trial.old);

  for (PvFault fault = PV_FAULT_ONCE; fault <= PV_FAULT_DEATH; fault++)
    {
      int n_spared = 0;

      while (try_fault (&trial, fault, n_spared))
        n_spared++;

      /* Creating, writing, flushing and renaming. */
      g_assert_cmpint (n_spared, >=, 4);
    }
  pv_failing_disk_allow_exchange (TRUE);
}

static void
test_the_next_write_clears_up_after_a_crash (void)
{
  const Case one = { .output = "out", .preparation = OLD_MODEL };
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/small_models/one"), NULL);

  prepare (&one);
  pv_failing_disk_arm (PV_FAULT_DEATH, 10);
  g_assert_false (write_back (study, pv_test_temporary_path ("site/out"), NULL));
  pv_failing_disk_disarm ();
  pv_assert_contains (pv_test_describe_files (pv_test_temporary_path ("site")), "/.placeviz-draft-");

  g_assert_true (write_back (study, pv_test_temporary_path ("site/out"), NULL));
  assert_no_litter (&one);
}

/* A chain of @n_nodes behind a constant of 4,000 bytes, each of which is @filling. */
static PvStudy *
open_with_weights (guint n_nodes, char filling)
{
  g_autofree char *weights = g_strnfill (4000, filling);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, CONST_OF ("n0", "FLOAT", DIM (1000), "tensor_content: '%s'", ""), weights);
  for (guint i = 1; i < n_nodes; i++)
    g_string_append_printf (text, OP ("n%u", "Neg", "'n%u'", ""), i, i - 1);
  return pv_test_open (text->str, "CPU:0");
}

/* Waits for the write, by way of a crash. */
static void
keep_and_crash (PvRecovery *recovery, PvDocument *document)
{
  pv_recovery_keep (recovery, document, "file:///d.placeviz", "tag");
  pv_recovery_free (recovery);
}

static gboolean
are_same_documents (const PvDocument *a, const PvDocument *b)
{
  g_autoptr (GBytes) of_a = pv_document_print (a);
  g_autoptr (GBytes) of_b = pv_document_print (b);

  return g_bytes_equal (of_a, of_b);
}

/* Nothing of it may be left afterwards. @old may be NULL, for no earlier copy. */
static void
assert_recovered_either (const PvStudy *old, const PvStudy *new)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  PvRecovery *orphan = pv_recovery_adopt_orphan ();
  g_autoptr (PvStudy) study = orphan ? pv_recovery_open (orphan, notes, NULL, NULL) : NULL;

  g_assert_true (orphan || !old);
  if (orphan)
    {
      g_assert_nonnull (study);
      g_assert_cmpstr (pv_recovery_get_uri (orphan), ==, "file:///d.placeviz");
      g_assert_true (are_same_documents (study->document, new->document)
                     || (old && are_same_documents (study->document, old->document)));
      pv_recovery_discard (orphan);
      pv_recovery_free (orphan);
    }
  g_assert_cmpstr (pv_test_describe_files (pv_test_temporary_path ("placeviz/recovery")), ==, "");
}

static gboolean
try_fault_in_recovery (const PvStudy *old, const PvStudy *new, PvFault fault, int n_spared)
{
  PvRecovery *recovery = pv_recovery_new ();
  gboolean has_struck;

  if (old)
    {
      keep_and_crash (recovery, old->document);
      recovery = pv_recovery_adopt_orphan ();
    }
  pv_failing_disk_arm (fault, n_spared);
  keep_and_crash (recovery, new->document);
  has_struck = pv_failing_disk_disarm ();
  assert_recovered_either (has_struck ? old : new, new);
  return has_struck;
}

static void
test_each_fault_in_recovery (gconstpointer n_nodes)
{
  g_autoptr (PvStudy) old = open_with_weights (GPOINTER_TO_UINT (n_nodes), 'a');
  g_autoptr (PvStudy) new = open_with_weights (GPOINTER_TO_UINT (n_nodes), 'b');

  for (PvFault fault = PV_FAULT_ONCE; fault <= PV_FAULT_DEATH; fault++)
    for (gboolean is_first = FALSE; is_first <= TRUE; is_first++)
      {
        int n_spared = 0;

        while (try_fault_in_recovery (is_first ? NULL : old, new, fault, n_spared))
          n_spared++;
        g_assert_cmpint (n_spared, >=, 8);
      }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strconcat ("/writing/each-fault-in-turn/", cases[i].name, NULL);

      g_test_add_data_func (name, &cases[i], test_each_fault_in_turn);
    }
  g_test_add_func ("/writing/the-next-write-clears-up-after-a-crash",
                   test_the_next_write_clears_up_after_a_crash);
  g_test_add_data_func ("/writing/each-fault-in-recovery/small", GUINT_TO_POINTER (2),
                        test_each_fault_in_recovery);
  g_test_add_data_func ("/writing/each-fault-in-recovery/large", GUINT_TO_POINTER (1100),
                        test_each_fault_in_recovery);
  return g_test_run ();
}

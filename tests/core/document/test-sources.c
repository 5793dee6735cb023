/* A document knows its model, and no output destroys an input. The small models give 1 ("one"), 7 ("trained",
 * the same graph), -7 ("negated") and 42 ("checkpoint", whose initialiser gives 1). */
#include <glib/gstdio.h>

#include "core/base/pv-file.h"
#include "core/document/pv-document-json.h"
#include "core/document/pv-edit.h"
#include "core/document/pv-graph-digest.h"
#include "core/jobs/pv-write-back.h"
#include "tests/pv-test.h"

#define SMALL CONST ("a", "", "1", "") OP ("b", "Neg", "'a'", "")
#define DOCUMENT "site/d.placeviz"

static void
start_with (const char *command)
{
  pv_test_shell ("rm -rf site moved out; mkdir site");
  pv_test_shell (command);
}

static PvStudy *
open_name (const char *name)
{
  gboolean is_checkpoint = strstr (name, "checkpoint") != NULL;
  const char *fetches[] = { "out", NULL };

  return pv_test_open_file (
      pv_test_temporary_path (name),
      &(PvOptions){ .machine = (char *) "CPU:0", .fetches = is_checkpoint ? (GStrv) fetches : NULL });
}

static void
save_document (const char *model, const char *name)
{
  g_autoptr (PvStudy) study = open_name (model);

  g_assert_true (pv_document_save (study->document, pv_test_temporary_path (name), NULL));
}

/* As the first release saved it. */
static void
save_version_1 (const char *model, const char *name)
{
  static const char *const newer_keys[] = { "path", "file", "format", "digest", "weights" };
  g_autoptr (json_t) json = NULL;

  save_document (model, name);
  json = json_load_file (pv_test_temporary_path (name), 0, NULL);
  json_object_set_new (json, "version", json_integer (1));
  json_object_del (json, "runtime");
  for (guint i = 0; i < G_N_ELEMENTS (newer_keys); i++)
    json_object_del (json_object_get (json, "source"), newer_keys[i]);
  g_assert_cmpint (json_dump_file (json, pv_test_temporary_path (name), 0), ==, 0);
}

/* @note is part of what opening it has to say; NULL for nothing. */
static void
assert_gives (const char *name, const char *result, const char *note)
{
  g_autoptr (PvStudy) study = open_name (name);
  g_autofree char *text = pv_test_evaluate (study);

  g_assert_cmpstr (text, ==, result);
  if (note)
    pv_assert_contains (pv_test_get_notes (), note);
  else
    g_assert_cmpstr (pv_test_get_notes (), ==, "");
}

/* The error, or else the notes. */
static const char *
write_back (const PvStudy *study, const char *name, gboolean succeeds)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autofree char *said = NULL;

  if (pv_write_back (study, pv_test_temporary_path (name), notes, &error) != succeeds)
    g_error ("%s: %s", name, error ? error->message : "it was written");
  g_ptr_array_add (notes, NULL);
  said = g_strjoinv ("\n", (GStrv) notes->pdata);
  return g_intern_string (error ? error->message : said);
}

static void
assert_lost (PvStudy *study, const char *cause, const char *name)
{
  g_autoptr (PvRun) run = pv_test_run (study, NULL);
  const char *messages[2];

  g_assert_cmpuint (run->problems->len, >, 0);
  messages[0] = pv_problems_get (run->problems, 0)->message;
  messages[1] = write_back (study, "out", FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (messages); i++)
    {
      pv_assert_contains (messages[i], cause);
      pv_assert_contains (messages[i], pv_test_temporary_path (name));
    }
  g_assert_false (g_file_test (pv_test_temporary_path ("out"), G_FILE_TEST_EXISTS));
}

static void
test_a_document_moves_with_its_model (void)
{
  start_with ("cp -r $MODELS/one 'site/100% #1'; cp -r $MODELS/checkpoint site; mkdir site/documents");
  save_document ("site/100% #1", DOCUMENT);
  save_document ("site/100% #1", "site/100% #1/d.placeviz");
  save_document ("site/checkpoint", "site/documents/d.placeviz");
  pv_test_shell ("mv site moved; mkdir site; ln -s ../moved/d.placeviz site/link.placeviz");
  assert_gives ("moved/d.placeviz", "[1]", NULL);
  assert_gives ("moved/100% #1/d.placeviz", "[1]", NULL);
  assert_gives ("moved/documents/d.placeviz", "[42]", NULL);
  assert_gives ("site/link.placeviz", "[1]", NULL);
}

static void
test_a_document_moves_alone (void)
{
  start_with ("cp -r $MODELS/one site/model");
  save_document ("site/model", DOCUMENT);
  pv_test_shell ("mkdir moved; mv site/d.placeviz moved");
  assert_gives ("moved/d.placeviz", "[1]", NULL);
}

static void
test_a_copied_document_keeps_to_its_own_model (void)
{
  start_with ("cp -r $MODELS/one site/model");
  save_document ("site/model", DOCUMENT);
  pv_test_shell ("cp -r site moved; cp $MODELS/trained/variables/* site/model/variables");
  assert_gives ("moved/d.placeviz", "[1]", NULL);
  assert_gives (DOCUMENT, "[7]", "has other weights");
}

static void
test_a_document_keeps_to_its_version (void)
{
  start_with ("mkdir site/versions; cp -r $MODELS/one site/versions/1");
  save_document ("site/versions", DOCUMENT);
  save_version_1 ("site/versions", "site/old.placeviz");
  pv_test_shell ("cp -r $MODELS/negated site/versions/2");
  assert_gives ("site/versions", "[-7]", NULL);
  assert_gives (DOCUMENT, "[1]", NULL);
  assert_gives ("site/old.placeviz", "[1]", "versions/1/saved_model.pb");

  pv_test_shell ("cp -r $MODELS/trained site/versions/3");
  assert_gives (DOCUMENT, "[1]", NULL);
  pv_test_shell ("rm -r site/versions/1");
  assert_gives (DOCUMENT, "[7]", "versions/3/saved_model.pb has other weights");
}

static void
test_a_lost_model_is_named (gconstpointer is_version_1)
{
  static const char *const cases[][4] = {
    { "site/one", "rm -r site/one", "The model is missing", "site/one" },
    { "site/one", "cp -r $MODELS/negated/* site/one", "another model", "site/one/saved_model.pb" },
    { "site/one", "truncate -s 100 site/one/saved_model.pb", "cannot be read", "site/one/saved_model.pb" },
    { "site/one", "rm site/one/saved_model.pb; mkfifo site/one/saved_model.pb", "is missing", "site/one" },
    { "site/checkpoint", "rm -r site/checkpoint", "The model is missing", "site/checkpoint" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PvStudy) open_before = NULL;
      g_autoptr (PvStudy) study = NULL;

      start_with ("cp -r $MODELS/one $MODELS/checkpoint site");
      (is_version_1 ? save_version_1 : save_document) (cases[i][0], DOCUMENT);
      open_before = open_name (is_version_1 ? DOCUMENT : cases[i][0]);
      pv_test_shell (cases[i][1]);
      study = open_name (DOCUMENT);
      pv_assert_contains (pv_test_get_notes (), cases[i][2]);
      assert_lost (study, cases[i][2], cases[i][3]);
      assert_lost (open_before, cases[i][2], cases[i][3]);
    }
}

static void
test_saving_remembers_a_lost_model (void)
{
  start_with ("cp -r $MODELS/one site/model");
  save_document ("site/model", DOCUMENT);
  pv_test_shell ("mv site moved; mv moved/model out");
  save_document ("moved/d.placeviz", "moved/d.placeviz");
  pv_test_shell ("mv out moved/model");
  assert_gives ("moved/d.placeviz", "[1]", NULL);
}

static void
test_version_1_looks_beside_itself (void)
{
  start_with ("cp -r $MODELS/one site/model; cp -r $MODELS/checkpoint site");
  save_version_1 ("site/model", DOCUMENT);
  save_version_1 ("site/checkpoint", "site/42.placeviz");
  assert_gives (DOCUMENT, "[1]", NULL);

  pv_test_shell ("cp -r site moved; cp $MODELS/trained/variables/* moved/model/variables");
  assert_gives ("moved/d.placeviz", "[1]", "and not the one at");
  pv_test_shell ("rm -r site");
  assert_gives ("moved/d.placeviz", "[7]", "so the document uses the one at");
  assert_gives ("moved/42.placeviz", "[42]", "so the document uses the one at");

  start_with ("cp -r $MODELS/one/* site");
  save_version_1 ("site", DOCUMENT);
  pv_test_shell ("mv site moved");
  assert_gives ("moved/d.placeviz", "[1]", "so the document uses the one at");
}

static void
test_a_model_is_located (void)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) lost = NULL;
  g_autoptr (PvStudy) same = NULL;
  g_autoptr (PvStudy) other = NULL;
  g_autofree char *result = NULL;

  start_with ("cp -r $MODELS/one $MODELS/negated site");
  save_document ("site/one", DOCUMENT);
  pv_test_shell ("mv site/one moved");
  lost = open_name (DOCUMENT);

  same = pv_relocate (lost, pv_test_temporary_path ("moved"), notes, NULL, NULL);
  g_assert_true (same->document->graph == lost->document->graph);
  g_assert_cmpuint (notes->len, ==, 0);
  write_back (same, DOCUMENT, TRUE);
  assert_gives (DOCUMENT, "[1]", NULL);

  other = pv_relocate (lost, pv_test_temporary_path ("site/negated"), notes, NULL, NULL);
  result = pv_test_evaluate (other);
  g_assert_cmpstr (result, ==, "[-7]");
  pv_assert_contains (notes->pdata[0], "is another model");
}

static void
test_pins_do_not_make_another_model (void)
{
  g_autoptr (PvStudy) plain = NULL;
  g_autoptr (PvStudy) pinned = NULL;
  const char *before;

  start_with ("cp -r $MODELS/one site/model");
  before = pv_test_describe_files (pv_test_temporary_path ("site/model/saved_model.pb"));
  save_document ("site/model", DOCUMENT);
  plain = open_name (DOCUMENT);
  pinned = pv_test_pin (plain, "", "CPU:0");
  write_back (pinned, "site/model", TRUE);
  g_assert_cmpstr (pv_test_describe_files (pv_test_temporary_path ("site/model/saved_model.pb")), !=, before);
  assert_gives (DOCUMENT, "[1]", NULL);
  write_back (pinned, "out", TRUE);
}

/* Users' documents hold such digests. */
static void
test_digests_never_change (void)
{
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/keras_model"), NULL);
  g_autofree char *digest = pv_graph_dup_digest (study->document->graph);

  g_assert_cmpstr (digest, ==, "eb49155bda36fb8a5d30ba72834dc26dc5f175f501244e195fe3afe0eba0d791");
}

static void
test_an_initialiser_is_owned_up_to (void)
{
  g_autoptr (PvStudy) restored = NULL;
  g_autoptr (PvStudy) initialised = NULL;
  g_autoptr (PvRun) true_run = NULL;
  g_autoptr (PvRun) run = NULL;

  start_with ("cp -r $MODELS/checkpoint site; cp site/checkpoint/model.meta site/checkpoint/model.pb");
  restored = open_name ("site/checkpoint/model.meta");
  true_run = pv_test_run (restored, NULL);
  g_assert_null (true_run->caution);

  initialised = open_name ("site/checkpoint/model.pb");
  run = pv_test_run (initialised, NULL);
  g_assert_cmpuint (run->problems->len, ==, 0);
  pv_assert_contains (run->caution, "only what their initialisers give them");
}

static void
test_a_copy_without_weights_says_so (void)
{
  g_autoptr (PvStudy) checkpoint = NULL;
  g_autoptr (PvStudy) model = NULL;

  start_with ("cp -r $MODELS/checkpoint $MODELS/one site");
  checkpoint = open_name ("site/checkpoint");
  pv_assert_contains (write_back (checkpoint, "site/checkpoint/model-placed.meta", TRUE),
                      "They stay in the checkpoint");
  assert_gives ("site/checkpoint", "[42]", NULL);
  g_assert_null (strstr (write_back (checkpoint, "site/checkpoint/model.meta", TRUE), "weights"));

  model = open_name ("site/one");
  pv_assert_contains (write_back (model, "site/alone.pb", TRUE), "no weights of its own");
  pv_test_shell ("rm -r site/one/variables");
  pv_assert_contains (write_back (model, "out", TRUE), "no weights came with it");
}

static void
test_dots_after_a_link_follow_it (void)
{
  g_autoptr (PvStudy) study = NULL;

  start_with ("mkdir -p moved/inner; cp -r $MODELS/one moved/model; ln -s ../moved/inner site/link");
  study = open_name ("site/link/../model");
  write_back (study, "out", TRUE);
  assert_gives ("out", "[1]", NULL);
}

static void
test_a_model_replaces_another_whole (void)
{
  static const char *const names[] = { "out", "out/", "out/saved_model.pb" };
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/small_models/one"), NULL);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      start_with (
          "cp -r $MODELS/negated out; mkdir -p out/assets out/notes; echo old >out/assets/old; "
          "echo old >out/saved_model.pbtxt; echo mine >out/notes/mine; ls -di out out/notes >site/inodes");
      write_back (study, names[i], TRUE);
      assert_gives ("out", "[1]", NULL);
      pv_test_shell ("test ! -e out/assets/old -a ! -e out/saved_model.pbtxt -a ! -e out/fingerprint.pb; "
                     "grep -q mine out/notes/mine; ls -di out out/notes | cmp - site/inodes");
    }
}

static void
test_no_input_is_destroyed (void)
{
  static const char *const cases[][3] = {
    { "site/one", "site/one/variables", "lies in a part of the model" },
    { "site/one", "site/one/assets/placed", "lies in a part of the model" },
    { "site/one", "site/link.placeviz", "one of the inputs" },
    { "site/one", "site/weights.pb", "one of the inputs" },
    { "site/one", "site/project", "belongs to no model" },
    { "site/negated/assets/inner", "site/negated", "one of the inputs" },
    { "site/g.pbtxt", "site/hard.placeviz", "one of the inputs" },
    { "site/checkpoint/model.meta", "site/checkpoint/model.index", "one of the inputs" },
  };
  const char *before;

  start_with (
      "cp -r $MODELS/* site; cd site; mkdir -p one/assets negated/assets project/assets; touch project/assets/mine; "
      "cp -r one negated/assets/inner; ln -s one/saved_model.pb link.placeviz; "
      "ln -s one/variables/variables.index weights.pb");
  pv_test_write_file ("site/g.pbtxt", SMALL, -1);
  pv_test_shell ("ln site/g.pbtxt site/hard.placeviz");
  before = pv_test_describe_files (pv_test_temporary_path ("site"));

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PvStudy) study = open_name (cases[i][0]);

      pv_assert_contains (write_back (study, cases[i][1], FALSE), cases[i][2]);
      g_assert_cmpstr (pv_test_describe_files (pv_test_temporary_path ("site")), ==, before);
    }
}

static void
test_a_file_keeps_its_permissions_and_links (void)
{
  g_autoptr (GBytes) content = g_bytes_new_static ("new", 3);
  mode_t old_mask = umask (022);

  start_with ("cd site; echo old >shared; chmod 664 shared; ln -s target dangling; ln -s circle circle");
  g_assert_true (pv_file_write (pv_test_temporary_path ("site/shared"), content, NULL));
  g_assert_true (pv_file_write (pv_test_temporary_path ("site/dangling"), content, NULL));
  g_assert_false (pv_file_write (pv_test_temporary_path ("site/circle"), content, NULL));
  pv_test_shell (
      "cd site; test $(stat -c %a shared) = 664; test -L dangling -a -L circle; grep -q new target");
  umask (old_mask);
}

static void
test_another_export_is_the_same_model (void)
{
  g_autoptr (PvStudy) plain = NULL;
  g_autoptr (PvStudy) pinned = NULL;
  g_autoptr (PvStudy) copy = NULL;

  start_with (
      "cp -r $MODELS/one site/model; ! cmp -s $MODELS/one/saved_model.pb $MODELS/trained/saved_model.pb");
  save_document ("site/model", DOCUMENT);
  pv_test_shell ("cp -r $MODELS/trained/* site/model");
  assert_gives (DOCUMENT, "[7]", "has other weights");

  plain = open_name (DOCUMENT);
  pinned = pv_test_pin (plain, "StatefulPartitionedCall/StatefulPartitionedCall/mul", "CPU:0");
  write_back (pinned, "out", TRUE);
  copy = open_name ("out");
  g_assert_cmpstr (
      copy->graph->nodes[pv_test_find (copy, "StatefulPartitionedCall/StatefulPartitionedCall/mul")]->device,
      ==, "/device:CPU:0");
}

static void
test_a_colocation_is_an_edit (void)
{
  g_autoptr (PvStudy) graph = pv_test_open_file (pv_test_write_file ("g.pbtxt", SMALL, -1), NULL);
  g_autoptr (PvStudy) model =
      pv_test_open_file (pv_test_source_path ("tests/data/small_models/checkpoint"), NULL);
  g_autoptr (PvStudy) edited_graph =
      pv_test_edit (graph, pv_edit_colocate (graph->document, pv_test_scopes ("b"), "a", NULL));
  g_autoptr (PvStudy) edited_model =
      pv_test_edit (model, pv_edit_colocate (model->document, pv_test_scopes ("out"), "weight", NULL));

  write_back (edited_graph, "edited.pbtxt", TRUE);
  pv_test_shell ("grep -q loc:@a edited.pbtxt");
  pv_assert_contains (write_back (edited_model, "edited.pbtxt", TRUE), "no longer that of its file");
}

static void
test_a_graph_alone_takes_no_weights_away (void)
{
  g_autoptr (PvStudy) alone = NULL;
  g_autoptr (PvStudy) graph = pv_test_open (SMALL, NULL);
  g_autoptr (PvStudy) model = NULL;

  start_with ("cp -r $MODELS/* site; cp site/one/saved_model.pb site/alone.pb");
  alone = open_name ("site/alone.pb");
  write_back (alone, "site/one/saved_model.pb", TRUE);
  assert_gives ("site/one", "[1]", NULL);

  model = open_name ("site/one");
  pv_assert_contains (write_back (alone, "site/negated", FALSE), "weights would be lost");
  pv_assert_contains (write_back (graph, "site/negated/saved_model.pb", FALSE), "graph of another model");
  pv_assert_contains (write_back (model, "site/checkpoint/model.meta", FALSE), "graph of another model");
  assert_gives ("site/negated", "[-7]", NULL);
  assert_gives ("site/checkpoint", "[42]", NULL);
}

static void
test_a_folder_of_versions_stays_one (void)
{
  g_autoptr (PvStudy) study = NULL;

  start_with ("cp -r $MODELS/negated site/1; cp -r $MODELS/one site/2; chmod -R go= site/2/variables");
  study = open_name ("site");
  write_back (study, "site", TRUE);
  pv_test_shell ("test ! -e site/saved_model.pb -a ! -e site/2/fingerprint.pb -a -e site/1/fingerprint.pb");

  write_back (study, "out", TRUE);
  pv_test_shell ("test $(stat -c %a out/variables/variables.index) = 600");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/sources/a-document-moves-with-its-model", test_a_document_moves_with_its_model);
  g_test_add_func ("/sources/a-document-moves-alone", test_a_document_moves_alone);
  g_test_add_func ("/sources/a-copied-document-keeps-to-its-own-model",
                   test_a_copied_document_keeps_to_its_own_model);
  g_test_add_func ("/sources/a-document-keeps-to-its-version", test_a_document_keeps_to_its_version);
  g_test_add_func ("/sources/saving-remembers-a-lost-model", test_saving_remembers_a_lost_model);
  g_test_add_func ("/sources/version-1-looks-beside-itself", test_version_1_looks_beside_itself);
  g_test_add_func ("/sources/a-model-is-located", test_a_model_is_located);
  g_test_add_func ("/sources/pins-do-not-make-another-model", test_pins_do_not_make_another_model);
  g_test_add_func ("/sources/digests-never-change", test_digests_never_change);
  g_test_add_func ("/sources/an-initialiser-is-owned-up-to", test_an_initialiser_is_owned_up_to);
  g_test_add_func ("/sources/a-copy-without-weights-says-so", test_a_copy_without_weights_says_so);
  g_test_add_func ("/sources/dots-after-a-link-follow-it", test_dots_after_a_link_follow_it);
  g_test_add_func ("/sources/a-model-replaces-another-whole", test_a_model_replaces_another_whole);
  g_test_add_func ("/sources/no-input-is-destroyed", test_no_input_is_destroyed);
  g_test_add_func ("/sources/a-file-keeps-its-permissions-and-links",
                   test_a_file_keeps_its_permissions_and_links);
  g_test_add_data_func ("/sources/a-lost-model-is-named", GINT_TO_POINTER (FALSE),
                        test_a_lost_model_is_named);
  g_test_add_data_func ("/sources/a-lost-model-is-named-by-version-1", GINT_TO_POINTER (TRUE),
                        test_a_lost_model_is_named);
  g_test_add_func ("/sources/another-export-is-the-same-model", test_another_export_is_the_same_model);
  g_test_add_func ("/sources/a-colocation-is-an-edit", test_a_colocation_is_an_edit);
  g_test_add_func ("/sources/a-graph-alone-takes-no-weights-away", test_a_graph_alone_takes_no_weights_away);
  g_test_add_func ("/sources/a-folder-of-versions-stays-one", test_a_folder_of_versions_stays_one);
  return g_test_run ();
}

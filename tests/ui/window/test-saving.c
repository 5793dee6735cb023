/* Saving, closing and recovering in the window, and finding a document's model. */
#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/document/pv-document-json.h"
#include "tests/ui/window/pv-robot.h"

#define SMALL CONST ("a", "", "1", "") OP ("b", "Neg", "'a'", "")

static gboolean
wait_for_release (gpointer releases, PvProgressSink *progress, GError **error)
{
  g_async_queue_pop (releases);
  return TRUE;
}

static void
released_cb (gpointer workspace, gpointer releases, const GError *error)
{
  g_assert_no_error (error);
}

static const PvJobKind slow_disk = {
  .work = wait_for_release,
  .done = released_cb,
  .free_data = (GDestroyNotify) g_async_queue_unref,
};

/* Asks @window to close while a save to @name is held up, and then lets the save go on. */
static void
close_during_save (PvWindow **window, const char *name)
{
  g_autoptr (GAsyncQueue) releases = g_async_queue_new ();
  g_autoptr (GFile) file = g_file_new_for_path (pv_test_temporary_path (name));

  pv_workspace_queue_writing (pv_window_get_workspace (*window), &slow_disk, g_async_queue_ref (releases));
  pv_workspace_save (pv_window_get_workspace (*window), file, NULL, NULL);
  gtk_window_close (GTK_WINDOW (*window));
  pv_robot_wait_until (pv_window_awaits_writing (*window));
  pv_robot_pause (200);
  g_assert_nonnull (*window);
  g_async_queue_push (releases, releases);
}

static void
test_closing_waits_for_a_save (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));

  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  close_during_save (&window, "missing/g.placeviz");
  pv_robot_wait_for_message ("The document was not saved");
  pv_robot_pause (200);
  g_assert_nonnull (window);

  close_during_save (&window, "g.placeviz");
  pv_robot_wait_until (!g_atomic_pointer_get (&window));
  g_assert_true (g_file_test (pv_test_temporary_path ("g.placeviz"), G_FILE_TEST_EXISTS));
}

static void
test_a_document_is_not_saved_over_its_graph (void)
{
  const char *path = pv_test_write_file ("g.pbtxt", SMALL, -1);
  PvWindow *window = pv_robot_start (path);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *after = NULL;

  pv_workspace_save (pv_window_get_workspace (window), file, NULL, NULL);
  pv_robot_wait_for_message ("one of the inputs");
  after = pv_test_read_file (path);
  g_assert_cmpstr (after, ==, SMALL);
}

static void
test_a_dot_in_a_name_is_no_extension (void)
{
  pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));
  pv_robot_do ("key ctrl+s");
  pv_robot_choose_file (pv_test_temporary_path ("run v1.2"));
  pv_robot_wait_until (g_file_test (pv_test_temporary_path ("run v1.2.placeviz"), G_FILE_TEST_EXISTS));
}

/* The label, in the lock file, is the last to be written. */
static gboolean
has_labelled_copy (void)
{
  g_autoptr (GPtrArray) names = pv_folder_list (pv_test_temporary_path ("placeviz/recovery"));

  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *path =
          g_build_filename (pv_test_temporary_path ("placeviz/recovery"), names->pdata[i], NULL);
      GStatBuf status;

      if (g_str_has_suffix (path, ".lock") && g_stat (path, &status) == 0 && status.st_size > 0)
        return TRUE;
    }
  return FALSE;
}

/* Leaves a copy with b pinned, as a crash would, of a new document of that @name. */
static void
crash_with_unsaved_pin (const char *name)
{
  g_autoptr (PvStudy) study = pv_test_open (SMALL, "CPU:0,GPU:0=planned");

  pv_test_shell ("rm -rf placeviz/recovery kept");
  g_assert_true (pv_document_save (study->document, pv_test_temporary_path (name), NULL));
  pv_robot_start (pv_test_temporary_path (name));
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 1");
  pv_robot_wait_until (has_labelled_copy ());
  pv_test_shell ("cp -r placeviz/recovery kept");
  pv_robot_start (NULL);
  pv_test_shell ("cp kept/* placeviz/recovery");
}

static void
recover_and_save (void)
{
  pv_window_offer_recovery (pv_robot_start (NULL));
  pv_robot_pause (400);
  pv_robot_press ("recover_button");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "b"), ==, "CPU:0");
  pv_robot_do ("key ctrl+s");
}

static void
test_recovered_work_is_saved_in_its_place (void)
{
  g_autoptr (PvStudy) saved = NULL;

  crash_with_unsaved_pin ("same.placeviz");
  recover_and_save ();
  saved = pv_test_open_file (pv_test_temporary_path ("same.placeviz"), NULL);
  g_assert_cmpstr (pv_test_device (saved, "b"), ==, "CPU:0");
}

static void
test_recovered_work_spares_a_newer_document (void)
{
  g_autofree char *content = NULL;

  crash_with_unsaved_pin ("newer.placeviz");
  pv_test_write_file ("newer.placeviz", "theirs", -1);
  recover_and_save ();
  pv_robot_wait_for_message ("Another program has changed the document");
  pv_robot_choose_file (pv_test_temporary_path ("mine.placeviz"));
  content = pv_test_read_file (pv_test_temporary_path ("newer.placeviz"));
  g_assert_cmpstr (content, ==, "theirs");
}

static gboolean
has_chosen (GtkFileChooser *chooser, const char *path)
{
  g_autofree char *chosen = gtk_file_chooser_get_filename (chooser);

  return g_strcmp0 (chosen, path) == 0;
}

/* Typing a folder's path would enter it, at a time that depends on the completion. */
static void
choose_folder (const char *path)
{
  GtkFileChooser *chooser;

  pv_robot_wait_until (GTK_IS_FILE_CHOOSER (gtk_grab_get_current ()));
  chooser = GTK_FILE_CHOOSER (gtk_grab_get_current ());
  pv_robot_wait_until (gtk_widget_get_mapped (GTK_WIDGET (chooser)));
  gtk_file_chooser_set_filename (chooser, path);
  pv_robot_wait_until (has_chosen (chooser, path));
  gtk_dialog_response (GTK_DIALOG (chooser), GTK_RESPONSE_ACCEPT);
}

static void
test_a_missing_model_is_located (void)
{
  g_autoptr (PvStudy) study = NULL;
  PvWindow *window;

  pv_test_shell ("cp -r $MODELS/trained model");
  study = pv_test_open_file (pv_test_temporary_path ("model"), NULL);
  g_assert_true (pv_document_save (study->document, pv_test_temporary_path ("d.placeviz"), NULL));
  window = pv_robot_start (pv_test_temporary_path ("d.placeviz"));
  g_assert_false (gtk_widget_get_visible (pv_robot_get_part (window, "model_bar")));

  pv_test_shell ("mv model elsewhere");
  g_action_group_activate_action (G_ACTION_GROUP (window), "run", NULL);
  pv_robot_wait_until (gtk_widget_get_visible (pv_robot_get_part (window, "model_bar")));
  pv_assert_contains (pv_robot_read_label (window, "model_label"), pv_test_temporary_path ("model"));

  window = pv_robot_start (pv_test_temporary_path ("d.placeviz"));
  pv_robot_pause (400);
  pv_robot_press ("locate_button");
  choose_folder (pv_test_temporary_path ("elsewhere"));
  pv_robot_wait_for_message ("The model has been located");
  g_assert_false (gtk_widget_get_visible (pv_robot_get_part (window, "model_bar")));
  g_assert_true (pv_workspace_is_modified (pv_window_get_workspace (window)));
  g_action_group_activate_action (G_ACTION_GROUP (window), "run", NULL);
  pv_robot_wait_until (strstr (pv_robot_read_log (), "= [7]"));
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/saving/closing-waits-for-a-save", test_closing_waits_for_a_save);
  g_test_add_func ("/saving/a-document-is-not-saved-over-its-graph",
                   test_a_document_is_not_saved_over_its_graph);
  g_test_add_func ("/saving/a-dot-in-a-name-is-no-extension", test_a_dot_in_a_name_is_no_extension);
  g_test_add_func ("/saving/recovered-work-is-saved-in-its-place", test_recovered_work_is_saved_in_its_place);
  g_test_add_func ("/saving/recovered-work-spares-a-newer-document",
                   test_recovered_work_spares_a_newer_document);
  g_test_add_func ("/saving/a-missing-model-is-located", test_a_missing_model_is_located);
  return g_test_run ();
}

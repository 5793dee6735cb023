/* What goes wrong around the window. Nothing may be lost, and the message names the cause. */
#include <glib/gstdio.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/document/pv-document-json.h"
#include "tests/ui/window/pv-robot.h"

#define SMALL CONST ("a", "", "1", "") OP ("b", "Neg", "'a'", "")

static void
pin_b (void)
{
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 1");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "b"), ==, "CPU:0");
}

/* The document at @path, with b pinned since. */
static PvWindow *
start_edited (const char *path)
{
  g_autoptr (PvStudy) study = pv_test_open (SMALL, "CPU:0,GPU:0=planned");
  PvWindow *window;

  g_assert_true (pv_document_save (study->document, path, NULL));
  window = pv_robot_start (path);
  pin_b ();
  return window;
}

static void
assert_saved_device (const char *path, const char *device)
{
  g_autoptr (PvStudy) study = pv_test_open_file (path, NULL);

  g_assert_cmpstr (pv_test_device (study, "b"), ==, device);
}

static void
wait_for_recovery (PvWindow *window)
{
  pv_robot_wait_until (!pv_workspace_is_recovery_due (pv_window_get_workspace (window)));
}

/* Saves and exports into @folder, which cannot take it until @set_broken is called with FALSE. */
static void
try_broken_folder (const char *folder, void (*set_broken) (const char *folder, gboolean is_broken),
                   const char *cause)
{
  g_autofree char *document = g_build_filename (folder, "g.placeviz", NULL);
  g_autofree char *picture = g_build_filename (folder, "g.png", NULL);
  g_autoptr (GDir) dir = NULL;
  PvWindow *window;

  g_assert_no_errno (g_mkdir (folder, 0755));
  window = start_edited (document);
  set_broken (folder, TRUE);
  pv_robot_do ("key ctrl+s");
  pv_robot_wait_for_message ("g.placeviz: it cannot be written");
  pv_robot_wait_for_message (cause);
  wait_for_recovery (window);
  g_assert_true (pv_workspace_is_modified (pv_window_get_workspace (window)));
  assert_saved_device (document, "GPU:0");

  pv_robot_export (picture);
  pv_robot_wait_for_message ("g.png: it cannot be written");
  pv_robot_wait_for_message (cause);

  /* Closing is called off as well. */
  pv_robot_do ("key ctrl+q");
  pv_robot_press ("Save");
  pv_robot_wait_for_message ("g.placeviz: it cannot be written");
  wait_for_recovery (window);
  pv_assert_contains (pv_robot_read_label (window, "message_label"), "The document was not saved");

  set_broken (folder, FALSE);
  pv_robot_focus (GTK_WIDGET (window));
  pv_robot_do ("key ctrl+s");
  assert_saved_device (document, "CPU:0");
  dir = g_dir_open (folder, 0, NULL);
  g_assert_cmpstr (g_dir_read_name (dir), ==, "g.placeviz");
  g_assert_null (g_dir_read_name (dir));
}

/* To a writer, a limit on the size of files is a full disk, and it needs no privilege. */
static void
set_full (const char *folder, gboolean is_full)
{
  struct rlimit limit;

  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  limit.rlim_cur = is_full ? 300 : limit.rlim_max;
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
}

static void
test_a_full_disk (void)
{
  try_broken_folder (pv_test_temporary_path ("full"), set_full, g_strerror (EFBIG));
}

static void
test_no_room_for_recovery (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));

  set_full (NULL, TRUE);
  pin_b ();
  pv_robot_wait_until (pv_workspace_get_recovery_failure (pv_window_get_workspace (window)));
  pv_robot_do ("key 2");
  pv_robot_wait_for_message ("would not survive a crash");
  pv_robot_wait_for_message (g_strerror (EFBIG));
  set_full (NULL, FALSE);
}

static void
set_read_only (const char *folder, gboolean is_read_only)
{
  g_assert_no_errno (g_chmod (folder, is_read_only ? 0555 : 0755));
}

static void
test_a_read_only_folder (void)
{
  try_broken_folder (pv_test_temporary_path ("read-only"), set_read_only, g_strerror (EACCES));
}

static void
test_a_replaced_document_is_not_written_over (void)
{
  const char *path = pv_test_temporary_path ("shared.placeviz");
  g_autofree char *content = NULL;

  start_edited (path);
  pv_test_write_file ("shared.placeviz", "theirs", -1);
  pv_robot_do ("key ctrl+s");
  pv_robot_wait_for_message ("Another program has changed the document");
  pv_robot_choose_file (pv_test_temporary_path ("mine.placeviz"));
  content = pv_test_read_file (path);
  g_assert_cmpstr (content, ==, "theirs");
  assert_saved_device (pv_test_temporary_path ("mine.placeviz"), "CPU:0");
}

static void
test_a_replaced_graph_spares_the_edits (void)
{
  pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key ctrl+d");
  pv_test_write_file ("g.pbtxt", CONST ("other", "", "1", ""), -1);
  pv_robot_wait_for_message ("The graph's file has changed");
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, 3);
}

/* Among this process's children. */
static pid_t
find_layout_process (void)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  g_autofree char *pattern = g_strdup_printf ("* (placeviz-layout) ? %d *", getpid ());

  for (const char *name; (name = g_dir_read_name (processes));)
    {
      g_autofree char *path = g_build_filename ("/proc", name, "stat", NULL);
      g_autofree char *status = NULL;

      if (g_file_get_contents (path, &status, NULL, NULL) && g_pattern_match_simple (pattern, status))
        return (pid_t) g_ascii_strtoll (status, NULL, 10);
    }
  g_assert_not_reached ();
}

static void
test_the_layout_process_is_killed (void)
{
  pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  g_assert_no_errno (kill (find_layout_process (), SIGKILL));
  pv_robot_start (pv_test_source_path ("data/examples/classifier.pbtxt"));
  pv_robot_wait_for_message ("placeviz-layout, has ended");
  g_assert_cmpfloat (pv_robot_get_box ("images")->rect.y, <, pv_robot_get_box ("hidden")->rect.y);
}

static void
activate (PvWindow *window, const char *action)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), action, NULL);
}

/* Of a pipe, so that it lasts until finish_load(). */
static void
start_load (PvWindow *window)
{
  g_autoptr (GFile) file = g_file_new_for_path (pv_test_temporary_path ("pipe"));

  g_remove (g_file_peek_path (file));
  g_assert_no_errno (mkfifo (g_file_peek_path (file), 0600));
  pv_window_open (window, file, NULL);
  g_assert_nonnull (pv_workspace_get_watch (pv_window_get_workspace (window)));
}

static void
start_search (PvWindow *window)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), "effort", g_variant_new_double (1e4));
  activate (window, "search");
  pv_robot_wait_until (pv_search_controller_get_watch (pv_window_get_search_controller (window)));
}

static void
start_run (PvWindow *window)
{
  activate (window, "run");
  pv_robot_wait_until (gtk_widget_get_mapped (pv_robot_get_part (window, "progress_bar")));
}

/* Minutes of work, whether to run or to search. */
static PvWindow *
start_slow (void)
{
  g_autoptr (GString) text = g_string_new (CONST ("m0", DIM (2000) DIM (2000), "0", ""));
  PvWindow *window;

  for (guint i = 1; i < 150; i++)
    g_string_append_printf (text, OP ("m%u", "MatMul", "'m%u', 'm0'", ""), i, i / 2);
  window = pv_robot_start (pv_test_write_file ("slow.pbtxt", text->str, -1));
  activate (window, "select-all");
  return window;
}

static void
test_an_edit_calls_off_a_load (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));

  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  start_load (window);
  activate (window, "delete");
  pv_robot_wait_for_message ("Loading was called off");
  g_assert_false (gtk_widget_get_mapped (pv_robot_get_part (window, "progress_bar")));
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, 1);
}

static void
test_an_edit_stops_a_search (void)
{
  PvWindow *window = start_slow ();

  start_search (window);
  pv_robot_do ("key 1");
  pv_robot_wait_until (!pv_search_controller_get_watch (pv_window_get_search_controller (window)));
  pv_robot_wait_for_message ("search was stopped");
  g_assert_null (pv_workspace_get_proposal (pv_window_get_workspace (window)));
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "m9"), ==, "CPU:0");
}

static void
test_an_edit_stops_a_run (void)
{
  PvWindow *window = start_slow ();

  start_run (window);
  pv_robot_do ("key 1");
  pv_assert_contains (pv_robot_read_log (), "m9: (MatMul): " LOCAL "CPU:0");
  pv_robot_wait_for_message ("run was stopped");
  g_assert_null (pv_runner_get_run (pv_window_get_runner (window)));
}

/* The work holds on to the workspace, so once that has gone, the work has ended too. */
static void
close_during (void (*start) (PvWindow *window))
{
  PvWindow *window = start_slow ();
  gpointer workspace = pv_window_get_workspace (window);

  g_object_add_weak_pointer (workspace, &workspace);
  start (window);
  pv_robot_do ("key ctrl+q");
  if (start == start_load)
    {
      FILE *pipe = g_fopen (pv_test_temporary_path ("pipe"), "w");

      g_assert_nonnull (pipe);
      fputs (SMALL, pipe);
      fclose (pipe);
    }
  pv_robot_wait_until (!g_atomic_pointer_get (&workspace));
}

static void
test_closing_during_a_load (void)
{
  close_during (start_load);
}

static void
test_closing_during_a_search (void)
{
  close_during (start_search);
}

static void
test_closing_during_a_run (void)
{
  close_during (start_run);
}

/* Root could otherwise write into any folder. Threads inherit this, so it comes first. */
static void
obey_permissions (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3] = { 0 };

  g_assert_no_errno ((int) syscall (SYS_capget, &header, capabilities));
  capabilities[0].effective &= ~(1u << CAP_DAC_OVERRIDE);
  g_assert_no_errno ((int) syscall (SYS_capset, &header, capabilities));
}

int
main (int argc, char **argv)
{
  obey_permissions ();
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/faults/a-full-disk", test_a_full_disk);
  g_test_add_func ("/faults/a-read-only-folder", test_a_read_only_folder);
  g_test_add_func ("/faults/a-replaced-document-is-not-written-over",
                   test_a_replaced_document_is_not_written_over);
  g_test_add_func ("/faults/a-replaced-graph-spares-the-edits", test_a_replaced_graph_spares_the_edits);
  g_test_add_func ("/faults/the-layout-process-is-killed", test_the_layout_process_is_killed);
  g_test_add_func ("/faults/an-edit-calls-off-a-load", test_an_edit_calls_off_a_load);
  g_test_add_func ("/faults/an-edit-stops-a-search", test_an_edit_stops_a_search);
  g_test_add_func ("/faults/an-edit-stops-a-run", test_an_edit_stops_a_run);
  g_test_add_func ("/faults/closing-during-a-load", test_closing_during_a_load);
  g_test_add_func ("/faults/closing-during-a-search", test_closing_during_a_search);
  g_test_add_func ("/faults/closing-during-a-run", test_closing_during_a_run);
  g_test_add_func ("/faults/no-room-for-recovery", test_no_room_for_recovery);
  return g_test_run ();
}

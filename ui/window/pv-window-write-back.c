/* The actions that write devices into a copy of a model. */
#include "core/jobs/pv-write-back.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

typedef struct
{
  PvStudy *study;
  GFile *file;
  gboolean bakes;
} Writing;

static void
free_writing (gpointer data)
{
  Writing *writing = data;

  pv_study_unref (writing->study);
  g_object_unref (writing->file);
  g_free (writing);
}

/* Gives what there is to say of the copy. */
static void
write_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Writing *writing = data;
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (PvStudy) study =
      writing->bakes ? pv_study_bake (writing->study, notes, &error) : pv_study_ref (writing->study);

  if (study)
    pv_write_back (study, g_file_peek_path (writing->file), notes, &error);
  g_ptr_array_add (notes, NULL);
  if (error)
    g_task_return_error (task, g_steal_pointer (&error));
  else
    g_task_return_pointer (task, g_strjoinv (" ", (GStrv) notes->pdata), g_free);
}

static void
written_cb (GObject *workspace, GAsyncResult *result, gpointer unused)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *message = g_task_propagate_pointer (G_TASK (result), &error);

  if (!message)
    pv_workspace_warn (PV_WORKSPACE (workspace), error->message);
  else if (message[0])
    pv_workspace_confirm (PV_WORKSPACE (workspace), message);
}

static void
start_writing (PvWindow *self, GFile *file, gboolean bakes)
{
  g_autoptr (GTask) task = g_task_new (self->workspace, NULL, written_cb, NULL);
  Writing writing = { pv_study_ref (pv_workspace_get_study (self->workspace)), g_object_ref (file), bakes };

  g_task_set_task_data (task, g_memdup2 (&writing, sizeof writing), free_writing);
  pv_workspace_queue_writing (self->workspace, task, write_in_thread);
}

static void
write_pins_to (GtkWidget *window, GFile *file)
{
  start_writing (PV_WINDOW (window), file, FALSE);
}

static void
bake_to (GtkWidget *window, GFile *file)
{
  start_writing (PV_WINDOW (window), file, TRUE);
}

static const PvFileKind *
get_kinds (const char *extension)
{
  static const PvFileKind kinds[][3] = {
    { { N_ ("GraphDef"), "*.pb" }, { N_ ("GraphDef as text"), "*.pbtxt" } },
    { { N_ ("GraphDef as text"), "*.pbtxt" }, { N_ ("GraphDef"), "*.pb" } },
    { { N_ ("MetaGraph"), "*.meta" } },
    { { N_ ("SavedModel folder"), "*" } },
  };
  guint i = 0;

  while (i + 1 < G_N_ELEMENTS (kinds) && !g_str_equal (kinds[i][0].patterns + 1, extension))
    i++;
  return kinds[i];
}

static void
write_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  gboolean bakes = g_str_equal (g_action_get_name (G_ACTION (action)), "bake");
  const PvSource *source = pv_workspace_get_document (self->workspace)->source;
  g_autofree char *path = pv_source_dup_name_for_copy (source);
  g_autoptr (GFile) near = path ? g_file_new_for_path (path) : NULL;

  pv_window_focus_canvas (self);
  pv_choose_to_save (window, bakes ? _ ("Write Every Device into a Copy") : _ ("Write the Pins into a Copy"),
                     get_kinds (pv_write_back_get_extension (pv_workspace_get_study (self->workspace))), near,
                     bakes ? bake_to : write_pins_to);
}

void
pv_window_add_write_back_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "write-pins", .activate = write_cb },
    { .name = "bake", .activate = write_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}

/* The actions that write devices into a copy of a model. */
#include "core/jobs/pv-layer-table.h"
#include "core/jobs/pv-write-back.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

typedef struct
{
  PvStudy *study;
  GFile *file;
  gboolean bakes;
  GPtrArray *notes; /* the result: sentences about the copy */
} Writing;

static void
free_writing (gpointer data)
{
  Writing *writing = data;

  pv_study_unref (writing->study);
  g_object_unref (writing->file);
  g_ptr_array_unref (writing->notes);
  g_free (writing);
}

static gboolean
write_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  const Writing *writing = data;
  const char *path = g_file_peek_path (writing->file);
  g_autoptr (PvStudy) baked = NULL;

  if (!writing->bakes)
    return pv_write_back (writing->study, path, writing->notes, error);

  baked = pv_study_bake (writing->study, writing->notes, error);
  if (!baked)
    return FALSE;
  return pv_write_back (baked, path, writing->notes, error);
}

static void
written_cb (gpointer workspace, gpointer data, const GError *error)
{
  const Writing *writing = data;
  g_autofree char *message = NULL;

  if (error)
    {
      pv_workspace_warn_printf (workspace, _ ("The devices could not be written back: %s"), error->message);
      return;
    }

  g_ptr_array_add (writing->notes, NULL);
  message = g_strjoinv (" ", (GStrv) writing->notes->pdata);
  if (message[0])
    pv_workspace_confirm (workspace, message);
}

static void
start_writing (PvWindow *self, GFile *file, gboolean bakes)
{
  static const PvJobKind kind = { .work = write_in_thread, .done = written_cb, .free_data = free_writing };
  Writing *writing = g_new (Writing, 1);

  *writing = (Writing){
    .study = pv_study_ref (pv_workspace_get_study (self->workspace)),
    .file = g_object_ref (file),
    .bakes = bakes,
    .notes = g_ptr_array_new_with_free_func (g_free),
  };
  pv_workspace_queue_writing (self->workspace, &kind, writing);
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

/* The kind that has @extension comes first. */
static const PvFileKind *
get_kinds (const char *extension)
{
  static const PvFileKind binary[] = {
    { .name = N_ ("GraphDef"), .patterns = "*.pb" },
    { .name = N_ ("GraphDef as text"), .patterns = "*.pbtxt" },
    { 0 },
  };
  static const PvFileKind text[] = {
    { .name = N_ ("GraphDef as text"), .patterns = "*.pbtxt" },
    { .name = N_ ("GraphDef"), .patterns = "*.pb" },
    { 0 },
  };
  static const PvFileKind meta[] = {
    { .name = N_ ("MetaGraph"), .patterns = "*.meta" },
    { 0 },
  };
  static const PvFileKind onnx[] = {
    { .name = N_ ("ONNX model"), .patterns = "*.onnx" },
    { 0 },
  };
  static const PvFileKind folder[] = {
    { .name = N_ ("SavedModel folder"), .patterns = "*" },
    { 0 },
  };

  if (g_str_equal (extension, ".pb"))
    return binary;
  if (g_str_equal (extension, ".pbtxt"))
    return text;
  if (g_str_equal (extension, ".meta"))
    return meta;
  if (g_str_equal (extension, ".onnx"))
    return onnx;
  return folder;
}

static void
ask_for_copy (PvWindow *self, const char *title, PvChosenFunc write)
{
  const PvSource *source = pv_workspace_get_document (self->workspace)->source;
  g_autofree char *path = pv_source_dup_name_for_copy (source);
  g_autoptr (GFile) near = path ? g_file_new_for_path (path) : NULL;

  pv_window_focus_canvas (self);
  pv_choose_to_save (GTK_WIDGET (self), title,
                     get_kinds (pv_write_back_get_extension (pv_workspace_get_study (self->workspace))), near,
                     write);
}

static void
write_pins_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ask_for_copy (window, _ ("Export the Model with the Pins"), write_pins_to);
}

static void
bake_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ask_for_copy (window, _ ("Export the Model with Every Device"), bake_to);
}

static void
write_plan_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("Plan for Keras"), .patterns = "*" PV_LAYER_TABLE_EXTENSION },
    { 0 },
  };
  GFile *file = pv_workspace_get_file (PV_WINDOW (window)->workspace);
  g_autoptr (GFile) near = file ? g_file_resolve_relative_path (file, "../plan") : NULL;

  pv_window_focus_canvas (window);
  pv_choose_to_save (window, _ ("Export a Plan for Keras"), kinds, near, write_pins_to);
}

static void
copy_plan_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWorkspace *workspace = PV_WINDOW (window)->workspace;
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autofree char *code = pv_layer_table_dup_python (pv_workspace_get_study (workspace), notes, &error);

  if (!code)
    {
      pv_workspace_warn_printf (workspace, _ ("Nothing was copied: %s"), error->message);
      return;
    }
  gtk_clipboard_set_text (gtk_widget_get_clipboard (window, GDK_SELECTION_CLIPBOARD), code, -1);
  if (notes->len > 0)
    pv_workspace_warn (workspace, notes->pdata[0]);
  else
    pv_workspace_confirm (
        workspace,
        _ ("Copied. Paste it after the code that builds the model. It needs the Python package placeviz."));
}

void
pv_window_add_write_back_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "write-pins", .activate = write_pins_cb },
    { .name = "bake", .activate = bake_cb },
    { .name = "write-plan", .activate = write_plan_cb },
    { .name = "copy-plan", .activate = copy_plan_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}

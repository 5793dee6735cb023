/* The actions that put the picture into a file or on the clipboard. */
#include "ui/dialogs/pv-export-dialog.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

#define BITS_PER_BYTE 8

/* The formats that the clipboard is offered. */
enum
{
  TARGET_PNG,
  TARGET_SVG,
};

static const GtkTargetEntry targets[] = {
  [TARGET_PNG] = { .target = (char *) "image/png", .info = TARGET_PNG },
  [TARGET_SVG] = { .target = (char *) "image/svg+xml", .info = TARGET_SVG },
};
static const char *const target_names[] = { [TARGET_PNG] = "clipboard.png", [TARGET_SVG] = "clipboard.svg" };

typedef struct
{
  PvExportRequest *request;
  char *path; /* NULL for the clipboard */
  GPtrArray *renderings;
  char *note;
} Export;

static void
free_export (gpointer data)
{
  g_autofree Export *self = data;

  pv_export_request_free (self->request);
  g_free (self->path);
  g_ptr_array_unref (self->renderings);
  g_free (self->note);
}

static gboolean
render_for_clipboard (Export *self, const PvPicture *picture, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      g_autofree char *note = NULL;
      GBytes *rendering = pv_export_render (picture, &self->request->options, target_names[i], &note, error);

      if (!rendering)
        return FALSE;
      g_ptr_array_add (self->renderings, rendering);
      if (!self->note)
        self->note = g_steal_pointer (&note);
    }
  return TRUE;
}

static gboolean
export_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Export *self = data;
  const PvPicture *picture = pv_export_request_prepare (self->request, NULL);

  if (!self->path)
    return render_for_clipboard (self, picture, error);
  return pv_export (picture, &self->request->options, self->path, &self->note, error);
}

static void
give_rendering (GtkClipboard *clipboard, GtkSelectionData *selection, guint index, gpointer renderings)
{
  GBytes *rendering = ((GPtrArray *) renderings)->pdata[index];

  gtk_selection_data_set (selection, gtk_selection_data_get_target (selection), BITS_PER_BYTE,
                          g_bytes_get_data (rendering, NULL), (int) g_bytes_get_size (rendering));
}

static void
drop_renderings (GtkClipboard *clipboard, gpointer renderings)
{
  g_ptr_array_unref (renderings);
}

static void
offer_on_clipboard (GPtrArray *renderings)
{
  GtkClipboard *clipboard = gtk_clipboard_get (GDK_SELECTION_CLIPBOARD);

  if (!gtk_clipboard_set_with_data (clipboard, targets, G_N_ELEMENTS (targets), give_rendering,
                                    drop_renderings, renderings))
    return;
  g_ptr_array_ref (renderings);
  gtk_clipboard_set_can_store (clipboard, NULL, 0);
}

static char *
describe_success (const Export *self)
{
  g_autofree char *name = NULL;

  if (!self->path)
    return g_strdup (_ ("The picture is on the clipboard."));
  name = g_filename_display_name (self->path);
  return g_strdup_printf (_ ("Exported to %s."), name);
}

static void
exported_cb (gpointer workspace, gpointer data, const GError *error)
{
  const Export *self = data;
  g_autofree char *success = describe_success (self);

  if (error)
    {
      pv_workspace_warn_printf (workspace, _ ("The export failed: %s"), error->message);
      return;
    }

  if (self->note)
    pv_workspace_warn (workspace, self->note);
  else if (pv_export_request_get_failure (self->request))
    pv_workspace_warn (workspace, pv_export_request_get_failure (self->request));
  else
    pv_workspace_confirm_file (workspace, success, self->path);
  if (!self->path)
    offer_on_clipboard (self->renderings);
}

/* Takes @request, which may be NULL. With no @file it is for the clipboard. */
static void
start_export (PvWindow *window, PvExportRequest *request, GFile *file)
{
  static const PvJobKind kind = { .work = export_in_thread, .done = exported_cb, .free_data = free_export };
  Export *self;

  if (!request)
    return;

  self = g_new (Export, 1);
  *self = (Export){
    .request = request,
    .path = file ? g_file_get_path (file) : NULL,
    .renderings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
  };
  pv_workspace_queue_writing (window->workspace, &kind, self);
}

static void
copy_picture_cb (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PvWindow *window = data;
  PvExportOptions options =
      pv_export_options_from_settings (window->settings, pv_canvas_get_viewport (window->canvas)->zoom);

  start_export (window, pv_export_request_new (window->graph_view, &options, PV_EXPORT_SELECTION), NULL);
}

static void
file_chosen_cb (GtkWidget *widget, GFile *file)
{
  PvWindow *window = PV_WINDOW (widget);

  start_export (window, g_steal_pointer (&window->export_request), file);
}

static void
response_cb (PvExportDialog *dialog, int response, PvWindow *window)
{
  g_clear_pointer (&window->export_request, pv_export_request_free);
  if (response == GTK_RESPONSE_APPLY)
    start_export (window, pv_export_dialog_dup_request (dialog), NULL);
  else if (response == GTK_RESPONSE_ACCEPT)
    window->export_request = pv_export_dialog_dup_request (dialog);

  gtk_widget_destroy (GTK_WIDGET (dialog));
  if (window->export_request)
    pv_choose_to_save (GTK_WIDGET (window), _ ("Export to a File"), pv_export_get_kinds (),
                       pv_workspace_get_file (window->workspace), file_chosen_cb);
}

static PvExportDialog *
show_dialog (PvWindow *window)
{
  PvExportDialog *dialog = pv_export_dialog_new (GTK_WINDOW (window), window->graph_view,
                                                 pv_canvas_get_viewport (window->canvas), window->settings);

  g_signal_connect (dialog, "response", G_CALLBACK (response_cb), window);
  gtk_window_present (GTK_WINDOW (dialog));
  return dialog;
}

static void
export_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  show_dialog (window);
}

static void
side_by_side_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_export_dialog_compare (show_dialog (window));
}

void
pv_window_add_export_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "export", .activate = export_cb },
    { .name = "side-by-side", .activate = side_by_side_cb },
    { .name = "copy-picture", .activate = copy_picture_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}

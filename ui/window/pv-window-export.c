/* The actions that put the picture into a file or on the clipboard. */
#include "ui/scene/export/pv-export.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-style.h"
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
  PvPicture *picture;
  PvOverlay overlay; /* borrowed from it */
  PvExportOptions options;
  PvView view;
  guint8 *is_hidden; /* NULL unless the selection is to be laid out alone */
  char *path;        /* NULL for the clipboard */
  GPtrArray *renderings;
  char *note;
  const char *layout_failure; /* of a layout that was made for this export, or NULL */
} Export;

static void
free_export (gpointer data)
{
  g_autofree Export *self = data;

  pv_picture_unref (self->picture);
  pv_view_clear (&self->view);
  g_free (self->is_hidden);
  g_free (self->path);
  g_ptr_array_unref (self->renderings);
  g_free (self->note);
}

static PvLayout *
lay_out (const Export *self)
{
  const PvStudy *study = self->picture->study;
  g_autoptr (PvTree) tree = NULL;
  g_autofree guint8 *is_open = NULL;

  if (!self->is_hidden)
    return pv_layout_ref (self->picture->layout);

  tree = pv_tree_new (study->typing, study->document->positions, self->is_hidden, self->view.is_flat);
  is_open = pv_tree_dup_open_flags (tree, self->view.is_open);
  return pv_layout_new (tree, is_open, study->document->positions, NULL);
}

static gboolean
render_for_clipboard (Export *self, const PvPicture *picture, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      g_autofree char *note = NULL;
      GBytes *rendering = pv_export_render (picture, &self->options, target_names[i], &note, error);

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
  g_autoptr (PvLayout) layout = lay_out (self);
  g_autoptr (PvPicture) picture = pv_picture_new (layout, self->picture->study, &self->overlay);

  if (self->is_hidden)
    self->layout_failure = layout->failure;
  if (!self->path)
    return render_for_clipboard (self, picture, error);
  return pv_export (picture, &self->options, self->path, &self->note, error);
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
  else if (self->layout_failure)
    pv_workspace_warn (workspace, self->layout_failure);
  else
    pv_workspace_confirm (workspace, success);
  if (!self->path)
    offer_on_clipboard (self->renderings);
}

static gboolean
has_chosen (PvWindow *window, const char *key, const char *value)
{
  g_autofree char *chosen = g_settings_get_string (window->settings, key);

  return g_str_equal (chosen, value);
}

/* NULL if nothing is selected. */
static guint8 *
hide_the_unselected (PvWindow *window)
{
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (window->graph_view);
  const PvTree *tree = pv_graph_view_get_layout (window->graph_view)->tree;
  guint8 *flags;

  if (scopes->len == 0)
    return NULL;

  /* At first they mark what is selected. A chip goes with its node. */
  flags = pv_requests_find_covered (tree->typing->graph, scopes);
  for (guint i = 0; i < tree->n_items; i++)
    if (tree->items[i].kind == PV_ITEM_CHIP)
      flags[tree->items[i].node] |= flags[tree->items[tree->items[i].parent].node];

  for (guint node = 0; node < tree->typing->graph->n_nodes; node++)
    flags[node] = !flags[node] || pv_tree_hides (tree, node);
  return flags;
}

static PvExportOptions
read_options (PvWindow *window)
{
  const PvViewport *viewport = pv_canvas_get_viewport (window->canvas);
  g_autofree char *scale = g_settings_get_string (window->settings, "export-scale");
  PvExportOptions options = { .theme = &pv_theme_light, .scale = viewport->zoom };

  if (has_chosen (window, "export-theme", "dark"))
    options.theme = &pv_theme_dark;
  if (!g_str_equal (scale, "view"))
    options.scale = g_ascii_strtod (scale, NULL);
  if (g_str_equal (window->export_part, "view"))
    options.area = pv_viewport_get_visible (viewport);
  return options;
}

/* With no @file it is for the clipboard. */
static void
start_export (GtkWidget *widget, GFile *file)
{
  static const PvJobKind kind = { .work = export_in_thread, .done = exported_cb, .free_data = free_export };
  PvWindow *window = PV_WINDOW (widget);
  PvPicture *picture = pv_graph_view_get_picture (window->graph_view);
  Export *self;

  if (!picture)
    return;

  self = g_new (Export, 1);
  *self = (Export){
    .picture = pv_picture_ref (picture),
    .overlay = picture->overlay,
    .options = read_options (window),
    .view = pv_view_copy (pv_workspace_get_view (window->workspace)),
    .path = file ? g_file_get_path (file) : NULL,
    .renderings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
  };
  if (g_str_equal (window->export_part, "selection"))
    self->is_hidden = hide_the_unselected (window);

  /* What the last click happened to move is no part of the design. */
  if (!pv_graph_view_has_baseline (window->graph_view))
    self->overlay.difference = NULL;

  pv_workspace_queue_writing (window->workspace, &kind, self);
}

static void
copy_picture_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PV_WINDOW (window)->export_part = "selection";
  start_export (window, NULL);
}

static void
part_changed_cb (PvWindow *window, GtkComboBox *combo)
{
  window->export_part = gtk_combo_box_get_active_id (combo);
}

static void
copy_clicked_cb (PvWindow *window, GtkWidget *button)
{
  start_export (GTK_WIDGET (window), NULL);
  gtk_dialog_response (GTK_DIALOG (gtk_widget_get_toplevel (button)), GTK_RESPONSE_CANCEL);
}

static void
add_options (PvWindow *window, GtkFileChooser *chooser)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (PV_RESOURCE_PATH "/pv-export-options.ui");
  g_autoptr (GArray) selection = pv_graph_view_dup_selected_scopes (window->graph_view);
  GObject *part = gtk_builder_get_object (builder, "part");

  if (selection->len > 0)
    gtk_combo_box_text_insert (GTK_COMBO_BOX_TEXT (part), 1, "selection", _ ("The selection"));
  part_changed_cb (window, GTK_COMBO_BOX (part));
  pv_listen (part, "changed", part_changed_cb, window);
  pv_listen (gtk_builder_get_object (builder, "copy_button"), "clicked", copy_clicked_cb, window);
  g_settings_bind (window->settings, "export-theme", gtk_builder_get_object (builder, "theme"), "active-id",
                   G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (window->settings, "export-scale", gtk_builder_get_object (builder, "scale"), "active-id",
                   G_SETTINGS_BIND_DEFAULT);
  gtk_file_chooser_set_extra_widget (chooser, GTK_WIDGET (gtk_builder_get_object (builder, "options")));
}

static void
export_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  add_options (window,
               pv_choose_to_save (window, _ ("Export"), pv_export_get_kinds (),
                                  pv_workspace_get_file (PV_WINDOW (window)->workspace), start_export));
}

void
pv_window_add_export_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "export", .activate = export_cb },
    { .name = "copy-picture", .activate = copy_picture_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}

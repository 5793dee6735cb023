#include "ui/dialogs/pv-export-dialog.h"

#include <math.h>
#include <string.h>

#include "ui/dialogs/pv-page-preview.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

/* The share of the main window that it takes, since the preview is what it is for. */
#define SHARE_OF_PARENT 0.9

static const struct
{
  const char *id;
  PvSize size;
  double scale;
} presets[] = {
  { .id = "slide", .size = { .width = 1280, .height = 720 }, .scale = 1.5 },

  /* At the 8.5 cm of a column, names of 11 pixels are 7 points high. */
  { .id = "column", .size = { .width = 380, .height = 480 }, .scale = 3 },
};

struct _PvExportDialog
{
  GtkDialog parent_instance;

  PvPagePreview *preview;
  GtkLabel *facts_label;
  GtkComboBoxText *part;
  GtkWidget *size;
  GtkWidget *scale;
  GtkWidget *theme;
  GtkWidget *caption;
  GtkWidget *transparent;

  PvGraphView *graph_view;
  PvViewport viewport;
  GSettings *settings;
};

G_DEFINE_FINAL_TYPE (PvExportDialog, pv_export_dialog, GTK_TYPE_DIALOG)

static double
read_scale (GSettings *settings, double zoom)
{
  g_autofree char *scale = g_settings_get_string (settings, "export-scale");

  return g_str_equal (scale, "view") ? zoom : g_ascii_strtod (scale, NULL);
}

PvExportOptions
pv_export_options_from_settings (GSettings *settings, double zoom)
{
  g_autofree char *theme = g_settings_get_string (settings, "export-theme");
  g_autofree char *size = g_settings_get_string (settings, "export-size");
  PvExportOptions options = {
    .page.theme = g_str_equal (theme, "dark") ? &pv_theme_dark : &pv_theme_light,
    .page.has_caption = g_settings_get_boolean (settings, "export-caption"),
    .page.is_transparent = g_settings_get_boolean (settings, "export-transparent"),
    .scale = read_scale (settings, zoom),
  };

  for (guint i = 0; i < G_N_ELEMENTS (presets); i++)
    if (g_str_equal (size, presets[i].id))
      {
        options.page.size = presets[i].size;
        options.scale = presets[i].scale;
      }
  return options;
}

static gboolean
has_part (PvExportDialog *self, const char *id)
{
  return g_strcmp0 (gtk_combo_box_get_active_id (GTK_COMBO_BOX (self->part)), id) == 0;
}

/* The view is a part of the window's own layout, and so has no other size. */
static PvExportOptions
read_options (PvExportDialog *self)
{
  PvExportOptions options = pv_export_options_from_settings (self->settings, self->viewport.zoom);

  if (!has_part (self, "view"))
    return options;
  options.page.area = pv_viewport_get_visible (&self->viewport);
  options.page.size = (PvSize){ 0 };
  options.scale = read_scale (self->settings, self->viewport.zoom);
  return options;
}

PvExportRequest *
pv_export_dialog_dup_request (PvExportDialog *self)
{
  g_return_val_if_fail (PV_IS_EXPORT_DIALOG (self), NULL);

  PvExportOptions options = read_options (self);
  PvExportFlags flags = 0;

  if (!pv_graph_view_get_picture (self->graph_view))
    return NULL;
  if (has_part (self, "selection"))
    flags = PV_EXPORT_SELECTION;
  else if (has_part (self, "before"))
    flags = PV_EXPORT_BEFORE;
  return pv_export_request_new (self->graph_view, &options, flags);
}

static void
update (PvExportDialog *self)
{
  PvExportRequest *request = self->preview && self->settings ? pv_export_dialog_dup_request (self) : NULL;

  if (!request)
    return;
  gtk_widget_set_sensitive (self->size, !has_part (self, "view"));
  gtk_widget_set_sensitive (self->scale, request->options.page.size.width <= 0);
  pv_page_preview_show (self->preview, request);
}

static void
drawn_cb (PvExportDialog *self)
{
  PvExportOptions options = read_options (self);
  double scale = pv_export_options_get_png_scale (&options);
  PvSize size = pv_page_preview_get_page_size (self->preview);
  double name_size = scale * pv_page_preview_get_name_size (self->preview);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, _ ("A PNG has %.0f × %.0f pixels."), ceil (scale * size.width),
                   ceil (scale * size.height));
  g_string_append_c (text, ' ');
  if (name_size > 0)
    g_string_append_printf (text, _ ("Its names are %.0f pixels high."), name_size);
  else
    g_string_append (text, _ ("Names have no room; close some groups."));
  gtk_label_set_text (self->facts_label, text->str);
}

static void
add_parts (PvExportDialog *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  if (memchr (pv_graph_view_get_selected (self->graph_view), TRUE, picture->layout->tree->n_items))
    gtk_combo_box_text_insert (self->part, 1, "selection", _ ("The selection"));
  if (picture->overlay.difference)
    gtk_combo_box_text_append (self->part, "before", _ ("Before and after"));
}

PvExportDialog *
pv_export_dialog_new (GtkWindow *parent, PvGraphView *graph_view, const PvViewport *viewport,
                      GSettings *settings)
{
  g_return_val_if_fail (pv_graph_view_get_picture (graph_view) != NULL, NULL);

  PvExportDialog *self =
      g_object_new (PV_TYPE_EXPORT_DIALOG, "transient-for", parent, "use-header-bar", TRUE, NULL);
  int width;
  int height;

  gtk_window_get_size (parent, &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), (int) (SHARE_OF_PARENT * width),
                               (int) (SHARE_OF_PARENT * height));
  self->graph_view = g_object_ref (graph_view);
  self->viewport = *viewport;
  add_parts (self);

  self->settings = g_object_ref (settings);
  g_settings_bind (settings, "export-size", self->size, "active-id", G_SETTINGS_BIND_NO_SENSITIVITY);
  g_settings_bind (settings, "export-scale", self->scale, "active-id", G_SETTINGS_BIND_NO_SENSITIVITY);
  g_settings_bind (settings, "export-theme", self->theme, "active-id", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "export-caption", self->caption, "active", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "export-transparent", self->transparent, "active", G_SETTINGS_BIND_DEFAULT);
  pv_listen (settings, "changed", update, self);

  /* A list with the focus would take Enter for itself. */
  gtk_widget_grab_focus (gtk_dialog_get_widget_for_response (GTK_DIALOG (self), GTK_RESPONSE_ACCEPT));
  return self;
}

void
pv_export_dialog_compare (PvExportDialog *self)
{
  g_return_if_fail (PV_IS_EXPORT_DIALOG (self));

  gtk_combo_box_set_active_id (GTK_COMBO_BOX (self->part), "before");
}

static void
pv_export_dialog_dispose (GObject *object)
{
  PvExportDialog *self = PV_EXPORT_DIALOG (object);

  if (self->settings)
    g_signal_handlers_disconnect_by_data (self->settings, self);
  g_clear_object (&self->settings);
  g_clear_object (&self->graph_view);
  G_OBJECT_CLASS (pv_export_dialog_parent_class)->dispose (object);
}

static void
pv_export_dialog_class_init (PvExportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pv_export_dialog_dispose;
  g_type_ensure (PV_TYPE_PAGE_PREVIEW);
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-export-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, preview);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, facts_label);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, part);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, size);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, scale);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, theme);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, caption);
  gtk_widget_class_bind_template_child (widget_class, PvExportDialog, transparent);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, drawn_cb);
}

static void
pv_export_dialog_init (PvExportDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  pv_widget_prepare_window (GTK_WINDOW (self));
}

#include "ui/window/pv-application.h"

#include "config.h"
#include "ui/widgets/pv-shortcuts.h"
#include "ui/widgets/pv-style.h"
#include "ui/window/pv-environment.h"

static void
about_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  gtk_show_about_dialog (
      gtk_application_get_active_window (application), "program-name", "Placeviz", "version", PV_VERSION,
      "license-type", GTK_LICENSE_MIT_X11, "logo-icon-name", "org.placeviz.Placeviz", "comments",
      _ ("Device placement of dataflow graphs.\nThe op and kernel tables are TensorFlow's."), NULL);
}

static void
quit_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  for (GList *windows = gtk_application_get_windows (application); windows; windows = windows->next)
    gtk_window_close (windows->data);
}

/* Entries here take names and numbers, and GTK's emoji chooser fails an assertion when it is closed early. */
static gboolean
offer_no_emoji (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  gpointer widget = g_value_get_object (values);

  if (GTK_IS_ENTRY (widget))
    gtk_entry_set_input_hints (widget, GTK_INPUT_HINT_NO_EMOJI);
  return TRUE;
}

/* A style sheet cannot ask whether the theme is dark. */
static gboolean
mark_dark_window (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  gpointer widget = g_value_get_object (values);

  if (GTK_IS_WINDOW (widget))
    pv_style_set_class (widget, "on-dark", pv_style_get_theme (widget) == &pv_theme_dark);
  return TRUE;
}

static void
startup_cb (GtkApplication *self)
{
  static const GActionEntry actions[] = {
    { .name = "about", .activate = about_cb },
    { .name = "quit", .activate = quit_cb },
  };
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();
  g_autoptr (GTypeClass) widget_class = g_type_class_ref (GTK_TYPE_WIDGET);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_shortcuts_install (self);

  gtk_css_provider_load_from_resource (style, PV_RESOURCE_PATH "/style.css");
  gtk_style_context_add_provider_for_screen (gdk_screen_get_default (), GTK_STYLE_PROVIDER (style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  g_signal_add_emission_hook (g_signal_lookup ("realize", G_TYPE_FROM_CLASS (widget_class)), 0,
                              offer_no_emoji, NULL, NULL);
  g_signal_add_emission_hook (g_signal_lookup ("style-updated", G_TYPE_FROM_CLASS (widget_class)), 0,
                              mark_dark_window, NULL, NULL);
  gtk_window_set_default_icon_name ("org.placeviz.Placeviz");
}

/* Each launch is a process of its own, with its own options. */
GtkApplication *
pv_application_new (void)
{
  GtkApplication *self =
      gtk_application_new ("org.placeviz.Placeviz", G_APPLICATION_NON_UNIQUE | G_APPLICATION_HANDLES_OPEN);

  pv_environment_prepare ();
  g_set_application_name ("Placeviz");
  g_signal_connect (self, "startup", G_CALLBACK (startup_cb), NULL);
  return self;
}

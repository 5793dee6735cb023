#include "ui/window/pv-application.h"

#include "config.h"
#include "core/worker/pv-worker.h"
#include "ui/widgets/pv-shortcuts.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"
#include "ui/window/pv-window.h"

#define APPLICATION_ID "org.placeviz.Placeviz"

static void
about_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  GtkAboutDialog *about = GTK_ABOUT_DIALOG (gtk_about_dialog_new ());

  gtk_about_dialog_set_program_name (about, "Placeviz");
  gtk_about_dialog_set_version (about, PV_VERSION);
  gtk_about_dialog_set_license_type (about, GTK_LICENSE_MIT_X11);
  gtk_about_dialog_set_logo_icon_name (about, APPLICATION_ID);
  gtk_about_dialog_set_comments (
      about,
      _ ("Device placement of dataflow graphs.\nThe op and kernel tables are TensorFlow's and ONNX Runtime's."));
  g_object_set (about, "transient-for", gtk_application_get_active_window (application), "modal", TRUE,
                "destroy-with-parent", TRUE, NULL);
  pv_widget_prepare_window (GTK_WINDOW (about));
  g_signal_connect (about, "response", G_CALLBACK (gtk_widget_destroy), NULL);
  gtk_window_present (GTK_WINDOW (about));
}

static void
help_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  GtkWindow *window = gtk_application_get_active_window (application);
  g_autofree char *uri = g_filename_to_uri (PV_DOCS_FOLDER, NULL, NULL);
  g_autoptr (GError) error = NULL;

  if (PV_IS_WINDOW (window) && !gtk_show_uri_on_window (window, uri, GDK_CURRENT_TIME, &error))
    pv_workspace_warn_printf (pv_window_get_workspace (PV_WINDOW (window)),
                              _ ("The manual is installed in %s, which could not be shown: %s"),
                              PV_DOCS_FOLDER, error->message);
}

static void
quit_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  for (GList *windows = gtk_application_get_windows (application); windows; windows = windows->next)
    gtk_window_close (windows->data);
}

static void
startup_cb (GtkApplication *self)
{
  static const GActionEntry actions[] = {
    { .name = "about", .activate = about_cb },
    { .name = "help", .activate = help_cb },
    { .name = "quit", .activate = quit_cb },
  };
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_shortcuts_install (self);

  gtk_css_provider_load_from_resource (style, PV_RESOURCE_PATH "/style.css");
  gtk_style_context_add_provider_for_screen (gdk_screen_get_default (), GTK_STYLE_PROVIDER (style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_window_set_default_icon_name (APPLICATION_ID);
}

/* Each launch is a process of its own, with its own options. */
GtkApplication *
pv_application_new (void)
{
  GtkApplication *self =
      gtk_application_new (APPLICATION_ID, G_APPLICATION_NON_UNIQUE | G_APPLICATION_HANDLES_OPEN);

  /* Nothing here is drawn with OpenGL, and merely probing for it doubles the time to start. */
  g_setenv ("GDK_GL", "disable", FALSE);
  pv_use_workers ();
  g_set_application_name ("Placeviz");
  g_signal_connect (self, "startup", G_CALLBACK (startup_cb), NULL);
  return self;
}

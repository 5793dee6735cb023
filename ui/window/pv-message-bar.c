#include "ui/window/pv-message-bar.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

struct _PvMessageBar
{
  GtkInfoBar parent_instance;

  GtkLabel *message_label;
  GtkLinkButton *open_button;
};

G_DEFINE_FINAL_TYPE (PvMessageBar, pv_message_bar, GTK_TYPE_INFO_BAR)

static void
show_message (PvMessageBar *self, GtkMessageType type, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  gtk_label_set_text (self->message_label, valid);
  gtk_widget_hide (GTK_WIDGET (self->open_button));
  gtk_info_bar_set_message_type (GTK_INFO_BAR (self), type);
  gtk_widget_show (GTK_WIDGET (self));
}

static void
message_cb (PvMessageBar *self, const char *message)
{
  show_message (self, GTK_MESSAGE_WARNING, message);
}

static void
confirmed_cb (PvMessageBar *self, const char *message)
{
  show_message (self, GTK_MESSAGE_INFO, message);
}

static void
exported_cb (PvMessageBar *self, const char *path)
{
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);

  if (uri)
    g_object_set (self->open_button, "uri", uri, "visible", TRUE, NULL);
}

void
pv_message_bar_attach (PvMessageBar *self, PvWorkspace *workspace)
{
  g_return_if_fail (PV_IS_MESSAGE_BAR (self));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  pv_listen (workspace, "changing", gtk_widget_hide, self);
  pv_listen (workspace, "message", message_cb, self);
  pv_listen (workspace, "confirmed", confirmed_cb, self);
  pv_listen (workspace, "exported", exported_cb, self);
}

/* This is a construct property, whose default would replace what the template says. */
static void
pv_message_bar_constructed (GObject *object)
{
  G_OBJECT_CLASS (pv_message_bar_parent_class)->constructed (object);
  gtk_info_bar_set_show_close_button (GTK_INFO_BAR (object), TRUE);
}

static void
pv_message_bar_class_init (PvMessageBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = pv_message_bar_constructed;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-message-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvMessageBar, message_label);
  gtk_widget_class_bind_template_child (widget_class, PvMessageBar, open_button);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_hide);
}

static void
pv_message_bar_init (PvMessageBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

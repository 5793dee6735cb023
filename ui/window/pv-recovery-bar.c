#include "ui/window/pv-recovery-bar.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

struct _PvRecoveryBar
{
  GtkInfoBar parent_instance;

  GtkLabel *recovery_label;

  PvRecovery *orphan; /* on offer */
};

static guint recover_requested_signal;

G_DEFINE_FINAL_TYPE (PvRecoveryBar, pv_recovery_bar, GTK_TYPE_INFO_BAR)

/* @uri is that of the file that was being edited, and is empty if there was none. */
static char *
describe_orphan (const char *uri)
{
  g_autofree char *base_name = g_path_get_basename (uri);
  g_autofree char *name = g_uri_unescape_string (base_name, NULL);

  if (uri[0] == '\0' || !name || !g_utf8_validate (name, -1, NULL))
    return g_strdup (_ ("Placeviz ended with unsaved changes to a new graph."));
  return g_strdup_printf (_ ("Placeviz ended with unsaved changes to %s."), name);
}

void
pv_recovery_bar_offer (PvRecoveryBar *self)
{
  g_return_if_fail (PV_IS_RECOVERY_BAR (self));

  g_autofree char *text = NULL;

  g_clear_pointer (&self->orphan, pv_recovery_free);
  self->orphan = pv_recovery_adopt_orphan ();
  gtk_widget_set_visible (GTK_WIDGET (self), self->orphan != NULL);
  if (!self->orphan)
    return;

  text = describe_orphan (pv_recovery_get_uri (self->orphan));
  gtk_label_set_text (self->recovery_label, text);
}

PvRecovery *
pv_recovery_bar_steal_orphan (PvRecoveryBar *self)
{
  g_return_val_if_fail (PV_IS_RECOVERY_BAR (self), NULL);

  gtk_widget_hide (GTK_WIDGET (self));
  return g_steal_pointer (&self->orphan);
}

static void
pv_recovery_bar_response (GtkInfoBar *bar, int response)
{
  PvRecoveryBar *self = PV_RECOVERY_BAR (bar);

  if (response == GTK_RESPONSE_YES)
    {
      g_signal_emit (self, recover_requested_signal, 0);
      return;
    }

  pv_recovery_discard (self->orphan);
  pv_recovery_bar_offer (self);
}

static void
pv_recovery_bar_finalize (GObject *object)
{
  PvRecoveryBar *self = PV_RECOVERY_BAR (object);

  g_clear_pointer (&self->orphan, pv_recovery_free);
  G_OBJECT_CLASS (pv_recovery_bar_parent_class)->finalize (object);
}

/* This is a construct property, whose default would replace what the template says. */
static void
pv_recovery_bar_constructed (GObject *object)
{
  G_OBJECT_CLASS (pv_recovery_bar_parent_class)->constructed (object);
  gtk_info_bar_set_message_type (GTK_INFO_BAR (object), GTK_MESSAGE_QUESTION);
}

static void
pv_recovery_bar_class_init (PvRecoveryBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_recovery_bar_finalize;
  GTK_INFO_BAR_CLASS (klass)->response = pv_recovery_bar_response;
  recover_requested_signal = pv_signal_new (klass, "recover-requested", G_TYPE_NONE);
  G_OBJECT_CLASS (klass)->constructed = pv_recovery_bar_constructed;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-recovery-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvRecoveryBar, recovery_label);
}

static void
pv_recovery_bar_init (PvRecoveryBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

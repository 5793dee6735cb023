#include "ui/window/pv-model-bar.h"

#include "core/document/pv-source-find.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

struct _PvModelBar
{
  GtkInfoBar parent_instance;

  GtkLabel *model_label;

  PvWorkspace *workspace;
};

G_DEFINE_FINAL_TYPE (PvModelBar, pv_model_bar, GTK_TYPE_INFO_BAR)

static void
update (PvModelBar *self)
{
  g_autofree char *loss = pv_source_dup_loss (pv_workspace_get_document (self->workspace)->source);

  gtk_label_set_text (self->model_label, loss ? loss : "");
  gtk_widget_set_visible (GTK_WIDGET (self), loss != NULL);
}

void
pv_model_bar_attach (PvModelBar *self, PvWorkspace *workspace, PvRunner *runner)
{
  g_return_if_fail (PV_IS_MODEL_BAR (self));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));
  g_return_if_fail (PV_IS_RUNNER (runner));

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", update, self);

  /* A model that goes missing later is noticed when it is needed. */
  pv_listen (workspace, "written", update, self);
  pv_listen (runner, "state-changed", update, self);
}

static void
pv_model_bar_finalize (GObject *object)
{
  PvModelBar *self = PV_MODEL_BAR (object);

  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (pv_model_bar_parent_class)->finalize (object);
}

/* This is a construct property, whose default would replace what the template says. */
static void
pv_model_bar_constructed (GObject *object)
{
  G_OBJECT_CLASS (pv_model_bar_parent_class)->constructed (object);
  gtk_info_bar_set_message_type (GTK_INFO_BAR (object), GTK_MESSAGE_WARNING);
}

static void
pv_model_bar_class_init (PvModelBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_model_bar_finalize;
  G_OBJECT_CLASS (klass)->constructed = pv_model_bar_constructed;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-model-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvModelBar, model_label);
}

static void
pv_model_bar_init (PvModelBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

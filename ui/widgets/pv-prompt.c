#include "ui/widgets/pv-prompt.h"

#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

struct _PvPrompt
{
  GtkPopover parent_instance;

  GtkLabel *title;
  GtkEntry *entry;
  GtkLabel *remark;

  const PvQuestion *question;
  gpointer data;
};

G_DEFINE_FINAL_TYPE (PvPrompt, pv_prompt, GTK_TYPE_POPOVER)

static gboolean
check_text (PvPrompt *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *remark = self->question->check (gtk_entry_get_text (self->entry), self->data, &error);

  gtk_label_set_text (self->remark, remark ? remark : error->message);
  pv_style_set_class (GTK_WIDGET (self->entry), "error", !remark);
  return remark != NULL;
}

static void
activate_cb (PvPrompt *self)
{
  g_autofree char *text = g_strdup (gtk_entry_get_text (self->entry));
  const PvQuestion *question = self->question;
  gpointer data = self->data;

  if (!check_text (self))
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }
  gtk_widget_hide (GTK_WIDGET (self));
  question->accept (text, data);
}

static void
pv_prompt_class_init (PvPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-prompt.ui");
  gtk_widget_class_bind_template_child (widget_class, PvPrompt, title);
  gtk_widget_class_bind_template_child (widget_class, PvPrompt, entry);
  gtk_widget_class_bind_template_child (widget_class, PvPrompt, remark);
  gtk_widget_class_bind_template_callback (widget_class, check_text);
  gtk_widget_class_bind_template_callback (widget_class, activate_cb);
  gtk_widget_class_bind_template_callback_full (widget_class, "destroy_later",
                                                G_CALLBACK (pv_widget_destroy_later));
}

static void
pv_prompt_init (PvPrompt *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
pv_prompt_ask (GtkWidget *parent, GdkRectangle area, const PvQuestion *question, const char *text,
               gpointer data)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));
  g_return_if_fail (question != NULL);

  PvPrompt *self = g_object_new (PV_TYPE_PROMPT, "relative-to", parent, "pointing-to", &area, NULL);

  self->question = question;
  self->data = data;
  gtk_label_set_text (self->title, _ (question->title));
  gtk_entry_set_placeholder_text (self->entry, question->placeholder);
  gtk_entry_set_text (self->entry, text);
  check_text (self);
  gtk_widget_show (GTK_WIDGET (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
}

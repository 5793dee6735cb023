#include "ui/window/pv-proposal-bar.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-style.h"

struct _PvProposalBar
{
  GtkBox parent_instance;

  GtkLabel *proposal_summary;
  GtkLabel *proposal_runs;
  GtkLabel *proposal_shortage;
  GtkLabel *proposal_outlook;
  GtkMenuButton *copy_pins_button;
};

G_DEFINE_FINAL_TYPE (PvProposalBar, pv_proposal_bar, GTK_TYPE_BOX)

/* Hides @label if there is no @text. */
static void
show_text (GtkLabel *label, const char *text)
{
  gtk_label_set_text (label, text ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text && text[0]);
}

static char *
join_runs (const PvProposal *proposal)
{
  g_autoptr (GPtrArray) runs = pv_proposal_describe_runs (proposal);

  g_ptr_array_add (runs, NULL);
  return g_strjoinv ("  ·  ", (char **) runs->pdata);
}

static void
show_proposal (PvProposalBar *self, const PvProposal *proposal)
{
  g_autofree char *summary = pv_proposal_dup_summary (proposal);
  g_autofree char *runs = join_runs (proposal);
  g_autofree char *shortage = pv_proposal_dup_shortage (proposal);
  g_autofree char *outlook = pv_proposal_dup_outlook (proposal);

  gtk_label_set_text (self->proposal_summary, summary);
  show_text (self->proposal_runs, runs);
  show_text (self->proposal_shortage, shortage);
  show_text (self->proposal_outlook, outlook);
}

static void
workspace_changed_cb (PvProposalBar *self, PvWorkspace *workspace)
{
  const PvProposal *proposal = pv_workspace_get_proposal (workspace);

  gtk_widget_set_visible (GTK_WIDGET (self), proposal != NULL);
  if (proposal)
    show_proposal (self, proposal);
}

void
pv_proposal_bar_attach (PvProposalBar *self, GtkBuilder *menus, PvWorkspace *workspace)
{
  g_return_if_fail (PV_IS_PROPOSAL_BAR (self));
  g_return_if_fail (GTK_IS_BUILDER (menus));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  pv_menu_set_on_button (self->copy_pins_button, menus, "copy_pins_menu");
  pv_listen (workspace, "changed", workspace_changed_cb, self);
}

static void
pv_proposal_bar_class_init (PvProposalBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-proposal-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvProposalBar, proposal_summary);
  gtk_widget_class_bind_template_child (widget_class, PvProposalBar, proposal_runs);
  gtk_widget_class_bind_template_child (widget_class, PvProposalBar, proposal_shortage);
  gtk_widget_class_bind_template_child (widget_class, PvProposalBar, proposal_outlook);
  gtk_widget_class_bind_template_child (widget_class, PvProposalBar, copy_pins_button);
}

static void
pv_proposal_bar_init (PvProposalBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

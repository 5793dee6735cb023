#include "ui/inspector/pv-inspector.h"
#include "ui/widgets/pv-style.h"

/* NULL if the graph has changed since the button was made. */
static const PvFinding *
get_finding (const PvRow *row)
{
  const PvPicture *picture = pv_graph_view_get_picture (row->graph_view);
  const GPtrArray *findings = NULL;

  if (picture && picture->study->copies == pv_row_get_study (row)->copies)
    findings = pv_advisor_get_findings (row->advisor, picture->study);
  return findings && row->index < findings->len ? findings->pdata[row->index] : NULL;
}

static void
show_clicked_cb (const PvRow *row, GtkWidget *button)
{
  const PvFinding *finding = get_finding (row);

  if (finding && finding->copy.node)
    pv_graph_view_select_copy (row->graph_view, finding->copy, TRUE);
  else if (finding)
    pv_graph_view_show_nodes (row->graph_view, finding->nodes);
}

static void
apply_clicked_cb (const PvRow *row, GtkWidget *button)
{
  const PvFinding *finding = get_finding (row);

  if (finding)
    pv_workspace_edit (pv_graph_view_get_workspace (row->graph_view),
                       pv_finding_apply (finding, pv_row_get_study (row)));
}

static void
add_action_button (PvForm *form, const char *label, const char *action)
{
  gtk_actionable_set_action_name (GTK_ACTIONABLE (pv_form_add_button (form, label, NULL)), action);
}

static void
add_buttons (PvForm *form, const PvFinding *finding)
{
  g_autofree char *tooltip =
      g_strdup_printf (ngettext ("Add %u pin", "Add %u pins", finding->pins->len), finding->pins->len);

  if (finding->nodes->len > 0)
    pv_form_add_button (form, _ ("Show"), show_clicked_cb);
  if (finding->pins->len > 0)
    gtk_widget_set_tooltip_text (pv_form_add_button (form, _ ("Apply"), apply_clicked_cb), tooltip);
  else if (finding->kind == PV_FINDING_UNKNOWN_SIZE)
    add_action_button (form, _ ("Give Sizes…"), "win.sizes");
  else if (finding->kind == PV_FINDING_IDLE_GPU || finding->kind == PV_FINDING_MEMORY)
    add_action_button (form, _ ("Machine…"), "win.machine");
}

static void
add_card (PvForm *form, const PvFinding *finding)
{
  PvForm card = pv_form_add_box (form, "finding");

  pv_style_set_class (GTK_WIDGET (card.grid), "grave", finding->kind <= PV_FINDING_MEMORY);
  pv_style_set_class (GTK_WIDGET (card.grid), "well", finding->kind == PV_FINDING_ALL_WELL);
  pv_form_add_text (&card, NULL, pv_finding_kind_get_title (finding->kind), "heading");
  pv_form_add_text (&card, NULL, finding->message, "detail");
  add_buttons (&card, finding);
}

void
pv_inspect_findings (PvForm *form)
{
  g_return_if_fail (form != NULL);

  const GPtrArray *findings = pv_advisor_get_findings (form->row.advisor, form->picture->study);

  if (!findings)
    pv_form_add_text (form, NULL, _ ("Looking for what to improve…"), "detail");
  for (form->row.index = 0; findings && form->row.index < findings->len; form->row.index++)
    add_card (form, findings->pdata[form->row.index]);
}

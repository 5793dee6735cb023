#include "core/report/pv-scope-facts.h"
#include "ui/inspector/pv-inspector.h"

#define MAX_CROSSINGS_SHOWN 12

static void
add_shares (PvForm *form, const PvScopeFacts *facts)
{
  guint n_devices = form->picture->study->machine->n_devices;

  for (guint device = 0; device <= n_devices; device++)
    {
      guint n_nodes = facts->n_on_device[device];
      g_autofree char *share = g_strdup_printf (ngettext ("%u node, %.0f%%", "%u nodes, %.0f%%", n_nodes),
                                                n_nodes, 100.0 * n_nodes / MAX (facts->n_nodes, 1));

      if (n_nodes > 0)
        pv_form_add_device (form, NULL, device < n_devices ? device : PV_NONE, share);
    }
}

static void
add_total (PvForm *form, const char *label, const PvCopyTotal *total)
{
  g_autofree char *text = pv_copy_total_to_string (total);

  pv_form_add_text (form, label, text, total->count ? "copy" : NULL);
}

static void
add_crossings (PvForm *form, const GArray *crossings, gboolean is_incoming)
{
  guint count = 0;

  for (guint i = 0; i < crossings->len; i++)
    {
      const PvCrossing *crossing = &g_array_index (crossings, PvCrossing, i);

      if (crossing->is_incoming != is_incoming)
        continue;
      if (count == 0)
        pv_form_add_heading (form, is_incoming ? _ ("Tensors that come in") : _ ("Tensors that go out"));
      if (count++ < MAX_CROSSINGS_SHOWN)
        pv_form_add_tensor (form, crossing->tensor, crossing->copy, is_incoming);
    }
  pv_form_add_overflow (form, count, MAX_CROSSINGS_SHOWN);
}

void
pv_inspect_group (PvForm *form, const GArray *scopes)
{
  g_return_if_fail (form != NULL);
  g_return_if_fail (scopes != NULL);

  g_autoptr (PvScopeFacts) facts = pv_scope_facts_new (form->picture->study, scopes);
  g_autofree char *bytes = pv_copy_total_dup_size (&facts->variables);
  g_autofree char *variables =
      g_strdup_printf (ngettext ("%u variable, %s", "%u variables, %s", facts->variables.count),
                       facts->variables.count, bytes);

  if (facts->n_nodes == 0)
    return;

  add_shares (form, facts);
  if (facts->variables.count > 0)
    pv_form_add_text (form, NULL, variables, NULL);
  pv_form_add_heading (form, _ ("Copies in the step"));
  add_total (form, _ ("Inside"), &facts->copies_inside);
  if (facts->crossings->len > 0)
    add_total (form, _ ("In and out"), &facts->copies_across);
  add_crossings (form, facts->crossings, TRUE);
  add_crossings (form, facts->crossings, FALSE);
}

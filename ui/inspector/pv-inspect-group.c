#include "core/base/pv-text.h"
#include "core/report/pv-scope-facts.h"
#include "ui/inspector/pv-inspector.h"

#define MAX_CROSSINGS_SHOWN 5
#define MAX_COPIES_SHOWN 3
#define MAX_COPIES_OF_GROUP 6

/* Of the nodes that the picture has, so that the counts are those of the legend. */
static PvScopeFacts *
gather_facts (const PvForm *form, const guint8 *is_chosen)
{
  const PvView *view = pv_workspace_get_view (pv_graph_view_get_workspace (form->row.graph_view));
  g_autofree guint8 *is_held = pv_tree_dup_held_flags (form->picture->layout->tree, is_chosen);

  return pv_scope_facts_new (form->picture->study, form->picture->times, is_held, view->filter.step_only);
}

static void
add_contents (PvForm *form, const PvScopeFacts *facts)
{
  guint n_devices = form->picture->study->machine->n_devices;
  g_autofree char *bytes = pv_copy_total_dup_size (&facts->variables);
  g_autofree char *variables =
      g_strdup_printf (ngettext ("%u variable, %s", "%u variables, %s", facts->variables.count),
                       facts->variables.count, bytes);

  for (guint device = 0; device <= n_devices; device++)
    {
      guint n_nodes = facts->n_on_device[device];
      g_autofree char *count = g_strdup_printf (ngettext ("%u node", "%u nodes", n_nodes), n_nodes);

      if (n_nodes > 0)
        pv_form_add_device (form, NULL, device < n_devices ? device : PV_NONE, count);
    }
  if (facts->variables.count > 0)
    pv_form_add_text (form, NULL, variables, "detail");
}

static void
add_time (PvForm *form, const PvScopeFacts *facts)
{
  g_autofree char *time = pv_text_microseconds (facts->time);
  g_autofree char *share = NULL;
  g_autofree char *text = NULL;

  if (facts->time == 0)
    return;
  share = pv_text_share (facts->time / form->picture->boxes[0].time);
  text =
      g_strdup_printf (_ ("Predicted to compute for %s, which is %s of all that is on show."), time, share);
  pv_form_add_heading (form, _ ("Time"));
  pv_form_add_text (form, NULL, text, "detail");
}

static void
add_total (PvForm *form, const char *label, const PvCopyTotal *total)
{
  g_autofree char *text = pv_copy_total_to_string (total);

  pv_form_add_text (form, label, text, total->count ? "copy" : NULL);
}

static void
add_largest_copies (PvForm *form, const GPtrArray *copies, guint most)
{
  for (guint i = 0; i < MIN (copies->len, most); i++)
    pv_form_add_copy_link (form, copies->pdata[i]);
  pv_form_add_overflow (form, copies->len, most);
}

/* The largest come first, which for a layer are its activations. */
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
        pv_form_add_tensor (form, crossing->tensor, PV_NONE, is_incoming);
    }
  pv_form_add_overflow (form, count, MAX_CROSSINGS_SHOWN);
}

void
pv_inspect_group (PvForm *form)
{
  g_return_if_fail (form != NULL);

  g_autoptr (PvScopeFacts) facts = gather_facts (form, pv_graph_view_get_selected (form->row.graph_view));

  add_contents (form, facts);
  add_time (form, facts);
  pv_form_add_heading (form, _ ("Copies per run"));
  add_total (form, _ ("Within"), &facts->copies_inside);
  if (facts->crossings->len > 0)
    add_total (form, _ ("In and out"), &facts->copies_across);
  add_largest_copies (form, facts->copies, MAX_COPIES_OF_GROUP);
  add_crossings (form, facts->crossings, FALSE);
  add_crossings (form, facts->crossings, TRUE);
}

/* @on_show are those that can be reached from the picture. */
static void
add_copies_of_step (PvForm *form, const GPtrArray *on_show)
{
  const PvCopyTotal *total = &form->picture->study->copies->in_step;
  guint n_listed = MIN (on_show->len, MAX_COPIES_SHOWN);

  if (total->count == 0)
    pv_form_add_text (form, NULL, _ ("none between devices"), NULL);
  else
    add_total (form, NULL, total);
  for (guint i = 0; i < n_listed; i++)
    pv_form_add_copy_link (form, on_show->pdata[i]);
  pv_form_add_overflow (form, total->count, n_listed);
}

static void
add_host_copies (PvForm *form)
{
  const GArray *copies = form->picture->study->copies->within;
  g_autofree char *amount = NULL;
  g_autofree char *text = NULL;
  PvCopyTotal total = { 0 };

  for (guint i = 0; i < copies->len; i++)
    if (pv_copies_get (copies, i)->in_step)
      pv_copy_total_add (&total, pv_copies_get (copies, i));
  if (total.count == 0)
    return;

  amount = pv_copy_total_to_string (&total);
  /* Translators: %s is a total such as "3 copies, 12 bytes". */
  text = g_strdup_printf (
      _ ("Via host: %s. A GPU keeps shapes and indices in host memory, and no pin changes that."), amount);
  pv_form_add_text (form, NULL, text, "detail");
}

void
pv_inspect_whole_graph (PvForm *form)
{
  g_return_if_fail (form != NULL);

  g_autofree guint8 *is_chosen = g_new0 (guint8, form->picture->layout->tree->n_items);
  g_autoptr (PvScopeFacts) facts = NULL;

  is_chosen[PV_ROOT] = TRUE;
  facts = gather_facts (form, is_chosen);
  if (facts->n_nodes == 0)
    return;

  pv_form_add_heading (form, _ ("Devices"));
  add_contents (form, facts);
  pv_form_add_heading (form, _ ("Copies per run"));
  add_copies_of_step (form, facts->copies);
  add_host_copies (form);
}

#include "core/base/pv-text.h"
#include "ui/inspector/pv-inspector.h"

#define MAX_CONSUMERS_SHOWN 4
#define MAX_NEIGHBOURS_SHOWN 6

static void
move_clicked_cb (const PvRow *row, GtkWidget *button)
{
  PvWorkspace *workspace = pv_graph_view_get_workspace (row->graph_view);
  PvStudy *study = pv_workspace_get_study (workspace);
  const PvCopy *copy = pv_study_find_copy (study, row->copy);
  PvMove *const *moves = copy ? pv_advisor_get_moves (row->advisor, study, copy) : NULL;

  if (moves && moves[row->index])
    pv_workspace_edit (workspace, pv_move_apply (moves[row->index], study));
}

static void
add_move (PvForm *form, PvCopyEnd end, const char *label)
{
  const PvCopy *copy = form->picture->copy;
  const char *device =
      form->picture->study->machine->devices[end == PV_COPY_END_PRODUCER ? copy->to : copy->from].label;
  PvMove *const *moves = pv_advisor_get_moves (form->row.advisor, form->picture->study, copy);
  g_autofree char *copies = NULL;
  g_autofree char *forecast = NULL;
  g_autofree char *price = NULL;

  if (!moves)
    price = g_strdup (_ ("Working out what a move would cost…"));
  else if (!moves[end])
    price = g_strdup_printf (_ ("It cannot be moved to %s."), device);
  else
    {
      copies = pv_difference_dup_preview (moves[end]->difference);
      forecast = pv_difference_dup_forecast (moves[end]->difference);
      /* Translators: some nodes, a device, "+2 copies, +602 kB", and "predicted 12.3 ms". */
      price = g_strdup_printf (_ ("%s to %s: %s; %s"), moves[end]->subject, device, copies, forecast);
      form->row.index = end;
      pv_form_add_button (form, label, move_clicked_cb);
    }
  pv_form_add_text (form, NULL, price, "detail");
}

static void
add_reason (PvForm *form, guint node)
{
  g_autofree char *reason = pv_study_dup_reason (form->picture->study, node);

  pv_form_add_text (form, NULL, reason, "reason");
}

static void
add_ends (PvForm *form)
{
  const PvCopy *copy = form->picture->copy;
  const PvStudy *study = form->picture->study;
  g_autoptr (GArray) consumers = pv_copy_list_consumers (copy, study);
  g_autofree char *from = g_strdup_printf (_ ("From %s"), study->machine->devices[copy->from].label);
  g_autofree char *to = g_strdup_printf (_ ("To %s"), study->machine->devices[copy->to].label);
  guint producer = pv_copy_get_producer (copy, study);

  pv_form_add_heading (form, from);
  pv_form_add_node (form, producer);
  add_reason (form, producer);
  if (copy->from != copy->to)
    add_move (form, PV_COPY_END_PRODUCER, _ ("Move the Producer"));
  if (consumers->len == 0)
    return;

  pv_form_add_heading (form, to);
  for (guint i = 0; i < MIN (consumers->len, MAX_CONSUMERS_SHOWN); i++)
    pv_form_add_node (form, g_array_index (consumers, guint, i));
  pv_form_add_overflow (form, consumers->len, MAX_CONSUMERS_SHOWN);
  add_reason (form, g_array_index (consumers, guint, 0));
  if (copy->from != copy->to)
    add_move (form, PV_COPY_END_CONSUMERS,
              ngettext ("Move the Consumer", "Move the Consumers", consumers->len));
}

static void
add_figures (PvForm *form)
{
  const PvCopy *copy = form->picture->copy;
  const PvStudy *study = form->picture->study;
  double microseconds = pv_copy_predict_time (copy, study);
  g_autofree char *route = pv_copy_dup_route (copy, study);
  g_autofree char *size = pv_text_size (copy->bytes);
  g_autofree char *time = pv_text_microseconds (MAX (microseconds, 0));
  g_autofree char *figures =
      microseconds < 0 ? g_strdup (size) : g_strdup_printf (_ ("%s, predicted to take %s"), size, time);
  g_autofree char *remarks = pv_copy_dup_remarks (copy, study);

  pv_form_add_tensor (form, pv_graph_get_shown_tensor (study->graph, copy->tensor), PV_NONE, FALSE);
  pv_form_add_text (form, NULL, route, NULL);
  pv_form_add_text (form, NULL, figures, "copy");
  if (remarks)
    pv_form_add_text (form, NULL, remarks, "detail");
  if (copy->bytes == PV_UNKNOWN)
    pv_form_add_sizes_link (form);
}

static void
add_neighbours (PvForm *form)
{
  g_autoptr (GPtrArray) others = pv_picture_list_copies_beside (form->picture, form->picture->copy);

  if (others->len > 0)
    pv_form_add_heading (form, _ ("Other copies between these boxes"));
  for (guint i = 0; i < MIN (others->len, MAX_NEIGHBOURS_SHOWN); i++)
    pv_form_add_copy_link (form, others->pdata[i]);
  pv_form_add_overflow (form, others->len, MAX_NEIGHBOURS_SHOWN);
}

void
pv_inspect_copy (PvForm *form)
{
  g_return_if_fail (form != NULL && form->picture->copy != NULL);

  form->row.copy = form->picture->overlay.copy;
  pv_form_add_text (form, NULL, _ ("A copy"), "heading");
  add_figures (form);
  add_ends (form);
  add_neighbours (form);
}

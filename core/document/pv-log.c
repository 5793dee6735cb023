#include "core/document/pv-log.h"

#include "core/base/pv-text.h"

static void
clear_line (gpointer data)
{
  PvLogLine *line = data;

  g_free (line->text);
}

GArray *
pv_log_new (void)
{
  GArray *log = g_array_new (FALSE, FALSE, sizeof (PvLogLine));

  g_array_set_clear_func (log, clear_line);
  return log;
}

void
pv_log_add (GArray *log, PvLogKind kind, guint index, char *text)
{
  PvLogLine line = { kind, index, text };

  g_array_append_val (log, line);
}

void
pv_log_add_placement (GArray *log, const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->placement->devices[node] != PV_NONE)
      pv_log_add (log, PV_LOG_PLACED, node, NULL);
}

static void
add_copies (GArray *log, PvLogKind kind, const GArray *copies, gboolean in_step)
{
  for (guint i = 0; i < copies->len; i++)
    if (pv_copies_get (copies, i)->in_step == in_step)
      pv_log_add (log, kind, i, NULL);
}

void
pv_log_add_copies (GArray *log, const PvStudy *study)
{
  for (int in_step = TRUE; in_step >= FALSE; in_step--)
    {
      add_copies (log, PV_LOG_COPY, study->copies->between, in_step);
      add_copies (log, PV_LOG_HOST_COPY, study->copies->within, in_step);
    }
}

void
pv_log_add_problems (GArray *log, PvLogKind kind, const GArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    pv_log_add (log, kind, pv_problems_get (problems, i)->node,
                g_strdup (pv_problems_get (problems, i)->message));
}

const PvCopy *
pv_log_line_get_copy (const PvLogLine *line, const PvStudy *study)
{
  return pv_copies_get (line->kind == PV_LOG_COPY ? study->copies->between : study->copies->within,
                        line->index);
}

static char *
describe_copy (const PvCopy *copy, const PvStudy *study)
{
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, copy->tensor);
  g_autofree char *size = pv_text_size (copy->bytes);
  const char *from = study->machine->devices[copy->from].label, *to = study->machine->devices[copy->to].label;
  const char *outside = copy->in_step ? "" : _ ("  (outside the step)");

  if (copy->from != copy->to)
    return g_strdup_printf (_ ("Copy %s  %s -> %s  %s%s"), tensor, from, to, size, outside);
  return g_strdup_printf (copy->to_host ? _ ("Copy %s  %s, device memory -> host memory  %s%s")
                                        : _ ("Copy %s  %s, host memory -> device memory  %s%s"),
                          tensor, from, size, outside);
}

char *
pv_log_line_to_string (const PvLogLine *line, const PvStudy *study)
{
  switch (line->kind)
    {
    case PV_LOG_PLACED:
      return g_strconcat (study->graph->nodes[line->index]->name, ": (", study->graph->nodes[line->index]->op,
                          "): ", pv_placement_get_device (study->placement, line->index)->full_name, NULL);
    case PV_LOG_COPY:
    case PV_LOG_HOST_COPY:
      return describe_copy (pv_log_line_get_copy (line, study), study);
    default:
      return g_strdup (line->text);
    }
}

guint
pv_log_line_get_node (const PvLogLine *line, const PvStudy *study)
{
  return line->kind == PV_LOG_COPY || line->kind == PV_LOG_HOST_COPY
             ? pv_log_line_get_copy (line, study)->tensor.node
             : line->index;
}

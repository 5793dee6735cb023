#include "core/report/pv-csv.h"

#include <string.h>

#include "core/report/pv-copy-table.h"

/* A spreadsheet would take a cell that starts with one of these for a formula, quoted or not. */
#define FORMULA_STARTS "=+-@\t\r"

static void
append_cell (GString *out, const char *text)
{
  gboolean needs_quotes = strpbrk (text, ",\"\r\n") != NULL;

  if (needs_quotes)
    g_string_append_c (out, '"');
  if (text[0] && strchr (FORMULA_STARTS, text[0]))
    g_string_append_c (out, '\'');
  for (; *text; text++)
    {
      if (*text == '"')
        g_string_append_c (out, '"');
      g_string_append_c (out, *text);
    }
  if (needs_quotes)
    g_string_append_c (out, '"');
}

/* @cells ends in NULL. */
static void
append_row (GString *out, const char *const *cells)
{
  for (guint i = 0; cells[i]; i++)
    {
      if (i > 0)
        g_string_append_c (out, ',');
      append_cell (out, cells[i]);
    }
  g_string_append (out, "\r\n");
}

#define APPEND_ROW(out, ...) append_row (out, (const char *const[]){ __VA_ARGS__, NULL })

static const char *
get_full_name (const PvDevice *device)
{
  return device ? device->full_name : "";
}

static char *
dup_number (gint64 number)
{
  return number == PV_UNKNOWN ? g_strdup ("") : g_strdup_printf ("%" G_GINT64_FORMAT, number);
}

GBytes *
pv_csv_of_nodes (const PvStudy *study, const guint8 *is_hidden)
{
  GString *out = g_string_new (NULL);

  APPEND_ROW (out, "name", "op", "requested", "assigned", "reason");
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (!(is_hidden && is_hidden[node]) && !pv_graph_is_helper (study->graph, node))
      {
        g_autofree char *reason = pv_study_dup_reason (study, node);

        APPEND_ROW (out, study->graph->nodes[node]->name, pv_graph_get_shown_op (study->graph, node),
                    study->placement->requests[node],
                    get_full_name (pv_placement_get_device (study->placement, node)), reason);
      }
  return g_string_free_to_bytes (out);
}

/* Flags by copy. */
static guint8 *
find_copies_on_show (const PvStudy *study, const guint8 *is_hidden)
{
  guint8 *is_shown = g_new0 (guint8, study->copies->between->len + 1);

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);

      PV_FOR_EACH_COPY_ON (copy, study, i)
        is_shown[copy] |= !is_hidden || !is_hidden[edge->from] || !is_hidden[edge->to];
    }
  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);

      if (copy->is_loose)
        is_shown[i] = !is_hidden || !is_hidden[pv_graph_get_shown_node (study->graph, copy->tensor.node)];
    }
  return is_shown;
}

GBytes *
pv_csv_of_copies (const PvStudy *study, const guint8 *is_hidden)
{
  g_autoptr (GArray) rows = pv_copy_table_new (study, PV_COPY_COLUMN_BYTES, TRUE);
  g_autofree guint8 *is_shown = find_copies_on_show (study, is_hidden);
  GString *out = g_string_new (NULL);

  APPEND_ROW (out, "tensor", "from", "to", "bytes", "in step");
  for (guint i = 0; i < rows->len; i++)
    {
      const PvCopy *copy = g_array_index (rows, PvCopyRow, i).copy;
      g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, copy->tensor);
      g_autofree char *bytes = dup_number (copy->bytes);

      if (is_shown[copy - pv_copies_get (study->copies->between, 0)])
        APPEND_ROW (out, tensor, study->machine->devices[copy->from].full_name,
                    study->machine->devices[copy->to].full_name, bytes, copy->in_step ? "true" : "false");
    }
  return g_string_free_to_bytes (out);
}

GBytes *
pv_csv_of_difference (const PvDifference *difference)
{
  g_autoptr (GArray) figures = pv_difference_list_figures (difference);
  GString *out = g_string_new (NULL);

  APPEND_ROW (out, "kind", "what", "before", "after");
  for (guint i = 0; i < figures->len; i++)
    {
      const PvFigure *figure = &g_array_index (figures, PvFigure, i);
      g_autofree char *what = g_strconcat (figure->csv_name ? figure->csv_name : figure->what,
                                           figure->unit == PV_UNIT_NANOSECONDS ? " (ns)" : "", NULL);
      g_autofree char *before = dup_number (figure->before);
      g_autofree char *after = dup_number (figure->after);

      APPEND_ROW (out, "total", what, before, after);
    }
  for (guint i = 0; i < difference->moved->len; i++)
    {
      guint node = g_array_index (difference->moved, guint, i);

      APPEND_ROW (out, "node", difference->after->graph->nodes[node]->name,
                  get_full_name (pv_difference_get_old_device (difference, node)),
                  get_full_name (pv_placement_get_device (difference->after->placement, node)));
    }
  return g_string_free_to_bytes (out);
}

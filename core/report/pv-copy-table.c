#include "core/report/pv-copy-table.h"

#include <string.h>

#include "core/base/pv-text.h"
#include "core/report/pv-copy-facts.h"

typedef struct
{
  const PvStudy *study;
  PvCopyColumn column;
  gboolean descending;
} Order;

static int
compare_tensors (const PvGraph *graph, PvEndpoint a, PvEndpoint b)
{
  if (a.node == b.node)
    return PV_COMPARE (a.port, b.port);
  return strcmp (pv_graph_get_shown_name (graph, a.node), pv_graph_get_shown_name (graph, b.node));
}

static int
compare_column (const Order *order, const PvCopyRow *x, const PvCopyRow *y)
{
  switch (order->column)
    {
    case PV_COPY_COLUMN_TENSOR:
      return compare_tensors (order->study->graph, x->copy->tensor, y->copy->tensor);
    case PV_COPY_COLUMN_ROUTE:
      if (x->copy->from != y->copy->from)
        return PV_COMPARE (x->copy->from, y->copy->from);
      return PV_COMPARE (x->copy->to, y->copy->to);
    case PV_COPY_COLUMN_BYTES:
      return PV_COMPARE (x->copy->bytes, y->copy->bytes);
    case PV_COPY_COLUMN_CONSUMERS:
      return PV_COMPARE (x->n_consumers, y->n_consumers);
    case PV_N_COPY_COLUMNS:
      break;
    }
  g_return_val_if_reached (0);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const PvCopyRow *x = a, *y = b;
  const Order *order = data;

  if (x->copy->in_step != y->copy->in_step)
    return x->copy->in_step ? -1 : 1;
  return order->descending ? compare_column (order, y, x) : compare_column (order, x, y);
}

GArray *
pv_copy_table_new (const PvStudy *study, PvCopyColumn order, gboolean descending)
{
  GArray *rows =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PvCopyRow)), study->copies->between->len);
  g_autofree guint *last_consumers = g_new (guint, rows->len + 1);

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    PV_FOR_EACH_COPY_ON (index, study, i)
      {
        const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);
        PvCopyRow *row = &g_array_index (rows, PvCopyRow, index);

        /* A node's edges follow each other, so one that reads the tensor twice counts once. */
        if (row->n_consumers > 0 && last_consumers[index] == edge->to)
          continue;
        if (row->n_consumers == 0 || (study->step->runs[edge->to] && !study->step->runs[row->consumer]))
          {
            row->producer = edge->from;
            row->consumer = edge->to;
          }
        row->n_consumers++;
        row->copy = pv_copies_get (study->copies->between, index);
        last_consumers[index] = edge->to;
      }
  for (guint i = 0; i < rows->len; i++)
    {
      PvCopyRow *row = &g_array_index (rows, PvCopyRow, i);

      if (row->copy)
        continue;
      row->copy = pv_copies_get (study->copies->between, i);
      row->producer = pv_graph_get_shown_node (study->graph, row->copy->tensor.node);
      row->consumer = row->producer;
    }
  g_array_sort_with_data (rows, compare_rows,
                          &(Order){ .study = study, .column = order, .descending = descending });
  return rows;
}

static char *
describe_consumers (const PvCopyRow *self, const PvStudy *study)
{
  g_autofree char *first = pv_study_dup_short_name (study, self->consumer);

  if (self->n_consumers == 0)
    return g_strdup (_ ("the runtime itself"));
  if (self->n_consumers == 1)
    return g_steal_pointer (&first);
  return g_strdup_printf (_ ("%s and %u more"), first, self->n_consumers - 1);
}

char *
pv_copy_row_dup_text (const PvCopyRow *self, const PvStudy *study, PvCopyColumn column)
{
  switch (column)
    {
    case PV_COPY_COLUMN_TENSOR:
      return pv_study_dup_short_tensor_name (study, self->copy->tensor);
    case PV_COPY_COLUMN_ROUTE:
      return pv_copy_dup_route (self->copy, study);
    case PV_COPY_COLUMN_BYTES:
      return pv_text_size (self->copy->bytes);
    case PV_COPY_COLUMN_CONSUMERS:
      return describe_consumers (self, study);
    case PV_N_COPY_COLUMNS:
      break;
    }
  g_return_val_if_reached (NULL);
}

static void
append_total (GString *text, const char *title, const PvCopyTotal *total)
{
  g_autofree char *amount = pv_copy_total_to_string (total);

  if (total->count > 0)
    g_string_append_printf (text, "%s%s\n    %s", text->len > 0 ? "\n" : "", title, amount);
}

/* What is no copy between two devices of the step. */
static void
append_others (GString *text, const PvCopies *copies)
{
  PvCopyTotal within = { 0 };
  PvCopyTotal feeds = { 0 };
  PvCopyTotal results = { 0 };

  for (guint i = 0; i < copies->within->len; i++)
    if (pv_copies_get (copies->within, i)->in_step)
      pv_copy_total_add (&within, pv_copies_get (copies->within, i));
  for (guint i = 0; i < copies->feeds->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies->feeds, i);

      pv_copy_total_add (copy->to_host ? &results : &feeds, copy);
    }

  append_total (text, _ ("To and from a GPU's host memory"), &within);
  append_total (text, _ ("Feeds, before the step"), &feeds);
  append_total (text, _ ("Results, after the step"), &results);
}

char *
pv_copy_table_dup_totals (const PvStudy *study)
{
  g_autoptr (GPtrArray) links = pv_copies_list_links (study->copies);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < links->len; i++)
    {
      const PvLinkTotal *link = links->pdata[i];
      g_autofree char *in_step = pv_copy_total_to_string (&link->in_step);
      g_autofree char *outside = pv_copy_total_to_string (&link->outside);

      g_string_append_printf (text, "%s%s → %s", i ? "\n" : "", study->machine->devices[link->from].label,
                              study->machine->devices[link->to].label);
      if (link->in_step.count > 0)
        {
          g_string_append (text, "\n    ");
          /* Translators: %s is a total such as "3 copies, 602 kB". */
          g_string_append_printf (text, _ ("%s per run"), in_step);
        }
      if (link->outside.count > 0)
        {
          g_string_append (text, "\n    ");
          /* Translators: %s is a total such as "3 copies, 602 kB", which are outside the step. */
          g_string_append_printf (text, _ ("%s to save or initialise"), outside);
        }
    }
  append_others (text, study->copies);
  return g_string_free (text, FALSE);
}

#include "core/report/pv-log.h"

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
  PvLogLine line = { .kind = kind, .index = index, .text = text };

  g_array_append_val (log, line);
}

void
pv_log_add_placement (GArray *log, const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->placement->devices[node] != PV_NONE && pv_typing_is_listed (study->typing, node)
        && !pv_graph_is_in_compiled_body (study->graph, node))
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
  add_copies (log, PV_LOG_COPY, study->copies->between, TRUE);
  add_copies (log, PV_LOG_HOST_COPY, study->copies->within, TRUE);
  add_copies (log, PV_LOG_COPY, study->copies->between, FALSE);
  add_copies (log, PV_LOG_HOST_COPY, study->copies->within, FALSE);
  if (pv_study_shows_feed_copies (study))
    add_copies (log, PV_LOG_FEED_COPY, study->copies->feeds, TRUE);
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
  if (line->kind == PV_LOG_COPY)
    return pv_copies_get (study->copies->between, line->index);
  if (line->kind == PV_LOG_HOST_COPY)
    return pv_copies_get (study->copies->within, line->index);
  if (line->kind == PV_LOG_FEED_COPY)
    return pv_copies_get (study->copies->feeds, line->index);
  return NULL;
}

/* Far quicker than printf, which counts with 100,000 lines. */
static void
append_all (GString *out, const char *const *pieces)
{
  gsize start = out->len, length = 0;
  char *end;

  for (guint i = 0; pieces[i]; i++)
    length += strlen (pieces[i]);
  g_string_set_size (out, start + length);
  end = out->str + start;
  for (guint i = 0; pieces[i]; i++)
    end = stpcpy (end, pieces[i]);
}

#define APPEND_ALL(out, ...) append_all (out, (const char *const[]){ __VA_ARGS__, NULL })

static void
append_heading (GString *out, PvLogKind kind, const PvCopy *copy, const char *tensor)
{
  if (kind != PV_LOG_FEED_COPY)
    /* Translators: a noun, and the name of a tensor. It starts a line of the log. */
    g_string_append_printf (out, _ ("Copy %s"), tensor);
  else if (copy->to_host)
    /* Translators: a noun, and the name of a tensor. It starts a line of the log. */
    g_string_append_printf (out, _ ("Result %s"), tensor);
  else
    /* Translators: a noun, and the name of a tensor. It starts a line of the log. */
    g_string_append_printf (out, _ ("Feed %s"), tensor);
}

static void
append_copy (GString *out, PvLogKind kind, const PvCopy *copy, const PvStudy *study)
{
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, copy->tensor);
  g_autofree char *size = pv_text_size (copy->bytes);
  const char *from = study->machine->devices[copy->from].label;
  const char *to = study->machine->devices[copy->to].label;

  append_heading (out, kind, copy, tensor);
  if (copy->from != copy->to)
    APPEND_ALL (out, "  ", from, " -> ", to);
  else if (copy->to_host)
    APPEND_ALL (out, "  ", from, ", ", _ ("device memory -> host memory"));
  else
    APPEND_ALL (out, "  ", from, ", ", _ ("host memory -> device memory"));

  APPEND_ALL (out, "  ", size);
  if (!copy->in_step)
    APPEND_ALL (out, "  ", _ ("(outside the step)"));
  if (copy->stays_on_host && pv_study_shows_feed_copies (study))
    APPEND_ALL (out, "  ", _ ("(in host memory, off the bus)"));
}

/* As TensorFlow logs it, which is before the optimiser has moved anything. */
static void
append_placed (GString *out, guint node, const PvStudy *study)
{
  const PvDevice *device = pv_placement_get_device (pv_placement_get_original (study->placement), node);
  const char *op = pv_graph_get_shown_op (study->graph, node);

  APPEND_ALL (out, study->graph->nodes[node]->name, ": (", op, "): ", device->full_name);
}

GString *
pv_log_line_append (const PvLogLine *line, const PvStudy *study, GString *out)
{
  const PvCopy *copy = pv_log_line_get_copy (line, study);
  gsize start = out->len;

  if (line->kind == PV_LOG_PLACED)
    append_placed (out, line->index, study);
  else if (copy)
    append_copy (out, line->kind, copy, study);
  else
    g_string_append (out, line->text);
  if (line->n_times > 0)
    g_string_append_printf (out,
                            ngettext ("  (%llu time, in a loop)", "  (%llu times, in a loop)", line->n_times),
                            (unsigned long long) line->n_times);
  return pv_text_escape_controls (out, start);
}

char *
pv_log_line_to_string (const PvLogLine *line, const PvStudy *study)
{
  return g_string_free (pv_log_line_append (line, study, g_string_new (NULL)), FALSE);
}

guint
pv_log_line_get_node (const PvLogLine *line, const PvStudy *study)
{
  const PvCopy *copy = pv_log_line_get_copy (line, study);

  return pv_graph_get_shown_node (study->graph, copy ? copy->tensor.node : line->index);
}

void
pv_log_filter (const GArray *log, guint first, const PvStudy *study, const PvQuery *query, GArray *matches)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean takes_all = pv_query_is_empty (query);

  for (guint i = first; i < log->len; i++)
    {
      if (!takes_all)
        {
          g_string_truncate (text, 0);
          pv_log_line_append (pv_log_get_line (log, i), study, text);
          if (!pv_query_matches_line (query, text->str))
            continue;
        }
      g_array_append_val (matches, i);
    }
}

GBytes *
pv_log_print (const GArray *log, const GArray *lines, const PvStudy *study)
{
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < lines->len; i++)
    {
      pv_log_line_append (pv_log_get_line (log, g_array_index (lines, guint, i)), study, out);
      g_string_append_c (out, '\n');
    }
  return g_string_free_to_bytes (out);
}

#include "app/cli/pv-cli.h"

#include <unistd.h>

#include "core/base/pv-text.h"

#define PROGRESS_DELAY (500 * G_TIME_SPAN_MILLISECOND)
#define OUTPUT_BATCH 65536
#define ERASE_LINE "\r\033[K"

static json_t *
get_member (PvCli *cli, const char *key, json_t *(*make) (void) )
{
  if (!json_object_get (cli->json, key))
    json_object_set_new (cli->json, key, make ());
  return json_object_get (cli->json, key);
}

json_t *
pv_cli_get_array (PvCli *cli, const char *key)
{
  g_return_val_if_fail (cli != NULL, NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return get_member (cli, key, json_array);
}

json_t *
pv_cli_get_object (PvCli *cli, const char *key)
{
  g_return_val_if_fail (cli != NULL, NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return get_member (cli, key, json_object);
}

/* A message may quote a path or an argument, which need not be UTF-8. */
static json_t *
message_to_json (const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  return json_string (valid);
}

void
pv_cli_print_line (FILE *stream, const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  g_string_vprintf (line, format, args);
  va_end (args);
  fprintf (stream, "%s\n", pv_text_escape_controls (line, 0)->str);
}

void
pv_cli_warn (PvCli *cli, const char *message)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (message != NULL);

  pv_cli_print_line (stderr, "%s: %s", g_get_prgname (), message);
  if (cli->json)
    json_array_append_new (pv_cli_get_array (cli, "warnings"), message_to_json (message));
}

void
pv_cli_warn_of (PvCli *cli, const GArray *problems)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (problems != NULL);

  fflush (stdout);
  for (guint i = 0; i < problems->len; i++)
    pv_cli_warn (cli, pv_problems_get (problems, i)->message);
}

static void
record_failure (PvCli *cli, PvExit status, const char *node, const char *message)
{
  cli->status = MAX (cli->status, status);
  if (cli->json)
    json_array_append_new (pv_cli_get_array (cli, "errors"),
                           json_pack ("{s:s?, s:o}", "node", node, "message", message_to_json (message)));
}

static void
print_failure (const char *message)
{
  fflush (stdout);
  pv_cli_print_line (stderr, _ ("%s: error: %s"), g_get_prgname (), message);
}

void
pv_cli_fail (PvCli *cli, PvExit status, const char *node, const char *message)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (message != NULL);

  g_auto (GStrv) lines = g_strsplit (message, "\n", -1);

  for (guint i = 0; lines[i]; i++)
    if (i == 0)
      print_failure (lines[i]);
    else
      pv_cli_print_line (stderr, "%s", lines[i]);
  record_failure (cli, status, node, message);
}

void
pv_cli_fail_in_one_line (PvCli *cli, PvExit status, const char *node, const char *message)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (message != NULL);

  print_failure (message);
  record_failure (cli, status, node, message);
}

void
pv_cli_fail_with (PvCli *cli, const GArray *problems)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (problems != NULL);

  for (guint i = 0; i < problems->len; i++)
    {
      const PvProblem *problem = pv_problems_get (problems, i);

      pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED,
                               problem->blames_node ? cli->study->graph->nodes[problem->node]->name : NULL,
                               problem->message);
    }
}

static void
show_progress_cb (PvProgressSink *progress, gpointer data)
{
  PvCli *cli = data;
  g_autofree char *text = NULL;
  double fraction;

  /* Short runs show nothing. */
  if (cli->quiet_until == 0)
    cli->quiet_until = isatty (STDERR_FILENO) ? g_get_monotonic_time () + PROGRESS_DELAY : G_MAXINT64;
  if (g_get_monotonic_time () < cli->quiet_until)
    return;

  text = pv_progress_sink_dup_text (progress, &fraction);
  if (!text)
    return;
  fprintf (stderr, ERASE_LINE "%s", text);
  cli->shows_progress = TRUE;
}

PvProgressSink
pv_cli_make_progress_sink (PvCli *cli)
{
  g_return_val_if_fail (cli != NULL, (PvProgressSink){ 0 });

  return (PvProgressSink){ .reported = show_progress_cb, .data = cli };
}

void
pv_cli_erase_progress (PvCli *cli)
{
  g_return_if_fail (cli != NULL);

  if (cli->shows_progress)
    fputs (ERASE_LINE, stderr);
  cli->shows_progress = FALSE;
}

void
pv_cli_print_log (const PvCli *cli, const GArray *lines)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (lines != NULL);

  g_autoptr (GString) text = g_string_new (NULL);

  if (cli->json)
    return;

  for (guint i = 0; i < lines->len; i++)
    {
      g_string_append_c (pv_log_line_append (pv_log_get_line (lines, i), cli->study, text), '\n');
      if (text->len < OUTPUT_BATCH && i + 1 < lines->len)
        continue;
      fwrite (text->str, 1, text->len, stdout);
      g_string_truncate (text, 0);
    }
}

json_t *
pv_cli_bytes_to_json (gint64 bytes)
{
  return bytes == PV_UNKNOWN ? json_null () : json_integer (bytes);
}

json_t *
pv_cli_copy_to_json (const PvStudy *study, const PvLogLine *line)
{
  g_return_val_if_fail (line != NULL, NULL);

  const PvCopy *copy = pv_log_line_get_copy (line, study);
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, copy->tensor);
  const char *from = study->machine->devices[copy->from].full_name;
  const char *to = study->machine->devices[copy->to].full_name;
  json_t *bytes = pv_cli_bytes_to_json (copy->bytes);

  if (line->kind == PV_LOG_HOST_COPY)
    return json_pack ("{s:s, s:s, s:b, s:o, s:b}", "tensor", tensor, "device", from, "to_host", copy->to_host,
                      "bytes", bytes, "in_step", copy->in_step);
  if (line->kind == PV_LOG_FEED_COPY)
    return json_pack ("{s:s, s:s, s:s, s:o, s:s}", "tensor", tensor, "from", from, "to", to, "bytes", bytes,
                      "kind", copy->to_host ? "result" : "feed");
  return json_pack ("{s:s, s:s, s:s, s:o, s:b, s:b}", "tensor", tensor, "from", from, "to", to, "bytes",
                    bytes, "in_step", copy->in_step, "bus", !copy->stays_on_host);
}

void
pv_cli_add_feed_copies (PvCli *cli, guint node)
{
  g_return_if_fail (cli != NULL);

  const GArray *feeds = cli->study->copies->feeds;
  json_t *list = pv_cli_get_array (cli, "feed_copies");

  for (guint i = 0; i < feeds->len; i++)
    if (node == PV_NONE || pv_copies_get (feeds, i)->tensor.node == node)
      json_array_append_new (
          list, pv_cli_copy_to_json (cli->study, &(PvLogLine){ .kind = PV_LOG_FEED_COPY, .index = i }));
}

json_t *
pv_cli_names_to_json (const PvGraph *graph, const GArray *nodes)
{
  json_t *names = json_array ();

  for (guint i = 0; i < nodes->len; i++)
    json_array_append_new (names, json_string (graph->nodes[g_array_index (nodes, guint, i)]->name));
  return names;
}

json_t *
pv_cli_pins_to_json (const GArray *pins)
{
  json_t *list = json_array ();

  for (guint i = 0; i < pins->len; i++)
    {
      const PvPin *pin = &g_array_index (pins, PvPin, i);

      json_array_append_new (list, json_pack ("{s:s, s:s}", "scope", pin->scope, "device", pin->spec));
    }
  return list;
}

json_t *
pv_cli_copy_total_to_json (const PvCopyTotal *total)
{
  return json_pack ("{s:I, s:i, s:i}", "bytes", (json_int_t) total->bytes, "count", (int) total->count,
                    "unknown_size", (int) total->n_unknown);
}

PvStudy *
pv_cli_open_other (PvCli *cli, const char *location, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  PvCli other = { .options = cli->options, .json = cli->json };
  gboolean is_placed;

  other.study = pv_open_file (location, &cli->options, notes, NULL, error);
  for (guint i = 0; i < notes->len; i++)
    {
      g_autofree char *note = g_strdup_printf ("%s: %s", location, (const char *) notes->pdata[i]);

      pv_cli_warn (cli, note);
    }
  if (!other.study)
    return NULL;

  is_placed = pv_cli_choose_placement (&other, error);
  cli->status = MAX (cli->status, other.status);
  g_clear_pointer (&other.proposal, pv_proposal_unref);
  if (!is_placed)
    g_clear_pointer (&other.study, pv_study_unref);
  return other.study;
}

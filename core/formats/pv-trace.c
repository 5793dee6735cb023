#include "core/formats/pv-trace.h"

#include <jansson.h>
#include <string.h>

#include "core/base/pv-file.h"

/* Each lane is a thread of one process, and the phases are one more above them. */
#define PROCESS 1
#define PHASES 1
#define FIRST_LANE 2

#define NANOSECONDS_PER_MICROSECOND 1000

/* Enough to keep nanoseconds in a time of many hours. */
#define DIGITS_OF_TIMES 15

static json_t *
new_slice (const char *name, const char *category, guint thread, gint64 start, gint64 end)
{
  return json_pack ("{s:s, s:s, s:s, s:i, s:i, s:f, s:f}", "name", name, "cat", category, "ph", "X", "pid",
                    PROCESS, "tid", (int) thread, "ts", (double) start / NANOSECONDS_PER_MICROSECOND, "dur",
                    (double) (end - start) / NANOSECONDS_PER_MICROSECOND);
}

static void
name_thread (json_t *events, guint thread, const char *name)
{
  json_array_append_new (events, json_pack ("{s:s, s:s, s:i, s:i, s:{s:s}}", "name", "thread_name", "ph", "M",
                                            "pid", PROCESS, "tid", (int) thread, "args", "name", name));
}

static json_t *
describe_span (const PvTimeline *timeline, const PvSpan *span, gboolean is_emulated)
{
  json_t *nodes = json_array ();
  json_t *ops = json_array ();
  json_t *args = json_pack ("{s:o, s:o, s:s, s:b}", "nodes", nodes, "ops", ops, "phase",
                            span->in_set_up ? "set-up" : "step", "emulated", is_emulated);

  for (guint i = 0; i < span->n_nodes; i++)
    {
      const PvNode *node = timeline->placement->typing->graph->nodes[span->nodes[i]];

      json_array_append_new (nodes, json_string (node->name));
      json_array_append_new (ops, json_string (node->op));
    }
  if (pv_span_is_copying (span))
    json_object_set_new (args, "bytes", json_integer ((json_int_t) span->bytes));
  return args;
}

static char *
dup_lane_title (const PvTimeline *timeline, const PvLane *lane)
{
  g_autofree char *name = pv_timeline_dup_lane_name (timeline, lane);

  if (pv_timeline_is_emulated (timeline, lane))
    return g_strdup_printf (_ ("%s (planned, emulated on the CPU)"), name);
  if (timeline->is_predicted)
    return g_strdup_printf (_ ("%s (predicted)"), name);
  return g_steal_pointer (&name);
}

static void
add_lane (json_t *events, const PvTimeline *timeline, guint index)
{
  static const char *const categories[] = {
    [PV_SPAN_COMPUTE] = "compute", [PV_SPAN_HOST] = "host",      [PV_SPAN_PREPARE] = "prepare",
    [PV_SPAN_UPLOAD] = "load",     [PV_SPAN_DOWNLOAD] = "fetch", [PV_SPAN_COPY] = "copy"
  };
  const PvLane *lane = timeline->lanes->pdata[index];
  gboolean is_emulated = pv_timeline_is_emulated (timeline, lane);
  g_autofree char *title = dup_lane_title (timeline, lane);

  name_thread (events, FIRST_LANE + index, title);
  for (guint i = 0; i < lane->spans->len; i++)
    {
      const PvSpan *span = pv_lane_get_span (lane, i);
      g_autofree char *span_name = pv_timeline_dup_span_name (timeline, span);
      json_t *slice =
          new_slice (span_name, categories[span->kind], FIRST_LANE + index, span->start, span->end);

      json_object_set_new (slice, "args", describe_span (timeline, span, is_emulated));
      json_array_append_new (events, slice);
    }
}

gboolean
pv_trace_write (const char *path, const PvTimeline *timeline, GError **error)
{
  json_t *events = json_array ();
  json_auto_t *trace = json_pack ("{s:o, s:s}", "traceEvents", events, "displayTimeUnit", "ns");
  g_autoptr (GBytes) content = NULL;
  char *text;

  name_thread (events, PHASES, _ ("Phases"));
  json_array_append_new (events, new_slice (_ ("Set-up"), "phase", PHASES, 0, timeline->step_start));
  json_array_append_new (events,
                         new_slice (_ ("Step"), "phase", PHASES, timeline->step_start, timeline->end));
  for (guint i = 0; i < timeline->lanes->len; i++)
    add_lane (events, timeline, i);

  text = json_dumps (trace, JSON_COMPACT | JSON_REAL_PRECISION (DIGITS_OF_TIMES));
  content = g_bytes_new_take (text, strlen (text));
  return pv_file_write (path, content, error);
}

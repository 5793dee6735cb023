#include "core/report/pv-copy-facts.h"

#include "core/base/pv-text.h"

PvCopyName
pv_copy_get_name (const PvCopy *copy, const PvStudy *study)
{
  g_return_val_if_fail (copy != NULL, (PvCopyName){ 0 });

  return (PvCopyName){
    .node = g_intern_string (study->graph->nodes[copy->tensor.node]->name),
    .port = copy->tensor.port,
    .device = study->machine->devices[copy->to].full_name,
    .serial = copy->serial,
    .is_within = copy->from == copy->to,
  };
}

const PvCopy *
pv_study_find_copy (const PvStudy *study, PvCopyName name)
{
  const GArray *copies = name.is_within ? study->copies->within : study->copies->between;
  PvEndpoint tensor;

  if (!name.node)
    return NULL;

  tensor = (PvEndpoint){ .node = pv_graph_find (study->graph, name.node), .port = name.port };
  for (guint i = 0; i < copies->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies, i);

      if (pv_endpoint_equal (copy->tensor, tensor) && copy->serial == name.serial
          && study->machine->devices[copy->to].full_name == name.device)
        return copy;
    }
  return NULL;
}

static gboolean
lies_on (const PvCopy *copy, const PvStudy *study, guint shown)
{
  gboolean is_within = copy->from == copy->to;
  const GArray *copies = is_within ? study->copies->within : study->copies->between;
  const guint *by_edge = is_within ? study->copies->within_by_edge : study->copies->by_edge;

  for (guint hop = 0; hop < pv_graph_count_hops (study->graph, shown); hop++)
    {
      guint index = by_edge[pv_graph_get_hop (study->graph, shown, hop)];

      if (index != PV_NONE && pv_copies_get (copies, index) == copy)
        return TRUE;
    }
  return FALSE;
}

guint
pv_copy_get_producer (const PvCopy *copy, const PvStudy *study)
{
  for (guint i = 0;
       pv_graph_is_helper (study->graph, copy->tensor.node) && i < pv_graph_count_shown_edges (study->graph);
       i++)
    if (lies_on (copy, study, i))
      return pv_graph_get_shown_edge (study->graph, i)->from;
  return pv_graph_get_shown_node (study->graph, copy->tensor.node);
}

static int
compare_by_step (gconstpointer a, gconstpointer b, gpointer data)
{
  const PvStep *step = data;

  return step->runs[*(const guint *) b] - step->runs[*(const guint *) a];
}

GArray *
pv_copy_list_consumers (const PvCopy *copy, const PvStudy *study)
{
  GArray *consumers = g_array_new (FALSE, FALSE, sizeof (guint));
  guint latest = PV_NONE;

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      guint consumer = pv_graph_get_shown_edge (study->graph, i)->to;

      /* A node's edges follow each other, so one that reads the tensor twice is listed once. */
      if (consumer == latest || !lies_on (copy, study, i))
        continue;
      g_array_append_val (consumers, consumer);
      latest = consumer;
    }
  if (consumers->len > 1)
    g_array_sort_with_data (consumers, compare_by_step, study->step);
  return consumers;
}

double
pv_copy_predict_time (const PvCopy *copy, const PvStudy *study)
{
  PvRouteKind route = PV_ROUTE_HOST;

  if (copy->bytes == PV_UNKNOWN)
    return -1;
  if (pv_copy_is_free (copy))
    return 0;
  if (copy->from != copy->to)
    route = pv_machine_get_route (study->machine, copy->from, copy->to);
  if (route == PV_N_ROUTES)
    return 0;
  return pv_link_get_delay (pv_study_get_workload (study)->links[route], (double) copy->bytes);
}

char *
pv_copy_dup_route (const PvCopy *copy, const PvStudy *study)
{
  const char *from = study->machine->devices[copy->from].label;
  const char *to = study->machine->devices[copy->to].label;

  if (copy->from == copy->to && copy->to_host)
    to = _ ("host memory");
  else if (copy->from == copy->to)
    from = _ ("host memory");
  return g_strdup_printf ("%s → %s", from, to);
}

/* Why the ends of a copy are not the devices of its producer and its consumer. */
static const char *
describe_detour (const PvStudy *study)
{
  if (study->placement->copied_reads)
    return _ ("One end is placed on a GPU, but its kernel has this tensor in host memory.");
  return _ ("It goes by way of a hidden node that the runtime adds for a call, a condition or a loop.");
}

char *
pv_copy_dup_remarks (const PvCopy *copy, const PvStudy *study)
{
  g_autoptr (GArray) consumers = pv_copy_list_consumers (copy, study);
  const guint *devices = study->placement->devices;
  GString *text = g_string_new (NULL);

  if (consumers->len == 0)
    pv_text_add_sentence (
        text,
        _ ("No node reads it on %s. The runtime wants it there as a result of the call, or as the condition of a loop."),
        study->machine->devices[copy->to].label);
  else if (devices[pv_copy_get_producer (copy, study)] != copy->from
           || devices[g_array_index (consumers, guint, 0)] != copy->to)
    pv_text_add_sentence (text, "%s", describe_detour (study));
  if (copy->from == copy->to)
    pv_text_add_sentence (text, "%s",
                          _ ("Both ends are placed on the GPU, but one keeps this tensor in host memory."));
  if (pv_copy_is_free (copy))
    pv_text_add_sentence (text, "%s", _ ("Both ends are in host memory, so it never crosses the bus."));
  if (!copy->in_step)
    pv_text_add_sentence (text, "%s",
                          _ ("It is no part of a run, and is made only to save or to initialise."));
  return g_string_free (text, text->len == 0);
}

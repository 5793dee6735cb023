#include "core/frameworks/workload/pv-workloads.h"

#include "core/document/pv-document.h"
#include "core/frameworks/workload/pv-given.h"
#include "core/frameworks/workload/pv-workload-json.h"

static PvDocument *
read_workload (json_t *json, GPtrArray *notes, GError **error)
{
  g_autoptr (PvMachine) machine = pv_workload_json_read_machine (json, error);
  g_autoptr (PvGraph) graph = NULL;
  PvDocument *document;

  if (!machine)
    return NULL;
  graph = pv_workload_json_read_graph (json, error);
  if (!graph)
    return NULL;
  pv_workload_json_note_slips (json, machine, notes);
  document = pv_document_new (graph);
  document->machine = g_steal_pointer (&machine);

  /* It would let a colocation be skipped. */
  pv_settings_set (&document->settings, PV_SETTING_LENIENCE, FALSE);
  return document;
}

/* A workload may have been saved as a document or exported as DOT. */
static gboolean
claims (const PvGraph *graph)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if (pv_node_find_given_costs (graph->nodes[i]))
      return TRUE;
  return FALSE;
}

/* The rest is the default framework's, so that a workload is pinned, colocated and placed by the same rules,
 * and ordinary ops can be drawn into it. */
static gpointer
derive_framework (gpointer unused)
{
  static PvFramework workloads;
  static PvOpSet ops;

  workloads = *pv_framework_get_default ();
  ops = *workloads.ops;
  ops.find_given_costs = pv_node_find_given_costs;

  workloads.id = "workload";
  workloads.ops = &ops;
  workloads.claims = claims;
  workloads.reading.sniff_json = pv_workload_json_sniff;
  workloads.reading.read_json = read_workload;
  return &workloads;
}

const PvFramework *
pv_workloads_get (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, derive_framework, NULL);
}

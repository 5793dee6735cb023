/* A function's node has one device string for all its callers. Those in the step have the first say. */
#include "core/jobs/pv-write-back.h"

#define DISPUTED (PV_NONE - 1)

typedef struct
{
  guint node;
  guint device;
  gboolean in_step;
} Vote;

/* A new table from each node as it is written to its Vote. */
static GHashTable *
hold_vote (const PvStudy *study)
{
  GHashTable *votes = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      gboolean is_compiled = pv_graph_is_in_compiled_body (study->graph, node);
      const PvLineage *lineage = pv_graph_get_lineage (study->graph, node);
      Vote own = { node, study->placement->devices[node], study->step->runs[node] };
      Vote *vote = lineage && lineage->function ? g_hash_table_lookup (votes, lineage->written) : NULL;

      if (is_compiled)
        continue;
      if (lineage && lineage->function && (!vote || own.in_step > vote->in_step))
        g_hash_table_insert (votes, (gpointer) lineage->written, g_memdup2 (&own, sizeof own));
      else if (vote && own.in_step == vote->in_step && own.device != vote->device)
        vote->device = DISPUTED;
    }
  return votes;
}

static GArray *
list_pins (const PvStudy *study)
{
  g_autoptr (GHashTable) votes = hold_vote (study);
  GArray *pins = pv_pins_dup_array (study->document->pins);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const Vote *vote =
          pv_graph_is_top_level (study->graph, node)
              ? NULL
              : g_hash_table_lookup (votes, pv_graph_get_lineage (study->graph, node)->written);

      if (pv_graph_is_top_level (study->graph, node)
          || (vote && vote->node == node && vote->device != DISPUTED))
        g_array_append_vals (pins,
                             &(PvPin){ study->graph->nodes[node]->name,
                                       pv_placement_get_device (study->placement, node)->full_name, TRUE },
                             1);
    }
  return pins;
}

PvStudy *
pv_study_bake (const PvStudy *study, GPtrArray *notes, GError **error)
{
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (GArray) pins = study->placement->errors->len == 0 ? list_pins (study) : NULL;
  guint n_moved = 0;
  PvStudy *baked;

  if (!pins)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_RUN,
                   _ ("the assigned devices cannot be written while the placement has errors"));
      return NULL;
    }
  pv_document_set_pins (document, pins);
  pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, 0);
  baked = pv_study_update (study, document);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    n_moved += !pv_graph_is_helper (study->graph, node)
               && baked->placement->devices[node] != study->placement->devices[node];
  if (n_moved > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (
            ngettext (
                "%u node will be placed elsewhere, since a function has one set of devices for all its callers.",
                "%u nodes will be placed elsewhere, since a function has one set of devices for all its callers.",
                n_moved),
            n_moved));
  return baked;
}

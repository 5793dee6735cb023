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
      const PvLineage *lineage = pv_graph_get_lineage (study->graph, node);
      Vote own = { .node = node,
                   .device = study->placement->devices[node],
                   .in_step = study->step->runs[node] };
      Vote *vote;

      if (!lineage || !lineage->function || pv_graph_is_in_compiled_body (study->graph, node))
        continue;

      vote = g_hash_table_lookup (votes, lineage->written);
      if (!vote || (own.in_step && !vote->in_step))
        g_hash_table_insert (votes, (gpointer) lineage->written, g_memdup2 (&own, sizeof own));
      else if (own.in_step == vote->in_step && own.device != vote->device)
        vote->device = DISPUTED;
    }
  return votes;
}

static gboolean
needs_pin (const PvGraph *graph, guint node, GHashTable *votes)
{
  const Vote *vote;

  if (pv_graph_is_top_level (graph, node))
    return TRUE;
  vote = g_hash_table_lookup (votes, pv_graph_get_lineage (graph, node)->written);
  return vote && vote->node == node && vote->device != DISPUTED;
}

static GArray *
list_pins (const PvStudy *study)
{
  g_autoptr (GHashTable) votes = hold_vote (study);
  GArray *pins = pv_pins_dup_array (study->document->pins);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (needs_pin (study->graph, node, votes))
      {
        PvPin pin = {
          .scope = study->graph->nodes[node]->name,
          .spec = pv_placement_get_device (study->placement, node)->full_name,
          .node_only = TRUE,
        };

        g_array_append_val (pins, pin);
      }
  return pins;
}

static void
note_moved_nodes (const PvStudy *study, const PvStudy *baked, GPtrArray *notes)
{
  guint n_moved = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (pv_typing_is_listed (study->typing, node)
        && baked->placement->devices[node] != study->placement->devices[node])
      n_moved++;
  if (n_moved == 0)
    return;
  g_ptr_array_add (
      notes,
      g_strdup_printf (
          ngettext (
              "%u node will be placed elsewhere, since a function has one set of devices for all its callers.",
              "%u nodes will be placed elsewhere, since a function has one set of devices for all its callers.",
              n_moved),
          n_moved));
}

PvStudy *
pv_study_bake (const PvStudy *study, GPtrArray *notes, GError **error)
{
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (GArray) pins = NULL;
  PvStudy *baked;

  g_return_val_if_fail (study != NULL && notes != NULL, NULL);

  if (study->placement->errors->len > 0)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_RUN,
                   _ ("the assigned devices cannot be written while the placement has errors"));
      return NULL;
    }

  pins = list_pins (study);
  document = pv_document_copy (study->document);
  pv_document_set_pins (document, pins);
  pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, 0);
  baked = pv_study_update (study, document);
  note_moved_nodes (study, baked, notes);
  return baked;
}

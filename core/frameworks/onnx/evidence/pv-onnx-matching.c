/* ONNX Runtime calls a node by its name in the file, whichever subgraph it is in, and makes names up for the
 * rest. So several nodes can go by one name. They count as seen if all that were sighted under it are on one
 * device. */
#include <string.h>

#include "core/frameworks/onnx/evidence/pv-onnx-record.h"
#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"

#define INLINED_PREFIX "_inlfunc_"

/* The sightings under one key. */
typedef struct
{
  const char *device; /* NULL if they differ */
  guint node;         /* one that has the key; PV_NONE if none has */
} Namesakes;

/* A log has only the op of a node without a name. No name starts with a line end. */
static char *
dup_key_of_op (const char *op)
{
  return g_strconcat ("\n", op, NULL);
}

/* From the second call of a function on, its nodes get a number in the middle. */
static char *
dup_key_of_sighting (const PvSighting *sighting, GRegex *token)
{
  if (sighting->name[0] == '\0')
    return dup_key_of_op (sighting->op);
  if (g_str_has_prefix (sighting->name, INLINED_PREFIX))
    return g_regex_replace_literal (token, sighting->name, -1, 0, "", 0, NULL);
  return g_strdup (sighting->name);
}

static char *
dup_key_of_node (const PvNode *node, gboolean is_in_profile)
{
  const char *name = pv_onnx_node_get_own_name (node);
  const char *function = pv_node_get_string (node, PV_ONNX_FUNCTION_ATTR, NULL);

  if (name[0] && function)
    return g_strconcat (INLINED_PREFIX, function, "_", name, NULL);
  if (name[0])
    return g_strdup (name);
  if (is_in_profile)
    return g_strdup_printf ("%s_%lld", node->op,
                            (long long) pv_node_get_int (node, PV_ONNX_POSITION_ATTR, PV_UNKNOWN));
  return dup_key_of_op (node->op);
}

/* Fills @by_key, and returns a new array that borrows the Namesakes of each sighting. */
static GPtrArray *
group_sightings (const GArray *sightings, GHashTable *by_key)
{
  g_autoptr (GRegex) token = g_regex_new ("_token_\\d+", G_REGEX_RAW, 0, NULL);
  GPtrArray *groups = g_ptr_array_sized_new (sightings->len);

  for (guint i = 0; i < sightings->len; i++)
    {
      const PvSighting *sighting = &g_array_index (sightings, PvSighting, i);
      g_autofree char *key = dup_key_of_sighting (sighting, token);
      Namesakes *group = g_hash_table_lookup (by_key, key);

      if (!group)
        {
          group = g_new (Namesakes, 1);
          *group = (Namesakes){ .device = sighting->device, .node = PV_NONE };
          g_hash_table_insert (by_key, g_steal_pointer (&key), group);
        }
      if (group->device != sighting->device)
        group->device = NULL;
      g_ptr_array_add (groups, group);
    }
  return groups;
}

/* The log has only counted the nodes, so if there are fewer than in the file, any of them may be gone. */
static void
match_sole_device (const PvOnnxRecord *record, const PvTyping *typing, PvMatches matches)
{
  gint64 n_listed = pv_typing_count_listed (typing);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    if (pv_typing_is_listed (typing, node))
      {
        matches.devices[node] = record->sole_device;
        matches.is_gone[node] =
            record->n_sole_nodes < n_listed && g_str_has_suffix (record->sole_device, "GPU:0");
      }
}

/* A run may have passed a subgraph by. */
static gboolean
would_be_seen (const PvObservation *observation, const PvNode *node)
{
  const PvOnnxRecord *record = observation->details;

  return record->is_complete && !(observation->is_of_run && pv_node_get_attr (node, PV_ONNX_BODY_ATTR));
}

void
pv_onnx_match (const PvObservation *observation, const PvTyping *typing, PvMatches matches)
{
  const PvOnnxRecord *record = observation->details;
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GPtrArray) groups = group_sightings (observation->sightings, by_key);
  gboolean has_matched = FALSE;

  if (record->sole_device)
    {
      match_sole_device (record, typing, matches);
      return;
    }

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      g_autofree char *key = dup_key_of_node (typing->graph->nodes[node], observation->is_of_run);
      Namesakes *group = g_hash_table_lookup (by_key, key);

      if (!pv_typing_is_listed (typing, node))
        continue;
      matches.is_gone[node] = !group && would_be_seen (observation, typing->graph->nodes[node]);
      if (!group)
        continue;
      matches.devices[node] = group->device;
      group->node = node;
      has_matched = TRUE;
    }

  for (guint i = 0; i < groups->len; i++)
    matches.nodes[i] = ((const Namesakes *) groups->pdata[i])->node;
  if (!has_matched)
    memset (matches.is_gone, 0, typing->graph->n_nodes);
}

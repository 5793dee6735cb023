#include <string.h>

#include "core/base/pv-text.h"
#include "core/document/pv-edit.h"
#include "core/graph/pv-scope-index.h"

/* TensorFlow ignores an attribute that starts with an underscore. It holds a tensor, a seed, or true for
 * zeros. */
#define FEED_ATTR "_placeviz_feed"

typedef struct
{
  const PvGraph *graph;
  GHashTable *new_names; /* of the pasted nodes */
} Paste;

static PvValue
feed_spec_to_value (const PvFeedSpec *feed_spec)
{
  if (feed_spec->values)
    return (PvValue){ .kind = PV_VALUE_TENSOR, .tensor = feed_spec->values };
  if (feed_spec->kind == PV_FEED_RANDOM)
    return (PvValue){ .kind = PV_VALUE_INT, .i = feed_spec->seed };
  return (PvValue){ .kind = PV_VALUE_BOOL, .b = TRUE };
}

static PvFeedSpec
feed_spec_from_value (const PvValue *value)
{
  if (value->kind == PV_VALUE_TENSOR && pv_dtype_is_in (value->tensor->dtype, PV_ANY_MOVABLE))
    return (PvFeedSpec){ .kind = PV_FEED_VALUES, .values = value->tensor };
  if (value->kind == PV_VALUE_INT)
    return (PvFeedSpec){ .kind = PV_FEED_RANDOM, .seed = (guint32) value->i };
  return (PvFeedSpec){ .kind = PV_FEED_ZEROS };
}

static void
attach_feed (PvDraft *draft, PvNode *node, GHashTable *feeds)
{
  g_autofree char *tensor = pv_dup_feed_name (node->name);
  const PvFeedSpec *feed_spec = g_hash_table_lookup (feeds, tensor);

  if (feed_spec)
    pv_draft_set_attr (draft, node, FEED_ATTR, feed_spec_to_value (feed_spec));
}

static void
detach_feed (PvDraft *draft, PvNode *node, PvDocument *document)
{
  g_autofree char *tensor = pv_dup_feed_name (node->name);
  const PvValue *feed = pv_node_get_attr (node, FEED_ATTR);
  PvFeedSpec feed_spec;

  if (!feed)
    return;

  feed_spec = feed_spec_from_value (feed);
  pv_document_set_feed (document, tensor, &feed_spec);
  pv_draft_remove_attr (draft, node, FEED_ATTR);
}

char *
pv_edit_copy (const PvDocument *self, const GArray *scopes)
{
  g_autofree guint8 *is_covered = pv_requests_find_covered (self->graph, scopes);
  g_autofree const char **requests = pv_requests_new (self->graph, self->pins);
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; i < self->graph->n_nodes; i++)
    if (is_covered[i])
      {
        PvNode *node = pv_draft_touch (draft, self->graph->nodes[i]->name);

        node->device = requests[i];
        attach_feed (draft, node, self->feeds);
        g_ptr_array_add (nodes, node);
      }
  return pv_graph_get_framework (self->graph)->reading.print_nodes (nodes);
}

/* The scopes that hold a node of the graph which is not among the pasted ones. A copy stays inside those. */
static GHashTable *
find_shared_scopes (const Paste *paste)
{
  GHashTable *shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < paste->graph->n_nodes; i++)
    {
      const char *name = paste->graph->nodes[i]->name;

      if (g_hash_table_contains (paste->new_names, name))
        continue;
      for (const char *slash = strchr (name + 1, '/'); slash; slash = strchr (slash + 1, '/'))
        g_hash_table_add (shared, g_strndup (name, (gsize) (slash - name)));
    }
  return shared;
}

static char *
dup_unused_name (const PvScopeIndex *existing, const char *wish, GHashTable *taken)
{
  char *name = g_strdup (wish);

  for (guint serial = 1;
       pv_scope_index_has (existing, name) || (serial > 1 && g_hash_table_contains (taken, name)); serial++)
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", wish, serial);
    }
  g_hash_table_add (taken, g_strdup (name));
  return name;
}

/* The outermost part of a name that was copied whole is what gets a number: "layer/w" becomes "layer_1/w". */
static void
choose_names (Paste *paste, const GPtrArray *nodes)
{
  g_autoptr (PvScopeIndex) existing = pv_scope_index_new (paste->graph);
  g_autoptr (GHashTable) shared = find_shared_scopes (paste);
  g_autoptr (GHashTable) heads = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) own_heads = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < nodes->len; i++)
    {
      const char *name = ((const PvNode *) nodes->pdata[i])->name;
      g_autoptr (GString) head = g_string_new_len (name, (gssize) strcspn (name, "/"));

      while (name[head->len] && g_hash_table_contains (shared, head->str))
        g_string_append_len (head, name + head->len, (gssize) strcspn (name + head->len + 1, "/") + 1);
      g_hash_table_add (taken, g_strdup (head->str));
      g_ptr_array_add (own_heads, g_strdup (head->str));
    }
  for (guint i = 0; i < nodes->len; i++)
    {
      const char *name = ((const PvNode *) nodes->pdata[i])->name;
      const char *head = own_heads->pdata[i];

      if (!g_hash_table_contains (heads, head))
        g_hash_table_insert (heads, g_strdup (head), dup_unused_name (existing, head, taken));
      g_hash_table_insert (paste->new_names, (gpointer) name,
                           g_strconcat (g_hash_table_lookup (heads, head), name + strlen (head), NULL));
    }
}

static char *
map_name (const char *name, gboolean is_node, gpointer data)
{
  const Paste *paste = data;
  const char *pasted = g_hash_table_lookup (paste->new_names, name);

  if (pasted)
    return g_strdup (pasted);
  return pv_graph_find (paste->graph, name) != PV_NONE ? g_strdup (name) : NULL;
}

PvDocument *
pv_edit_paste (const PvDocument *self, const char *text, GPtrArray *names, GError **error)
{
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  g_autoptr (GPtrArray) nodes =
      pv_graph_get_framework (self->graph)->reading.read_nodes (content, draft->arena, error);
  g_autoptr (GHashTable) new_names = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (PvDocument) fed = pv_document_copy (self);
  Paste paste = { .graph = self->graph, .new_names = new_names };

  if (!nodes)
    return NULL;

  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_insert (new_names, (gpointer) ((PvNode *) nodes->pdata[i])->name, NULL);
  choose_names (&paste, nodes);
  for (guint i = 0; i < nodes->len; i++)
    {
      pv_edit_map_names (draft, nodes->pdata[i], map_name, &paste);
      detach_feed (draft, nodes->pdata[i], fed);
      g_ptr_array_add (names, (gpointer) pv_draft_add (draft, nodes->pdata[i])->name);
    }
  return pv_edit_finish (fed, draft, error);
}

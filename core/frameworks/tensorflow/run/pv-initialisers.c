#include "core/frameworks/tensorflow/run/pv-initialisers.h"

#include "core/frameworks/tensorflow/run/pv-loading.h"
#include "core/graph/pv-reach.h"

typedef struct
{
  const PvStudy *study;
  GHashTable *weights;
  GArray *targets;
  GArray *feeds;
  guint8 *is_covered; /* by variable or table */
  guint8 *is_loaded;  /* by node: whether loading the model runs it. NULL until a table asks. */
} Finder;

static void
add_target (Finder *self, guint node)
{
  g_array_append_vals (self->targets, &(PvEndpoint){ .node = node, .port = PV_CONTROL }, 1);
}

static void
cover_variable (Finder *self, guint variable)
{
  g_autofree char *name = g_strconcat (self->study->graph->nodes[variable]->name, "/Assign", NULL);
  guint assignment = pv_graph_find (self->study->graph, name);

  if (g_hash_table_contains (self->weights, GUINT_TO_POINTER (variable)))
    add_target (self, variable);
  else if (assignment != PV_NONE && pv_typing_has_role (self->study->typing, assignment, PV_ROLE_ASSIGNMENT))
    add_target (self, assignment);
}

static void
feed_asset (Finder *self, const char *tensor, const char *path)
{
  PvFeed feed = { 0 };
  GString *data;

  if (!pv_typing_find_tensor (self->study->typing, tensor, &feed.at, NULL) || feed.at.port == PV_CONTROL)
    return;
  data = g_string_new (NULL);
  pv_append_string_element (data, path, strlen (path));
  feed.tensor = pv_tensor_new (PV_DTYPE_STRING, &PV_SHAPE_SCALAR, g_string_free_to_bytes (data));
  g_array_append_val (self->feeds, feed);
}

/* Where the file names no node for the loader, any that does not come from a checkpoint will do. */
static void
read_loading (Finder *self)
{
  const PvGraph *graph = self->study->graph;
  g_auto (PvLoading) loading = pv_loading_read (self->study->document->source);
  g_autofree guint8 *starts = g_new0 (guint8, graph->n_nodes + 1);
  guint init_op = loading.init_op ? pv_graph_find (graph, loading.init_op) : PV_NONE;
  GHashTableIter iter;
  gpointer tensor;
  gpointer path;

  g_hash_table_iter_init (&iter, loading.assets);
  while (g_hash_table_iter_next (&iter, &tensor, &path))
    feed_asset (self, tensor, path);

  self->is_loaded = g_new0 (guint8, graph->n_nodes + 1);
  for (guint node = 0; node < graph->n_nodes; node++)
    if (init_op != PV_NONE ? node == init_op
                           : pv_typing_has_role (self->study->typing, node, PV_ROLE_RESTORE))
      starts[node] = TRUE;
  pv_graph_reach (graph, starts, init_op != PV_NONE ? PV_UPSTREAM : PV_DOWNSTREAM, G_MAXUINT,
                  self->is_loaded);
  for (guint node = 0; node < graph->n_nodes && init_op == PV_NONE; node++)
    self->is_loaded[node] = !self->is_loaded[node];
}

static gboolean
fills_table (const PvNode *node)
{
  return g_str_has_prefix (node->op, "InitializeTable") || g_str_has_prefix (node->op, "LookupTableImport");
}

/* Follows the handle through the nodes that pass it on. A step that fills the table itself needs no help. */
static void
cover_table (Finder *self, guint table)
{
  const PvGraph *graph = self->study->graph;
  g_autoptr (GArray) holders = g_array_new (FALSE, FALSE, sizeof (guint));
  guint filler = PV_NONE;

  if (!self->is_loaded)
    read_loading (self);
  g_array_append_val (holders, table);
  for (guint i = 0; i < holders->len; i++)
    {
      PvEdgeList out = pv_graph_get_out_edges (graph, g_array_index (holders, guint, i));

      for (guint k = 0; k < out.n; k++)
        {
          guint user = out.items[k]->to;

          if (pv_edge_is_control (out.items[k]))
            continue;
          if (pv_typing_has_role (self->study->typing, user, PV_ROLE_IDENTITY))
            g_array_append_val (holders, user);
          else if (fills_table (graph->nodes[user]) && self->study->step->runs[user])
            return;
          else if (fills_table (graph->nodes[user]) && self->is_loaded[user])
            filler = MIN (filler, user);
        }
    }
  if (filler != PV_NONE)
    add_target (self, filler);
}

/* Whether @step uses variables or tables that have brought new targets. */
static gboolean
cover (Finder *self, const PvStep *step)
{
  guint n_before = self->targets->len;

  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    {
      if (!step->runs[node] || self->is_covered[node])
        continue;
      self->is_covered[node] = TRUE;
      if (pv_typing_has_role (self->study->typing, node, PV_ROLE_VARIABLE))
        cover_variable (self, node);
      else if (g_str_equal (self->study->graph->nodes[node]->op, "HashTableV2"))
        cover_table (self, node);
    }
  return self->targets->len > n_before;
}

static void
clear_feed (gpointer feed)
{
  pv_tensor_unref (((PvFeed *) feed)->tensor);
}

/* An initialiser may read further variables. */
PvStep *
pv_tf_find_initialisers (const PvStudy *study, GHashTable *weights)
{
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));
  g_autoptr (GArray) feeds = g_array_copy (study->step->feeds);
  g_autofree guint8 *is_covered = g_new0 (guint8, study->graph->n_nodes + 1);
  Finder self = {
    .study = study, .weights = weights, .targets = targets, .feeds = feeds, .is_covered = is_covered
  };
  PvStep *initialisers = NULL;

  for (guint i = 0; i < feeds->len; i++)
    pv_tensor_ref (g_array_index (feeds, PvFeed, i).tensor);
  g_array_set_clear_func (feeds, clear_feed);

  while (cover (&self, initialisers ? initialisers : study->step))
    {
      g_clear_pointer (&initialisers, pv_step_unref);
      initialisers = pv_step_new (study->typing, targets, feeds);
    }
  g_free (self.is_loaded);
  return initialisers;
}

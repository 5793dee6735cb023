#include <string.h>

#include "ui/scene/fold/pv-folds.h"

/* In place of a node's reader. */
#define SEVERAL (PV_NONE - 1)

typedef struct
{
  PvRegrouping *regrouping;
  const PvStudy *study;
  const PvTree *tree;

  /* By node. */
  guint *readers; /* the one that takes its output: PV_NONE, SEVERAL or a node */
  guint8 *is_copied;
  guint8 *n_rows;
} Folder;

static PvItem *
edit_node (const Folder *self, guint node)
{
  return pv_regrouping_edit (self->regrouping, self->tree->item_of_node[node]);
}

static gboolean
is_on_show (const Folder *self, const PvEdge *edge)
{
  return !pv_tree_hides (self->tree, edge->from) && !pv_tree_hides (self->tree, edge->to);
}

static gboolean
serves_forward_pass (const Folder *self, guint node)
{
  return self->regrouping->layers->parts[node] <= PV_LAYER_PART_WEIGHTS;
}

/* A weight belongs to the op of the forward pass, although its gradient and its update read it too. */
static void
find_readers (Folder *self)
{
  const PvGraph *graph = self->study->graph;

  for (guint node = 0; node < graph->n_nodes; node++)
    self->readers[node] = PV_NONE;
  for (guint i = 0; i < pv_graph_count_shown_edges (graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (graph, i);
      guint *reader = &self->readers[edge->from];

      if (pv_edge_is_control (edge) || !is_on_show (self, edge))
        continue;
      if (serves_forward_pass (self, edge->from) && !serves_forward_pass (self, edge->to))
        continue;
      *reader = *reader == PV_NONE || *reader == edge->to ? edge->to : SEVERAL;
    }
}

static void
find_copied (Folder *self)
{
  const GArray *copies = self->study->copies->between;

  for (guint i = 0; i < copies->len; i++)
    if (pv_copies_get (copies, i)->in_step)
      self->is_copied[pv_graph_get_shown_node (self->study->graph, pv_copies_get (copies, i)->tensor.node)] =
          TRUE;
}

static gboolean
holds_value (const Folder *self, guint node)
{
  return pv_typing_has_role (self->study->typing, node, PV_ROLE_CONSTANT | PV_ROLE_VARIABLE)
         || pv_shapes_is_captured_variable (self->study->shapes, node);
}

static gboolean
only_reads (const Folder *self, guint node)
{
  const PvNodeTypes *types = &self->study->typing->node_types[node];

  if (types->n_inputs != 1 || types->n_outputs != 1)
    return FALSE;
  return (types->roles & PV_ROLE_IDENTITY) || types->inputs[0].dtype == PV_DTYPE_RESOURCE;
}

/* The op that gets the value of @weight, through any nodes that only read it; PV_NONE if there are several,
 * or if the value is copied on its way. */
static guint
find_host (const Folder *self, guint weight)
{
  for (guint node = weight; !self->is_copied[node]; node = self->readers[node])
    {
      guint reader = self->readers[node];

      /* A reader that comes first closes a loop. */
      if (reader >= SEVERAL || reader <= node)
        return PV_NONE;
      if (!only_reads (self, reader) || self->readers[reader] == PV_NONE)
        return reader;
    }
  return PV_NONE;
}

/* TensorFlow names a captured or frozen weight after the op that reads it. */
static const char *
name_row (const char *name)
{
  const char *slash = strrchr (name, '/');
  const char *last = slash && slash[1] ? slash + 1 : name;

  if (g_str_has_prefix (last, "resource") || g_str_has_prefix (last, "ReadVariableOp"))
    return _ ("weights");
  return last;
}

static void
make_chip (const Folder *self, guint node, guint holder, gboolean is_silent)
{
  PvItem *chip = edit_node (self, node);

  chip->kind = PV_ITEM_CHIP;
  chip->parent = self->tree->item_of_node[holder];
  chip->is_silent = is_silent;
}

static void
fold_weights (const Folder *self)
{
  for (guint weight = 0; weight < self->study->graph->n_nodes; weight++)
    {
      guint host = holds_value (self, weight) ? find_host (self, weight) : PV_NONE;

      if (host == PV_NONE || self->n_rows[host] == PV_MAX_ROWS || holds_value (self, host))
        continue;
      self->n_rows[host]++;
      make_chip (self, weight, host, FALSE);
      edit_node (self, weight)->label = name_row (edit_node (self, weight)->name);
      for (guint read = self->readers[weight]; read != host; read = self->readers[read])
        make_chip (self, read, weight, TRUE);
    }
}

/* An Identity to which the user has given a name, such as "logits", is worth a box. */
static gboolean
may_be_tail (const Folder *self, guint node)
{
  const PvGraph *graph = self->study->graph;
  const PvLineage *lineage = pv_graph_get_lineage (graph, node);
  const char *slash = strrchr (graph->nodes[node]->name, '/');

  if (pv_tree_hides (self->tree, node) || edit_node (self, node)->kind == PV_ITEM_CHIP
      || self->n_rows[node] > 0)
    return FALSE;
  if (lineage && lineage->stands_in)
    return !pv_graph_is_compiled_call (graph, node);
  return pv_typing_has_role (self->study->typing, node, PV_ROLE_IDENTITY | PV_ROLE_BARRIER)
         && g_str_has_prefix (slash ? slash + 1 : graph->nodes[node]->name, graph->nodes[node]->op);
}

/* A new array of flags for the nodes that only hand a result on, and lead to nothing else. */
static guint8 *
find_tails (const Folder *self)
{
  const PvGraph *graph = self->study->graph;
  guint8 *is_tail = g_new0 (guint8, graph->n_nodes + 1);
  gboolean has_changed = TRUE;

  for (guint node = 0; node < graph->n_nodes; node++)
    is_tail[node] = (guint8) may_be_tail (self, node);

  /* Edges are nearly in the order of their consumers, so few passes are needed. */
  while (has_changed)
    {
      has_changed = FALSE;
      for (guint i = pv_graph_count_shown_edges (graph); i-- > 0;)
        {
          const PvEdge *edge = pv_graph_get_shown_edge (graph, i);

          if (!is_tail[edge->from] || is_tail[edge->to] || !is_on_show (self, edge))
            continue;
          is_tail[edge->from] = FALSE;
          has_changed = TRUE;
        }
    }
  return is_tail;
}

/* The item of @node, or else of the node that it is folded into. */
static const PvItem *
find_box (const Folder *self, guint node)
{
  const PvItem *item = edit_node (self, node);

  while (item->kind == PV_ITEM_CHIP)
    item = pv_regrouping_edit (self->regrouping, item->parent);
  return item;
}

static void
fold_tails (const Folder *self)
{
  const PvGraph *graph = self->study->graph;
  g_autofree guint8 *is_tail = find_tails (self);
  g_autofree const PvEdge **sources = g_new0 (const PvEdge *, graph->n_nodes + 1);

  /* The first data input, or else the last control input. */
  for (guint i = 0; i < pv_graph_count_shown_edges (graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (graph, i);

      if (is_tail[edge->to] && edge->from < edge->to && is_on_show (self, edge)
          && (!sources[edge->to] || pv_edge_is_control (sources[edge->to])))
        sources[edge->to] = edge;
    }

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      const PvItem *host = sources[node] ? find_box (self, sources[node]->from) : NULL;

      if (host && host->node != node)
        make_chip (self, node, host->node, TRUE);
    }
}

/* Such a node only waits for the others, and goes with the first that it is joined to. */
static void
fold_barriers (const Folder *self)
{
  const PvGraph *graph = self->study->graph;

  for (guint i = 0; i < 2 * pv_graph_count_shown_edges (graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (graph, i / 2);
      guint node = i % 2 ? edge->from : edge->to;
      const PvItem *host;

      if (!is_on_show (self, edge) || !pv_typing_has_role (self->study->typing, node, PV_ROLE_BARRIER)
          || !may_be_tail (self, node))
        continue;
      host = find_box (self, i % 2 ? edge->to : edge->from);
      if (host->node != node)
        make_chip (self, node, host->node, TRUE);
    }
}

/* A barrier that waits only for hidden nodes goes with the end of the model. */
static void
fold_lone_barriers (const Folder *self)
{
  guint host = PV_NONE;

  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    if (!pv_tree_hides (self->tree, node) && edit_node (self, node)->kind == PV_ITEM_NODE
        && !pv_typing_has_role (self->study->typing, node, PV_ROLE_BARRIER))
      host = node;

  for (guint node = 0; host != PV_NONE && node < self->study->graph->n_nodes; node++)
    if (pv_typing_has_role (self->study->typing, node, PV_ROLE_BARRIER) && may_be_tail (self, node))
      make_chip (self, node, host, TRUE);
}

void
pv_fold_chips (PvRegrouping *self, const PvStudy *study)
{
  g_autofree guint *readers = g_new (guint, study->graph->n_nodes + 1);
  g_autofree guint8 *is_copied = g_new0 (guint8, study->graph->n_nodes + 1);
  g_autofree guint8 *n_rows = g_new0 (guint8, study->graph->n_nodes + 1);
  Folder folder = {
    .regrouping = self,
    .study = study,
    .tree = self->tree,
    .readers = readers,
    .is_copied = is_copied,
    .n_rows = n_rows,
  };

  find_readers (&folder);
  find_copied (&folder);
  fold_weights (&folder);
  fold_tails (&folder);
  fold_barriers (&folder);
  fold_lone_barriers (&folder);
}

/* What lies around the layers of a model, and between them. */
#include "ui/scene/fold/pv-folds.h"

/* A group with this share of the nodes is the model itself. */
#define SHARE_OF_MODEL 0.7

#define MIN_INDEX_ITEMS 3

/* The node that stands for the call, the loop or the condition that @group holds; else PV_NONE. */
static guint
find_stand_in (const PvTree *tree, const PvItem *group)
{
  const PvGraph *graph = tree->typing->graph;
  guint node = graph->expansion && !group->is_automatic ? pv_graph_find (graph, group->name) : PV_NONE;

  return node != PV_NONE && pv_graph_get_lineage (graph, node)->stands_in ? node : PV_NONE;
}

static gboolean
is_body (const PvTree *tree, const PvItem *group)
{
  const PvExpansion *expansion = tree->typing->graph->expansion;

  return expansion && g_hash_table_contains (expansion->bodies, group->name);
}

/* Whether it matters that something lies in @group. A plain call is itself the scope of its body. */
static gboolean
has_meaning (const PvTree *tree, const PvItem *group)
{
  guint stand_in = find_stand_in (tree, group);

  return stand_in != PV_NONE
         && (!is_body (tree, group) || pv_graph_is_compiled_call (tree->typing->graph, stand_in));
}

void
pv_fold_wrappers (PvRegrouping *self)
{
  const PvTree *tree = self->tree;

  for (guint item = PV_ROOT + 1; item < tree->n_items; item++)
    {
      const PvItem *group = &tree->items[item];
      gboolean is_model = group->n_nodes >= SHARE_OF_MODEL * tree->items[PV_ROOT].n_nodes;

      if (group->kind != PV_ITEM_GROUP || group->fold != PV_FOLD_NONE)
        continue;
      if (has_meaning (tree, group))
        pv_regrouping_edit (self, item)->fold = is_model ? PV_FOLD_FRAME : PV_FOLD_NONE;
      else if (is_model || (group->n_children == 1 && tree->items[group->parent].fold != PV_FOLD_LAYER))
        pv_regrouping_dissolve (self, item);
    }
}

static gboolean
has_only_indices (const PvSlot *slots, guint n_slots)
{
  for (guint i = 0; i < n_slots; i++)
    if (!pv_dtype_is_index (slots[i].dtype) && slots[i].dtype != PV_DTYPE_BOOL)
      return FALSE;
  return TRUE;
}

static gboolean
is_index_arithmetic (const PvTyping *typing, guint node)
{
  const PvNodeTypes *types = &typing->node_types[node];
  const PvLineage *lineage = pv_graph_get_lineage (typing->graph, node);

  if (types->roles & PV_ROLE_INPUT)
    return FALSE;
  if ((types->roles & (PV_ROLE_METADATA | PV_ROLE_BARRIER)) || (lineage && lineage->stands_in))
    return TRUE;
  return has_only_indices (types->inputs, types->n_inputs)
         && has_only_indices (types->outputs, types->n_outputs);
}

/* A new array of flags for the items that hold anything else. */
static guint8 *
find_workers (const PvTree *tree)
{
  guint8 *works = g_new0 (guint8, tree->n_items);

  for (guint item = tree->n_items - 1; item > PV_ROOT; item--)
    {
      if (tree->items[item].kind == PV_ITEM_NODE)
        works[item] = !is_index_arithmetic (tree->typing, tree->items[item].node);
      works[tree->items[item].parent] |= works[item];
    }
  return works;
}

static void
gather_index_arithmetic (PvRegrouping *self, guint item, const guint8 *works)
{
  const PvItem *group = &self->tree->items[item];
  guint n_idle = 0;
  guint gathered;

  for (guint i = 0; i < group->n_children; i++)
    n_idle += !works[group->children[i]];
  if (n_idle < MIN_INDEX_ITEMS || n_idle == group->n_children)
    return;

  gathered = pv_regrouping_add_group (self, item, _ ("index arithmetic"), PV_FOLD_NONE);
  for (guint i = 0; i < group->n_children; i++)
    if (!works[group->children[i]])
      pv_regrouping_edit (self, group->children[i])->parent = gathered;
}

void
pv_fold_index_arithmetic (PvRegrouping *self)
{
  g_autofree guint8 *works = find_workers (self->tree);

  for (guint item = 0; item < self->tree->n_items; item++)
    if (item == PV_ROOT || self->tree->items[item].fold == PV_FOLD_FRAME)
      gather_index_arithmetic (self, item, works);
}

/* A layer lies in several scopes. Each largest part of the tree that belongs to one layer is a *fragment*,
 * and moves as a whole. */
#include <string.h>

#include "ui/scene/fold/pv-folds.h"

/* In place of the owner or the part of an item. */
#define EMPTY (PV_NONE - 1)
#define MIXED (PV_NONE - 2)

/* Of an item, without its chips. */
typedef struct
{
  guint owner; /* a place in the chain, one more for what is set aside, or PV_NONE */
  guint part;  /* PvLayerPart */
  guint n_named_ops;
} Content;

typedef struct
{
  guint n_fragments[PV_N_LAYER_PARTS];
  guint main;                    /* the fragment with the most ops of the layer's own name; else PV_ROOT */
  guint homes[PV_N_LAYER_PARTS]; /* the groups that take its parts; PV_ROOT until they are made */
} Unit;

typedef struct
{
  PvRegrouping *regrouping;
  const PvTree *tree;
  const PvLayerMap *layers;
  Content *contents; /* by item */
  Unit *units;       /* by owner */
} Folder;

static gboolean
is_training (const PvLayerMap *layers)
{
  return memchr (layers->parts, PV_LAYER_PART_GRADIENTS, layers->typing->graph->n_nodes) != NULL;
}

/* A new array of flags for the nodes whose data some layer's own op depends on. */
static guint8 *
find_feeders (const PvLayerMap *layers)
{
  const PvGraph *graph = layers->typing->graph;
  guint8 *feeds = g_new0 (guint8, graph->n_nodes + 1);

  for (guint node = graph->n_nodes; node-- > 0;)
    {
      PvEdgeList in = pv_graph_get_in_edges (graph, node);

      if (pv_layer_map_get_link_of (layers, node) != PV_NONE && pv_is_forward_op (layers, node))
        feeds[node] = TRUE;
      for (guint i = 0; feeds[node] && i < in.n; i++)
        if (!pv_edge_is_control (in.items[i]))
          feeds[in.items[i]->from] = TRUE;
    }
  return feeds;
}

static guint
join (guint a, guint b)
{
  if (a == EMPTY || b == EMPTY)
    return a == EMPTY ? b : a;
  return a == b ? a : MIXED;
}

static Content
describe_node (const Folder *self, const PvStudy *study, guint node, const guint8 *feeds)
{
  const PvLayerMap *layers = self->layers;
  Content content = {
    .owner = pv_layer_map_get_link_of (layers, node),
    .part = layers->parts[node],
    .n_named_ops = layers->is_named[node] && pv_is_forward_op (layers, node),
  };

  if (!study->step->runs[node])
    content.owner = PV_NONE;
  else if (content.owner == PV_NONE && feeds && !feeds[node])
    content = (Content){ .owner = layers->n_links, .part = PV_LAYER_PART_OPS };
  return content;
}

static void
find_contents (const Folder *self, const PvStudy *study)
{
  g_autofree guint8 *feeds = is_training (self->layers) ? find_feeders (self->layers) : NULL;

  for (guint item = 0; item < self->tree->n_items; item++)
    self->contents[item] = (Content){ .owner = EMPTY, .part = EMPTY };
  for (guint item = self->tree->n_items - 1; item > PV_ROOT; item--)
    {
      const PvItem *edited = pv_regrouping_edit (self->regrouping, item);
      Content *own = &self->contents[item];
      Content *outer = &self->contents[edited->parent];

      if (edited->kind == PV_ITEM_CHIP)
        continue;
      if (edited->kind == PV_ITEM_NODE)
        *own = describe_node (self, study, edited->node, feeds);
      outer->owner = join (outer->owner, own->owner);
      outer->part = join (outer->part, own->part);
      outer->n_named_ops += own->n_named_ops;
    }
}

static gboolean
is_fragment (const Folder *self, guint item)
{
  guint parent = self->tree->items[item].parent;
  guint owner = self->contents[item].owner;

  return owner <= self->layers->n_links && (parent == PV_ROOT || self->contents[parent].owner != owner);
}

/* Weights that are no rows stay beside the ops. */
static PvLayerPart
get_part (const Folder *self, guint fragment)
{
  guint part = self->contents[fragment].part;

  return part == PV_LAYER_PART_GRADIENTS || part == PV_LAYER_PART_OPTIMISER ? part : PV_LAYER_PART_OPS;
}

static void
count_fragments (const Folder *self)
{
  for (guint item = PV_ROOT + 1; item < self->tree->n_items; item++)
    {
      Unit *unit;

      if (!is_fragment (self, item))
        continue;
      unit = &self->units[self->contents[item].owner];
      unit->n_fragments[get_part (self, item)]++;
      if (self->contents[item].n_named_ops
          > (unit->main == PV_ROOT ? 0 : self->contents[unit->main].n_named_ops))
        unit->main = item;
    }
}

static gboolean
has_one_fragment (const Unit *unit)
{
  guint count = 0;

  for (PvLayerPart part = 0; part < PV_N_LAYER_PARTS; part++)
    count += unit->n_fragments[part];
  return count == 1;
}

/* The layer's own scope if that is a group, so that it can be pinned and renamed. Else a new group. */
static guint
make_home (const Folder *self, guint owner)
{
  const Unit *unit = &self->units[owner];
  const PvItem *main = &self->tree->items[unit->main];
  const PvLayer *layer;
  PvItem *home;

  if (owner == self->layers->n_links)
    return pv_regrouping_add_group (self->regrouping, PV_ROOT, _ ("optimiser"), PV_FOLD_ASIDE);

  layer = pv_layer_map_get_link (self->layers, owner);
  if (unit->main == PV_ROOT)
    return pv_regrouping_add_group (self->regrouping, PV_ROOT, layer->title, PV_FOLD_LAYER);
  if (!has_one_fragment (unit)
      && (main->kind != PV_ITEM_GROUP || !g_str_has_suffix (main->name, layer->scope)))
    return pv_regrouping_add_group (self->regrouping, main->parent, layer->title, PV_FOLD_LAYER);

  home = pv_regrouping_edit (self->regrouping, unit->main);
  home->label = pv_arena_strdup (self->tree->arena, layer->title);
  home->fold = PV_FOLD_LAYER;
  return unit->main;
}

static void
move_fragment (const Folder *self, guint fragment)
{
  Unit *unit = &self->units[self->contents[fragment].owner];
  PvLayerPart part = get_part (self, fragment);
  const char *label = part == PV_LAYER_PART_GRADIENTS ? _ ("gradients") : _ ("optimiser");
  guint *home = &unit->homes[PV_LAYER_PART_OPS];

  if (*home == PV_ROOT)
    *home = make_home (self, self->contents[fragment].owner);
  if (fragment == *home)
    return;

  if (part != PV_LAYER_PART_OPS && unit->n_fragments[part] > 1)
    {
      if (unit->homes[part] == PV_ROOT)
        unit->homes[part] = pv_regrouping_add_group (self->regrouping, *home, label, PV_FOLD_NONE);
      home = &unit->homes[part];
    }
  else if (part != PV_LAYER_PART_OPS && self->tree->items[fragment].kind == PV_ITEM_GROUP)
    pv_regrouping_edit (self->regrouping, fragment)->label = label;
  pv_regrouping_edit (self->regrouping, fragment)->parent = *home;
}

void
pv_fold_layers (PvRegrouping *self, const PvStudy *study)
{
  g_autofree Content *contents = g_new (Content, self->tree->n_items);
  g_autofree Unit *units = g_new0 (Unit, self->layers->n_links + 1);
  Folder folder = {
    .regrouping = self, .tree = self->tree, .layers = self->layers, .contents = contents, .units = units
  };

  if (self->layers->n_links < 2)
    return;

  find_contents (&folder, study);
  count_fragments (&folder);
  for (guint item = PV_ROOT + 1; item < self->tree->n_items; item++)
    if (is_fragment (&folder, item))
      move_fragment (&folder, item);
}

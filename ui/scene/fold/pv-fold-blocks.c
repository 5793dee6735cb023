/* Keras spells the structure of a model out in flat names, such as conv2_block1_add. */
#include <string.h>

#include "ui/scene/fold/pv-folds.h"

#define SEPARATORS "_./:- "

/* Fewer are easier to read as they are. */
#define MIN_CHILDREN_FOR_BLOCKS 9
#define MIN_CHILDREN_FOR_SERIES 3

/* Odd, and with its bits well mixed. */
#define HASH_FACTOR 0x9e3779b97f4a7c15u

static const PvItem *
get_child (const PvTree *tree, const PvItem *group, guint position)
{
  return &tree->items[group->children[position]];
}

/* Moves the children of @item from @first to before @end into a new group. */
static void
group_children (PvRegrouping *self, guint item, guint first, guint end, const char *label, PvFold fold)
{
  guint group = pv_regrouping_add_group (self, item, label, fold);

  for (guint position = first; position < end; position++)
    pv_regrouping_edit (self, self->tree->items[item].children[position])->parent = group;
}

/* The length of "conv2" in "conv2_block1_add": up to the end of the first word after @start that has a digit,
 * or else of the first word. A serial number is a part of the name before it, as in "conv2d_1". */
static gsize
measure_stem (const char *label, gsize start)
{
  const char *from = label + MIN (start, strlen (label));
  const char *digit = strpbrk (from, G_CSET_DIGITS);
  const char *end = digit ? digit + strcspn (digit, SEPARATORS) : from + strcspn (from, SEPARATORS);

  if (end[strspn (end, SEPARATORS G_CSET_DIGITS)] == '\0')
    return strlen (label);
  return (gsize) (end - label);
}

static gboolean
share_stem (const PvItem *a, const PvItem *b, gsize start)
{
  gsize length = measure_stem (a->label, start);

  return a->fold == PV_FOLD_LAYER && b->fold == PV_FOLD_LAYER && length > start
         && length == measure_stem (b->label, start) && strncmp (a->label, b->label, length) == 0;
}

/* All the words that the children from @first to before @end start with, as in "expanded_conv". */
static char *
dup_block_label (const PvTree *tree, const PvItem *group, guint first, guint end, gsize start)
{
  const char *label = get_child (tree, group, first)->label;
  gsize shared = G_MAXSIZE;

  for (guint position = first; position < end; position++)
    shared = pv_labels_measure_shared (label, get_child (tree, group, position)->label, shared);
  return g_strndup (label, MAX (measure_stem (label, start) + 1, shared) - 1);
}

static gboolean
form_blocks (PvRegrouping *self, guint item)
{
  const PvTree *tree = self->tree;
  const PvItem *group = &tree->items[item];
  gsize start = group->fold == PV_FOLD_BLOCK ? strlen (group->label) + 1 : 0;
  gboolean has_formed = FALSE;

  for (guint first = 0, end = 1; first < group->n_children; first = end++)
    {
      g_autofree char *label = NULL;

      while (end < group->n_children
             && share_stem (get_child (tree, group, first), get_child (tree, group, end), start))
        end++;
      if (end - first < 2 || end - first == group->n_children)
        continue;
      label = dup_block_label (tree, group, first, end, start);
      group_children (self, item, first, end, label, PV_FOLD_BLOCK);
      has_formed = TRUE;
    }
  return has_formed;
}

gboolean
pv_fold_blocks (PvRegrouping *self)
{
  gboolean has_formed = FALSE;

  for (guint item = 0; item < self->tree->n_items; item++)
    {
      const PvItem *group = &self->tree->items[item];

      /* The blocks of a stage are worth forming, but not the parts of one block. */
      guint least = group->fold == PV_FOLD_BLOCK ? 2 * MIN_CHILDREN_FOR_BLOCKS : MIN_CHILDREN_FOR_BLOCKS;

      if (group->n_children >= least)
        has_formed |= form_blocks (self, item);
    }
  return has_formed;
}

static guint64
mix (guint64 value)
{
  value *= HASH_FACTOR;
  return value ^ (value >> 32);
}

static guint64
hash_item (const PvRegrouping *self, const PvStudy *study, const PvItem *item)
{
  guint node = item->node;

  if (item->kind == PV_ITEM_GROUP || item->is_silent || self->layers->parts[node] > PV_LAYER_PART_WEIGHTS)
    return 0;
  if (pv_typing_has_role (study->typing, node, PV_ROLE_CONSTANT))
    return mix ((guint64) pv_shapes_get_bytes (study->shapes, (PvEndpoint){ .node = node, .port = 0 }));
  if (self->layers->parts[node] == PV_LAYER_PART_WEIGHTS)
    return mix ((guint64) pv_shapes_get_variable_bytes (study->shapes, node));
  if (!self->layers->is_named[node])
    return 0;
  return mix (mix (g_str_hash (study->graph->nodes[node]->op)) + study->placement->devices[node]);
}

/* A new array by item, which has the same value for those with the same ops, devices and sizes of weights. */
static guint64 *
hash_items (const PvRegrouping *self, const PvStudy *study)
{
  guint64 *hashes = g_new0 (guint64, self->tree->n_items);

  for (guint item = self->tree->n_items - 1; item > PV_ROOT; item--)
    {
      hashes[item] += hash_item (self, study, &self->tree->items[item]);
      hashes[self->tree->items[item].parent] += hashes[item];
    }
  return hashes;
}

/* The length of "layer_" in "layer_12". Sets @serial to the number, or to PV_NONE if there is none. */
static gsize
measure_family (const char *label, guint *serial)
{
  gsize length = strlen (label);
  guint64 number;

  while (length > 0 && g_ascii_isdigit (label[length - 1]))
    length--;
  *serial = g_ascii_string_to_unsigned (label + length, 10, 0, G_MAXINT32, &number, NULL) ? (guint) number
                                                                                          : PV_NONE;
  return length;
}

static gboolean
is_next_in_series (const PvTree *tree, guint earlier, guint later, const guint64 *hashes)
{
  const PvItem *a = &tree->items[earlier];
  const PvItem *b = &tree->items[later];
  guint serial_of_a;
  guint serial_of_b;
  gsize length = measure_family (a->label, &serial_of_a);

  if (a->kind != PV_ITEM_GROUP || b->kind != PV_ITEM_GROUP || hashes[earlier] != hashes[later])
    return FALSE;
  return length == measure_family (b->label, &serial_of_b) && strncmp (a->label, b->label, length) == 0
         && serial_of_a != PV_NONE && serial_of_b == serial_of_a + 1;
}

static void
form_series (PvRegrouping *self, guint item, const guint64 *hashes)
{
  const PvTree *tree = self->tree;
  const PvItem *group = &tree->items[item];

  for (guint first = 0, end = 1; first < group->n_children; first = end++)
    {
      g_autofree char *label = NULL;
      guint last_serial;

      while (end < group->n_children
             && is_next_in_series (tree, group->children[end - 1], group->children[end], hashes))
        end++;
      if (end - first < 2)
        continue;
      measure_family (get_child (tree, group, end - 1)->label, &last_serial);
      label = g_strdup_printf ("%s–%u ×%u", get_child (tree, group, first)->label, last_serial, end - first);
      group_children (self, item, first, end, label, PV_FOLD_SERIES);
    }
}

void
pv_fold_series (PvRegrouping *self, const PvStudy *study)
{
  g_autofree guint64 *hashes = hash_items (self, study);

  for (guint item = 0; item < self->tree->n_items; item++)
    {
      const PvItem *group = &self->tree->items[item];

      if (group->n_children >= MIN_CHILDREN_FOR_SERIES && pv_tree_holds_layers (self->tree, group))
        form_series (self, item, hashes);
    }
}

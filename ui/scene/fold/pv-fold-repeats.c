/* Layers without names of their own show a model's blocks only by coming round again: an attention, a
 * normalisation, two dense layers, and then the same with other numbers. */
#include <string.h>

#include "ui/scene/fold/pv-folds.h"

/* Fewer are easier to read as they are. */
#define MIN_CHILDREN 20
#define MAX_PERIOD 32

/* Children that repeat. */
typedef struct
{
  guint first;
  guint period;
  guint n_blocks;
} Repeat;

/* The length of "dense" in "dense_12". */
static gsize
measure_kind (const char *label)
{
  gsize length = strlen (label);

  while (length > 0 && (g_ascii_isdigit (label[length - 1]) || label[length - 1] == '_'))
    length--;
  return length;
}

static gboolean
are_of_one_kind (const PvItem *a, const PvItem *b)
{
  gsize length = measure_kind (a->label);

  return a->fold == PV_FOLD_LAYER && b->fold == PV_FOLD_LAYER && length == measure_kind (b->label)
         && strncmp (a->label, b->label, length) == 0;
}

/* The one that covers the most children, and of those the one with the shortest period. */
static Repeat
find_repeat (const PvTree *tree, const PvItem *group)
{
  const guint *children = group->children;
  Repeat best = { 0 };

  for (guint period = 1; period <= MAX_PERIOD; period++)
    for (guint first = 0, end = period; end < group->n_children; end++)
      {
        guint n_blocks = (end + 1 - first) / period;

        if (!are_of_one_kind (&tree->items[children[end - period]], &tree->items[children[end]]))
          first = end + 1 - period;
        else if (n_blocks > 1 && n_blocks * period > best.n_blocks * best.period)
          best = (Repeat){ .first = first, .period = period, .n_blocks = n_blocks };
      }
  return best;
}

static void
form_blocks (PvRegrouping *self, guint item, Repeat repeat)
{
  const guint *children = self->tree->items[item].children + repeat.first;

  for (guint block = 0; block < repeat.n_blocks; block++)
    {
      g_autofree char *label = g_strdup_printf (_ ("block %u"), block + 1);
      guint group = pv_regrouping_add_group (self, item, label, PV_FOLD_BLOCK);

      for (guint i = 0; i < repeat.period; i++)
        pv_regrouping_edit (self, *children++)->parent = group;
    }
}

void
pv_fold_repeats (PvRegrouping *self)
{
  for (guint item = 0; item < self->tree->n_items; item++)
    {
      const PvItem *group = &self->tree->items[item];
      Repeat repeat;

      if (group->n_children < MIN_CHILDREN || !pv_tree_holds_layers (self->tree, group))
        continue;

      /* A few that repeat among many that do not are more likely chance than blocks. */
      repeat = find_repeat (self->tree, group);
      if (repeat.period > 1 && 2 * repeat.n_blocks * repeat.period > group->n_children)
        form_blocks (self, item, repeat);
    }
}

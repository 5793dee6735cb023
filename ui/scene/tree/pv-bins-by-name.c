/* Keras spells its structure out in flat names: conv2_block1_add and conv2_block2_out are both of conv2. */
#include <string.h>

#include "ui/scene/tree/pv-tree-private.h"

#define SEPARATORS "_./:- "
#define MAX_SHARE_CUT 0.25
#define MIN_MEMBERS 3

gsize
pv_labels_measure_shared (const char *a, const char *b, gsize most)
{
  gsize shared = 0;

  for (gsize i = 0; i < most && a[i] && a[i] == b[i]; i++)
    if (strchr (SEPARATORS, a[i]))
      shared = i + 1;
  return shared;
}

/* The first word after @start. NULL if only a serial number follows: AddN_7 is no part of AddN. */
static char *
dup_stem (const char *label, gsize start)
{
  const char *end = label + start + strcspn (label + start, SEPARATORS);

  return end[strspn (end, SEPARATORS G_CSET_DIGITS)] ? g_strndup (label, (gsize) (end - label)) : NULL;
}

static gboolean
cuts_few_edges (const PvTree *tree, const PvItem *group, const guint *bins)
{
  guint n_edges = 0, n_cut = 0;

  for (guint i = 0; i < group->n_links; i++)
    {
      const PvLink *link = &tree->links[group->links[i]];

      if (link->is_set_aside)
        continue;
      n_edges += link->n_edges;
      if (bins[tree->items[link->from].position] != bins[tree->items[link->to].position])
        n_cut += link->n_edges;
    }
  return n_cut <= MAX_SHARE_CUT * n_edges;
}

gboolean
pv_bin_by_name (const PvTree *tree, const PvItem *group, guint *bins)
{
  g_autoptr (GHashTable) by_stem = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint *sizes = g_new0 (guint, group->n_children);
  gsize shared = G_MAXSIZE;
  guint n_bins = 0;

  for (guint i = 0; i < group->n_children; i++)
    {
      if (tree->items[group->children[i]].is_automatic)
        return FALSE;
      shared = pv_labels_measure_shared (tree->items[group->children[0]].label,
                                         tree->items[group->children[i]].label, shared);
    }

  for (guint i = 0; i < group->n_children; i++)
    {
      g_autofree char *stem = dup_stem (tree->items[group->children[i]].label, shared);
      gpointer first;

      bins[i] = i;
      if (stem && g_hash_table_lookup_extended (by_stem, stem, NULL, &first))
        bins[i] = GPOINTER_TO_UINT (first);
      else if (stem)
        g_hash_table_insert (by_stem, g_steal_pointer (&stem), GUINT_TO_POINTER (i));
      sizes[bins[i]]++;
    }
  for (guint i = 0; i < group->n_children; i++)
    {
      if (sizes[bins[i]] < MIN_MEMBERS)
        bins[i] = i;
      n_bins += bins[i] == i;
    }
  return n_bins > 1 && n_bins <= group->n_children / 2 && cuts_few_edges (tree, group, bins);
}

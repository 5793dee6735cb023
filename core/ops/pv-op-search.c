#include "core/ops/pv-op-search.h"

#include <string.h>

#include "core/ops/pv-op.h"

typedef struct
{
  PvOpEntry entry;
  int rank;
} Match;

typedef struct
{
  const PvOpSet *ops;
  const char *text;
  GStrv words;
  gboolean needs_input;
} Query;

/* How closely a name matches the query, closest first. */
enum
{
  RANK_NO_MATCH = -1,
  RANK_WHOLE_NAME,
  RANK_START,
  RANK_ANYWHERE,
};

/* Without a query, the names of internal ops come last. */
static int
rank_name (const char *name, GStrv words)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  for (guint i = 0; words[i]; i++)
    if (!strstr (lower, words[i]))
      return RANK_NO_MATCH;
  if (!words[0])
    return name[0] == '_' ? RANK_ANYWHERE : RANK_WHOLE_NAME;
  if (g_str_equal (lower, words[0]))
    return RANK_WHOLE_NAME;
  return g_str_has_prefix (lower, words[0]) ? RANK_START : RANK_ANYWHERE;
}

static int
compare_matches (gconstpointer a, gconstpointer b)
{
  return ((const Match *) a)->rank - ((const Match *) b)->rank;
}

static gboolean
has_alias (const Query *query, const char *op)
{
  for (const PvOpAlias *alias = query->ops->aliases; alias && alias->word; alias++)
    if (g_str_equal (alias->op, op) && g_str_equal (alias->word, query->text))
      return TRUE;
  return FALSE;
}

static void
consider (GArray *matches, const PvOpDef *def, const PvOp *runnable, const Query *query)
{
  Match match = { .entry = { .def = def, .runnable = runnable },
                  .rank = rank_name (def->name, query->words) };

  if (has_alias (query, def->name))
    match.rank = RANK_WHOLE_NAME;
  if (match.rank != RANK_NO_MATCH && (def->prototype.n_inputs > 0 || !query->needs_input))
    g_array_append_val (matches, match);
}

static void
flush (GArray *matches, const char *heading, GArray *entries)
{
  if (matches->len > 0)
    g_array_append_vals (entries, &(PvOpEntry){ .heading = heading }, 1);
  g_array_sort (matches, compare_matches);
  for (guint i = 0; i < matches->len; i++)
    g_array_append_val (entries, g_array_index (matches, Match, i).entry);
  g_array_set_size (matches, 0);
}

GArray *
pv_op_search (const PvOpSet *ops, const char *typed, gboolean needs_input)
{
  g_autofree char *lower = g_strstrip (g_ascii_strdown (typed, -1));
  g_auto (GStrv) words = g_strsplit (lower, " ", -1);
  Query query = { .ops = ops, .text = lower, .words = words, .needs_input = needs_input };
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (PvOpEntry));

  for (const PvOpFamily *family = ops->families; family->title; family++)
    {
      for (const PvOp *op = family->ops; op->name; op++)
        if (op->summary)
          consider (matches, pv_catalogue_find (ops->catalogue, op->name), op, &query);
      if (!words[0])
        flush (matches, _ (family->title), entries);
    }
  flush (matches, _ ("Can be run"), entries);

  for (guint i = 0; i < ops->catalogue->n_defs; i++)
    {
      const PvOpDef *def = &ops->catalogue->defs[i];
      const PvOp *op = ops->find_op (def->name);

      if (!op || !op->summary)
        consider (matches, def, NULL, &query);
    }
  flush (matches, _ ("Placed, but not run"), entries);
  return entries;
}

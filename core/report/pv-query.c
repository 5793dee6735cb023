#include "core/report/pv-query.h"

#include <string.h>

#define REGEX_SIGNS "^$*+?[|\\"

typedef enum
{
  FIELD_NAME,
  FIELD_OP,
  FIELD_DEVICE,
  FIELD_ANY,
} Field;

typedef struct
{
  Field field;
  GRegex *regex;
} Word;

struct PvQuery
{
  char *text;
  GArray *words;
};

static void
clear_word (gpointer data)
{
  g_regex_unref (((Word *) data)->regex);
}

/* Moves @text past the prefix that names its field, if it has one. */
static Field
read_field (const char **text)
{
  static const char *const prefixes[] = {
    [FIELD_NAME] = "name:",
    [FIELD_OP] = "op:",
    [FIELD_DEVICE] = "device:",
  };

  for (Field field = FIELD_NAME; field < FIELD_ANY; field++)
    if (g_ascii_strncasecmp (*text, prefixes[field], strlen (prefixes[field])) == 0)
      {
        *text += strlen (prefixes[field]);
        return field;
      }
  return FIELD_ANY;
}

static gboolean
add_word (PvQuery *self, const char *text, GError **error)
{
  g_autofree char *pattern = NULL;
  Word word;

  word.field = read_field (&text);
  pattern = strpbrk (text, REGEX_SIGNS) ? g_strdup (text) : g_regex_escape_string (text, -1);
  word.regex = g_regex_new (pattern, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
  if (!word.regex)
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a whole regular expression"), text);
  g_array_append_val (self->words, word);
  return TRUE;
}

PvQuery *
pv_query_new (const char *text, GError **error)
{
  g_autoptr (PvQuery) self = g_new0 (PvQuery, 1);
  g_auto (GStrv) words = g_strsplit_set (text, " \t\r\n", -1);

  self->text = g_strstrip (g_strdup (text));
  self->words = g_array_new (FALSE, FALSE, sizeof (Word));
  g_array_set_clear_func (self->words, clear_word);
  for (guint i = 0; words[i]; i++)
    if (words[i][0] && !add_word (self, words[i], error))
      return NULL;
  return g_steal_pointer (&self);
}

void
pv_query_free (PvQuery *self)
{
  g_array_unref (self->words);
  g_free (self->text);
  g_free (self);
}

gboolean
pv_query_is_empty (const PvQuery *self)
{
  return self->words->len == 0;
}

gboolean
pv_query_matches_line (const PvQuery *self, const char *line)
{
  for (guint i = 0; i < self->words->len; i++)
    if (!g_regex_match (g_array_index (self->words, Word, i).regex, line, 0, NULL))
      return FALSE;
  return TRUE;
}

/* Ops and devices repeat, so each is tried once. */
static gboolean
matches_known (const Word *word, Field field, const char *text, GHashTable *known)
{
  gpointer answer;

  if (word->field != field && word->field != FIELD_ANY)
    return FALSE;
  if (!g_hash_table_lookup_extended (known, text, NULL, &answer))
    {
      answer = GINT_TO_POINTER (g_regex_match (word->regex, text, 0, NULL));
      g_hash_table_insert (known, (gpointer) text, answer);
    }
  return answer != NULL;
}

/* Every full name has "device" and "task" in it, so those are tried only for a word that looks like one. */
static gboolean
matches_device (const Word *word, const PvDevice *device, GHashTable *known)
{
  if (!device)
    return FALSE;
  if (matches_known (word, FIELD_DEVICE, device->label, known))
    return TRUE;
  if (!strchr (g_regex_get_pattern (word->regex), ':'))
    return FALSE;
  return matches_known (word, FIELD_DEVICE, device->full_name, known);
}

static gboolean
matches_node (const Word *word, const PvStudy *study, guint index, GHashTable *known)
{
  const PvNode *node = study->graph->nodes[index];

  if (matches_known (word, FIELD_OP, node->op, known))
    return TRUE;
  if (matches_device (word, pv_placement_get_device (study->placement, index), known))
    return TRUE;
  if (word->field != FIELD_NAME && word->field != FIELD_ANY)
    return FALSE;
  return g_regex_match (word->regex, node->name, 0, NULL);
}

static void
narrow (GArray *nodes, const Word *word, const PvStudy *study)
{
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_kept = 0;

  for (guint i = 0; i < nodes->len; i++)
    {
      guint index = g_array_index (nodes, guint, i);

      if (matches_node (word, study, index, known))
        g_array_index (nodes, guint, n_kept++) = index;
    }
  g_array_set_size (nodes, n_kept);
}

GArray *
pv_query_find_nodes (const PvQuery *self, const PvStudy *study)
{
  GArray *nodes = g_array_sized_new (FALSE, FALSE, sizeof (guint), study->graph->n_nodes);
  guint exact = pv_graph_get_shown_node (study->graph, pv_graph_find (study->graph, self->text));

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (node != exact && !pv_graph_is_helper (study->graph, node))
      g_array_append_val (nodes, node);
  for (guint i = 0; i < self->words->len; i++)
    narrow (nodes, &g_array_index (self->words, Word, i), study);
  if (exact != PV_NONE)
    g_array_prepend_val (nodes, exact);
  return nodes;
}

#include <string.h>

#include "core/base/pv-name.h"
#include "core/base/pv-text.h"
#include "core/document/pv-edit.h"
#include "core/graph/pv-value-text.h"

#define NAME_PATTERN "^[A-Za-z0-9.][A-Za-z0-9_.>-]*(/[A-Za-z0-9_.>-]+)*$"

/* Each of the scopes has its first @n_dropped bytes replaced by @prefix. */
typedef struct
{
  const PvPins *scopes;
  gsize n_dropped;
  const char *prefix;
} Move;

gboolean
pv_check_name (const char *name, GError **error)
{
  if (g_regex_match_simple (NAME_PATTERN, name, G_REGEX_DOLLAR_ENDONLY, 0))
    return TRUE;
  return pv_fail (
      error, PV_ERROR_USAGE,
      _ ("TensorFlow takes letters, digits, '_', '.' and '-' in a name, and '/' between its scopes"));
}

/* FALSE if the partner that @item names is gone. An item that names none stays as it is. */
static gboolean
map_colocation (PvValue *item, PvArena *arena, PvRenameFunc func, gpointer data)
{
  g_autofree char *name = NULL;
  g_autofree char *label = NULL;

  if (item->kind != PV_VALUE_STRING || !g_str_has_prefix (item->s, PV_COLOCATION_PREFIX))
    return TRUE;
  name = func (item->s + strlen (PV_COLOCATION_PREFIX), TRUE, data);
  if (!name)
    return FALSE;
  label = g_strconcat (PV_COLOCATION_PREFIX, name, NULL);
  *item = pv_value_from_string (label, arena);
  return TRUE;
}

static void
map_colocations (PvDraft *draft, PvNode *node, PvRenameFunc func, gpointer data)
{
  const PvValue *labels = pv_node_get_attr_of_kind (node, PV_COLOCATION_ATTR, PV_VALUE_LIST);
  PvValue *items;
  guint n_items = 0;

  if (!labels)
    return;

  items = pv_arena_new0 (draft->arena, PvValue, labels->length);
  for (guint i = 0; i < labels->length; i++)
    {
      PvValue item = labels->items[i];

      if (map_colocation (&item, draft->arena, func, data))
        items[n_items++] = item;
    }
  if (n_items > 0)
    pv_draft_set_attr (draft, node, PV_COLOCATION_ATTR,
                       (PvValue){ .kind = PV_VALUE_LIST, .length = n_items, .items = items });
  else
    pv_draft_remove_attr (draft, node, PV_COLOCATION_ATTR);
}

void
pv_edit_map_names (PvDraft *draft, PvNode *node, PvRenameFunc func, gpointer data)
{
  g_autofree char *name = func (node->name, TRUE, data);
  PvInput *inputs = pv_arena_new0 (draft->arena, PvInput, node->n_inputs);
  guint n_inputs = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_autofree char *source = node->inputs[i].node ? func (node->inputs[i].node, TRUE, data) : NULL;

      /* An input whose source is gone comes loose if it carries data, and else goes too. */
      if (source)
        inputs[n_inputs++] =
            (PvInput){ .node = pv_arena_strdup (draft->arena, source), .port = node->inputs[i].port };
      else if (i < node->n_data_inputs)
        inputs[n_inputs++] = (PvInput){ 0 };
    }
  node->name = pv_arena_strdup (draft->arena, name);
  node->inputs = inputs;
  node->n_inputs = n_inputs;
  map_colocations (draft, node, func, data);
}

static gboolean
is_moved (const Move *move, const char *name, gboolean is_node)
{
  return pv_pins_find_covering (move->scopes, name, is_node) != NULL;
}

/* When a scope is dissolved, a node that is named like it keeps its name, and the scope itself is gone. */
static char *
move_name (const char *name, gboolean is_node, gpointer data)
{
  const Move *move = data;

  if (!is_moved (move, name, is_node))
    return g_strdup (name);
  if (strlen (name) < move->n_dropped)
    return is_node ? g_strdup (name) : NULL;
  return g_strconcat (move->prefix, name + move->n_dropped, NULL);
}

static gboolean
is_touched (const Move *move, const PvNode *node)
{
  const char *partner;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i].node && is_moved (move, node->inputs[i].node, TRUE))
      return TRUE;
  for (guint cursor = 0; (partner = pv_node_next_colocation (node, &cursor));)
    if (is_moved (move, partner, TRUE))
      return TRUE;
  return is_moved (move, node->name, TRUE);
}

static PvDocument *
apply_move (const PvDocument *self, Move *move, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvDocument *document;

  for (guint i = 0; i < self->graph->n_nodes; i++)
    {
      const char *name = self->graph->nodes[i]->name;
      g_autofree char *moved = is_moved (move, name, TRUE) ? move_name (name, TRUE, move) : NULL;

      if (moved && pv_graph_find (self->graph, moved) != PV_NONE && !is_moved (move, moved, TRUE))
        {
          g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("there is already a node named '%s'"), moved);
          return NULL;
        }
      if (is_touched (move, self->graph->nodes[i]))
        pv_edit_map_names (draft, pv_draft_touch (draft, name), move_name, move);
    }

  document = pv_edit_finish (self, draft, error);
  if (document)
    pv_document_follow_names (document, move_name, move);
  return document;
}

/* The length of the name's scope, with its slash. */
static gsize
measure_scope (const char *name)
{
  const char *slash = strrchr (name, '/');

  return slash ? (gsize) (slash - name) + 1 : 0;
}

static gboolean
has_same_scope (const char *a, const char *b)
{
  return measure_scope (a) == measure_scope (b) && strncmp (a, b, measure_scope (a)) == 0;
}

PvDocument *
pv_edit_rename (const PvDocument *self, const PvPin *scope, const char *name, GError **error)
{
  g_autoptr (PvPins) scopes = pv_pins_new (scope, 1);
  Move move = { .scopes = scopes, .n_dropped = strlen (scope->scope), .prefix = name };
  PvDocument *document;

  if (!pv_check_name (name, error))
    return NULL;
  document = apply_move (self, &move, error);
  if (!document)
    return NULL;

  /* A position means nothing in another group. */
  if (!has_same_scope (name, scope->scope))
    {
      pv_positions_remove (document->positions, name, FALSE);
      pv_positions_remove (document->positions, name, TRUE);
    }
  return document;
}

static char *
dup_common_scope (const GArray *scopes)
{
  char *common = g_strdup (g_array_index (scopes, PvPin, 0).scope);

  common[measure_scope (common)] = '\0';
  for (guint i = 1; i < scopes->len; i++)
    while (!g_str_has_prefix (g_array_index (scopes, PvPin, i).scope, common))
      {
        common[strlen (common) - 1] = '\0';
        common[measure_scope (common)] = '\0';
      }
  return common;
}

/* Puts the group where its members stood, and gives them its coordinates. */
static void
enclose_positions (GHashTable *positions, Move *move, const char *group, PvPosition inset)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  PvPosition corner = { .x = G_MAXDOUBLE, .y = G_MAXDOUBLE };

  for (guint i = 0; i < pv_pins_get_n_pins (move->scopes); i++)
    for (int is_group = FALSE; is_group <= TRUE; is_group++)
      {
        g_autofree char *name = move_name (pv_pins_get_pin (move->scopes, i)->scope, TRUE, move);
        const PvPosition *member = pv_positions_get (positions, name, is_group);

        if (!member)
          continue;
        g_ptr_array_add (members, (gpointer) member);
        corner = (PvPosition){ .x = MIN (corner.x, member->x), .y = MIN (corner.y, member->y) };
      }

  for (guint i = 0; i < members->len; i++)
    {
      PvPosition *member = members->pdata[i];

      member->x -= corner.x;
      member->y -= corner.y;
    }
  if (members->len > 0)
    pv_positions_set (positions, group, TRUE,
                      (PvPosition){ .x = corner.x - inset.x, .y = corner.y - inset.y });
}

PvDocument *
pv_edit_group (const PvDocument *self, const GArray *scopes, const char *name, PvPosition inset,
               const char **group, GError **error)
{
  g_autofree char *common = dup_common_scope (scopes);
  g_autofree char *full = g_strconcat (common, name, NULL);
  g_autofree char *prefix = g_strconcat (full, "/", NULL);
  g_autoptr (PvPins) members = pv_pins_new_from_array (scopes);
  Move move = { .scopes = members, .n_dropped = strlen (common), .prefix = prefix };
  PvDocument *document;

  *group = g_intern_string (full);
  if (!pv_check_name (name, error))
    return NULL;
  document = apply_move (self, &move, error);
  if (!document)
    return NULL;

  if (!pv_positions_get (document->positions, full, TRUE))
    enclose_positions (document->positions, &move, full, inset);
  return document;
}

/* The group's own device scope passes to the nodes, which would otherwise lose it. */
static void
hand_down_pins (PvDocument *document, const char *group)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; i < pv_pins_get_n_pins (document->pins); i++)
    {
      const PvPin *pin = pv_pins_get_pin (document->pins, i);

      g_array_append_vals (pins, pin, 1);
      if (pin->node_only || !g_str_equal (pin->scope, group))
        continue;
      for (guint node = 0; node < document->graph->n_nodes; node++)
        {
          PvPin own = { .scope = document->graph->nodes[node]->name, .spec = pin->spec, .node_only = TRUE };

          if (pv_pin_covers (pin, own.scope))
            g_array_append_val (pins, own);
        }
    }
  pv_document_set_pins (document, pins);
}

/* Whether the key of a position is that of @group, or of a node or a group that lies directly in it. */
static gboolean
is_directly_in (const char *key, const char *group)
{
  const char *rest;
  const char *slash;

  if (!pv_name_is_in_scope (key, group))
    return FALSE;
  rest = key + strlen (group);
  if (rest[0] == '\0')
    return TRUE;
  slash = strchr (rest + 1, '/');
  return !slash || slash[1] == '\0';
}

static void
shift_members (GHashTable *positions, const char *group, PvPosition origin)
{
  GHashTableIter iter;
  gpointer key;
  gpointer value;

  g_hash_table_iter_init (&iter, positions);
  while (g_hash_table_iter_next (&iter, &key, &value))
    if (is_directly_in (key, group))
      {
        PvPosition *position = value;

        position->x += origin.x;
        position->y += origin.y;
      }
}

PvDocument *
pv_edit_ungroup (const PvDocument *self, const char *group, PvPosition origin, GError **error)
{
  g_autoptr (PvPins) scopes = pv_pins_new (&(PvPin){ .scope = group }, 1);
  g_autoptr (PvDocument) prepared = pv_document_copy (self);
  g_autofree char *outer = g_strndup (group, measure_scope (group));
  Move move = { .scopes = scopes, .n_dropped = strlen (group) + 1, .prefix = outer };

  hand_down_pins (prepared, group);
  shift_members (pv_document_edit_positions (prepared), group, origin);
  return apply_move (prepared, &move, error);
}

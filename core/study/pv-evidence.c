/* A log names a function's node as the function does, so without the calls round it. Each node is therefore
 * known by its name from every body that holds it, and where that is ambiguous, the body that explains most
 * of the log wins. */
#include "core/study/pv-evidence.h"

#include <string.h>

#include "core/base/pv-hash.h"
#include "core/graph/pv-reach.h"

#define SERIAL_PREFIX "/_"

typedef struct Alias Alias;
struct Alias
{
  guint node;
  guint *votes; /* for the body that the name is from */
  Alias *next;  /* of the same name */
};

typedef struct
{
  PvEvidence *evidence;
  const PvGraph *graph;
  PvArena *arena;
  GHashTable *aliases; /* name to Alias */
  GHashTable *votes;   /* scope of a body to a guint */
} Matcher;

static void
add_alias (Matcher *self, guint node, const char *scope, const char *name)
{
  Alias alias = {
    .node = node,
    .votes = g_hash_table_lookup (self->votes, scope),
    .next = g_hash_table_lookup (self->aliases, name),
  };

  if (!alias.votes)
    {
      alias.votes = pv_arena_new0 (self->arena, guint, 1);
      g_hash_table_insert (self->votes, (gpointer) scope, alias.votes);
    }
  g_hash_table_insert (self->aliases, (gpointer) name, pv_arena_memdup (self->arena, &alias, sizeof alias));
}

static void
add_aliases (Matcher *self, guint node)
{
  const char *name = self->graph->nodes[node]->name;
  g_autofree char *scope = NULL;
  gpointer kept;

  add_alias (self, node, "", name);
  if (pv_graph_is_top_level (self->graph, node))
    return;

  scope = g_strdup (name);
  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      *slash = '\0';
      if (g_hash_table_lookup_extended (self->graph->expansion->bodies, scope, &kept, NULL))
        add_alias (self, node, kept, name + (slash - scope) + 1);
    }
}

/* The length of a "/_12" at @at that is a whole part of a name, or 0. */
static gsize
measure_serial (const char *at)
{
  gsize n_digits;
  gsize length;

  if (!g_str_has_prefix (at, SERIAL_PREFIX))
    return 0;
  n_digits = strspn (at + strlen (SERIAL_PREFIX), G_CSET_DIGITS);
  length = strlen (SERIAL_PREFIX) + n_digits;
  if (n_digits == 0 || (at[length] != '/' && at[length] != '\0'))
    return 0;
  return length;
}

/* TensorFlow writes "if/then/_7/x". At the end of a name, a serial number marks a node of its own. */
static const Alias *
look_up (const Matcher *self, const char *name)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  if (g_hash_table_contains (self->aliases, name))
    return g_hash_table_lookup (self->aliases, name);
  for (const char *at = name; *at; at++)
    {
      gsize length = measure_serial (at);

      if (at[length] != '\0')
        at += length;
      g_string_append_c (plain, *at);
    }
  return g_hash_table_lookup (self->aliases, plain->str);
}

/* Optimising changes ops but keeps names. A call is logged as whatever has taken its place. */
static gboolean
suits (const Matcher *self, const PvSighting *sighting, guint node)
{
  const PvLineage *lineage;

  if (self->evidence->observation->is_of_run || sighting->op[0] == '\0')
    return TRUE;
  if (g_str_equal (sighting->op, self->graph->nodes[node]->op))
    return TRUE;
  if (!self->graph->expansion)
    return FALSE;

  lineage = pv_graph_get_lineage (self->graph, node);
  return lineage->stands_in
         && (g_str_equal (sighting->op, "NoOp") || g_str_equal (sighting->op, lineage->written->op));
}

gboolean
pv_sighting_is_internal (const PvSighting *sighting)
{
  const char *slash = strrchr (sighting->name, '/');

  return sighting->is_added || !sighting->name[0] || sighting->name[0] == '_' || sighting->op[0] == '_'
         || (slash && measure_serial (slash) > 0);
}

static void
match (Matcher *self, guint index, const Alias *first)
{
  PvEvidence *evidence = self->evidence;
  const PvSighting *sighting = &g_array_index (evidence->observation->sightings, PvSighting, index);
  guint most_votes = 0;

  for (const Alias *alias = first; alias; alias = alias->next)
    if (suits (self, sighting, alias->node))
      most_votes = MAX (most_votes, *alias->votes);

  for (const Alias *alias = first; alias; alias = alias->next)
    if (*alias->votes == most_votes && suits (self, sighting, alias->node))
      {
        evidence->nodes[index] = alias->node;
        evidence->devices[alias->node] = sighting->device;
      }
}

static void
match_all (Matcher *self)
{
  const GArray *sightings = self->evidence->observation->sightings;
  const Alias **firsts = pv_arena_new0 (self->arena, const Alias *, sightings->len);

  for (guint i = 0; i < sightings->len; i++)
    {
      const PvSighting *sighting = &g_array_index (sightings, PvSighting, i);

      firsts[i] = look_up (self, sighting->name);
      for (const Alias *alias = firsts[i]; alias; alias = alias->next)
        if (suits (self, sighting, alias->node))
          *alias->votes += 1;
    }
  for (guint i = 0; i < sightings->len; i++)
    match (self, i, firsts[i]);
}

/* A placeholder is not optimised away, but fed. */
static void
find_gone (PvEvidence *self)
{
  const PvGraph *graph = self->typing->graph;
  g_autofree guint8 *is_seen = g_new0 (guint8, graph->n_nodes + 1);

  for (guint node = 0; node < graph->n_nodes; node++)
    is_seen[node] = self->devices[node] != NULL;
  pv_graph_reach (graph, is_seen, PV_UPSTREAM, G_MAXUINT, self->is_gone);
  for (guint node = 0; node < graph->n_nodes; node++)
    if (is_seen[node] || pv_typing_has_role (self->typing, node, PV_ROLE_PLACEHOLDER))
      self->is_gone[node] = FALSE;
}

static void
match_by_aliases (PvEvidence *self)
{
  const PvGraph *graph = self->typing->graph;
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GHashTable) aliases = g_hash_table_new (pv_hash_name, g_str_equal);
  g_autoptr (GHashTable) votes = g_hash_table_new (pv_hash_name, g_str_equal);
  Matcher matcher = { .evidence = self, .graph = graph, .arena = arena, .aliases = aliases, .votes = votes };

  for (guint node = 0; node < graph->n_nodes; node++)
    if (!pv_graph_is_helper (graph, node))
      add_aliases (&matcher, node);
  match_all (&matcher);
  if (self->observation->is_of_run)
    find_gone (self);
}

static void
count_unmatched (PvEvidence *self)
{
  const GArray *sightings = self->observation->sightings;

  for (guint i = 0; i < sightings->len; i++)
    {
      if (self->nodes[i] != PV_NONE)
        continue;
      self->n_unmatched++;
      if (pv_sighting_is_internal (&g_array_index (sightings, PvSighting, i)))
        self->n_internal++;
    }
}

PvEvidence *
pv_evidence_new (PvObservation *observation, PvTyping *typing)
{
  PvEvidence *self = g_atomic_rc_box_new0 (PvEvidence);

  *self = (PvEvidence){
    .observation = pv_observation_ref (observation),
    .typing = pv_typing_ref (typing),
    .devices = g_new0 (const char *, typing->graph->n_nodes + 1),
    .is_gone = g_new0 (guint8, typing->graph->n_nodes + 1),
    .nodes = g_new (guint, observation->sightings->len),
  };
  for (guint i = 0; i < observation->sightings->len; i++)
    self->nodes[i] = PV_NONE;

  if (observation->diagnoser->match)
    observation->diagnoser->match (
        observation, typing,
        (PvMatches){ .nodes = self->nodes, .devices = self->devices, .is_gone = self->is_gone });
  else
    match_by_aliases (self);
  count_unmatched (self);
  return self;
}

PvEvidence *
pv_evidence_ref (PvEvidence *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvEvidence *self = data;

  g_free (self->nodes);
  g_free (self->is_gone);
  g_free (self->devices);
  pv_typing_unref (self->typing);
  pv_observation_unref (self->observation);
}

void
pv_evidence_unref (PvEvidence *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

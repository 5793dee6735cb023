#include "core/advice/pv-move.h"

#include <string.h>

#include "core/advice/pv-pin-space.h"
#include "core/layers/pv-layer-pins.h"
#include "core/report/pv-copy-facts.h"
#include "core/study/pv-assign.h"

/* A second move has to be this much faster to take the place of the first, which is the plainer. */
#define LEAST_ADVANTAGE 0.01

PvMove *
pv_move_new (PvStudy *study, const GArray *pins)
{
  g_autoptr (GArray) widened = g_array_copy ((GArray *) pins);
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) after = NULL;
  g_autoptr (PvDifference) difference = NULL;
  PvMove *self;

  g_return_val_if_fail (study != NULL, NULL);

  for (guint i = 0; i < widened->len; i++)
    g_array_index (widened, PvPin, i).node_only = FALSE;
  document = pv_study_add_pins (study, widened);
  after = pv_study_update (study, document);
  difference = pv_difference_new (study, after);
  if (difference->moved->len == 0 || after->placement->errors->len > 0
      || after->hazards->len > study->hazards->len)
    return NULL;
  if (!pv_study_get_prediction (study) || !pv_study_get_prediction (after))
    return NULL;

  self = g_new (PvMove, 1);
  *self = (PvMove){ .pins = g_steal_pointer (&widened),
                    .device = PV_NONE,
                    .difference = g_steal_pointer (&difference) };
  return self;
}

void
pv_move_free (PvMove *self)
{
  g_array_unref (self->pins);
  g_free (self->subject);
  pv_difference_unref (self->difference);
  g_free (self);
}

const PvSchedule *
pv_move_get_schedule (const PvMove *self)
{
  return pv_study_get_prediction (self->difference->after)->schedule;
}

double
pv_move_get_gain (const PvMove *self)
{
  return pv_study_get_prediction (self->difference->before)->schedule->makespan
         - pv_move_get_schedule (self)->makespan;
}

PvDocument *
pv_move_apply (const PvMove *self, const PvStudy *study)
{
  return pv_study_add_pins (study, self->pins);
}

static gboolean
is_better (const PvMove *self, const PvMove *other)
{
  const PvSchedule *own = pv_move_get_schedule (self);
  const PvSchedule *others = pv_move_get_schedule (other);

  if (own->overflow != others->overflow)
    return own->overflow < others->overflow;
  return own->makespan < (1 - LEAST_ADVANTAGE) * others->makespan;
}

PvMove *
pv_move_choose (PvMove *first, PvMove *second)
{
  gboolean takes_second = !first || (second && is_better (second, first));
  g_autoptr (PvMove) loser = takes_second ? first : second;

  return takes_second ? second : first;
}

/* Moving a node that only hands a value on would just move the copy, so this goes back to where the value is.
 */
static guint
find_origin (const PvStudy *study, guint node, guint8 *is_chosen)
{
  for (;;)
    {
      const PvNodeTypes *types = &study->typing->node_types[node];
      const PvEdge *input = types->n_inputs == 1 ? pv_graph_get_input (study->graph, node, 0) : NULL;

      is_chosen[node] = TRUE;
      if (!input || is_chosen[input->from]
          || study->placement->devices[input->from] != study->placement->devices[node])
        return node;
      if (!(types->roles & PV_ROLE_IDENTITY) && types->inputs[0].dtype != PV_DTYPE_RESOURCE)
        return node;
      node = input->from;
    }
}

static void
add_colocated (const PvStudy *study, guint8 *is_chosen)
{
  g_autofree guint8 *is_group_chosen = g_new0 (guint8, study->graph->n_nodes + 1);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    is_group_chosen[study->placement->groups[node]] |= is_chosen[node];
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (is_group_chosen[study->placement->groups[node]] && study->placement->requests[node][0])
      is_chosen[node] = TRUE;
}

static void
set_specs (GArray *pins, const PvStudy *study, guint device)
{
  const char *spec = g_intern_string (pv_assign_get_spec (study, pins, &study->machine->devices[device]));

  for (guint i = 0; i < pins->len; i++)
    g_array_index (pins, PvPin, i).spec = spec;
}

static gboolean
lies_in_other (GHashTable *names, const char *name)
{
  g_autofree char *scope = g_strdup (name);

  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      *slash = '\0';
      if (g_hash_table_contains (names, scope))
        return TRUE;
    }
  return FALSE;
}

/* A new array of PvPin without specs. */
static GArray *
list_scopes (const PvStudy *study, const guint8 *is_chosen)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *pins = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (is_chosen[node] && !pv_graph_is_helper (study->graph, node))
      g_hash_table_add (names, (gpointer) study->graph->nodes[node]->name);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvPin pin = { .scope = study->graph->nodes[node]->name, .spec = "" };

      if (is_chosen[node] && g_hash_table_contains (names, pin.scope) && !lies_in_other (names, pin.scope))
        g_array_append_val (pins, pin);
    }
  return pins;
}

/* Takes @subject. NULL unless @node then gets to @device. */
static PvMove *
new_move_to (PvStudy *study, GArray *scopes, guint node, guint device, char *subject)
{
  g_autofree char *owned = subject;
  g_autoptr (PvMove) self = NULL;

  set_specs (scopes, study, device);
  self = pv_move_new (study, scopes);
  if (!self || self->difference->after->placement->devices[node] != device)
    return NULL;
  self->subject = g_steal_pointer (&owned);
  self->device = device;
  return g_steal_pointer (&self);
}

static char *
describe_subject (const char *name, guint n_others)
{
  if (n_others == 0)
    return g_strdup_printf (_ ("'%s'"), name);
  return g_strdup_printf (_ ("'%s' and %u more"), name, n_others);
}

static PvMove *
move_nodes (PvStudy *study, const GArray *nodes, gboolean with_origin, guint device)
{
  g_autofree guint8 *is_chosen = g_new0 (guint8, study->graph->n_nodes + 1);
  guint first = g_array_index (nodes, guint, 0);
  guint named = with_origin ? find_origin (study, first, is_chosen) : first;
  g_autofree char *name = pv_study_dup_short_name (study, named);
  g_autoptr (GArray) scopes = NULL;

  for (guint i = 0; i < nodes->len; i++)
    is_chosen[g_array_index (nodes, guint, i)] = TRUE;
  add_colocated (study, is_chosen);
  scopes = list_scopes (study, is_chosen);
  return new_move_to (study, scopes, first, device, describe_subject (name, nodes->len - 1));
}

/* NULL unless all of @nodes lie in one layer, which @other_end does not. */
static PvMove *
move_layer (PvStudy *study, const GArray *nodes, guint other_end, guint device)
{
  const PvLayerMap *layers = pv_study_get_layers (study);
  guint link = pv_layer_map_get_link_of (layers, g_array_index (nodes, guint, 0));
  g_autofree guint8 *is_chosen = g_new0 (guint8, layers->n_layers);
  g_autoptr (GArray) scopes = NULL;

  if (link == PV_NONE || link == pv_layer_map_get_link_of (layers, other_end))
    return NULL;
  for (guint i = 1; i < nodes->len; i++)
    if (pv_layer_map_get_link_of (layers, g_array_index (nodes, guint, i)) != link)
      return NULL;

  is_chosen[layers->chain[link]] = TRUE;
  scopes = pv_layer_map_list_pins (layers, is_chosen, study->placement->requests, "");
  return new_move_to (study, scopes, g_array_index (nodes, guint, 0), device,
                      describe_subject (pv_layer_map_get_link (layers, link)->title, 0));
}

PvMove *
pv_move_new_for_copy (PvStudy *study, const PvCopy *copy, PvCopyEnd end)
{
  g_autoptr (GArray) consumers = pv_copy_list_consumers (copy, study);
  g_autoptr (GArray) producers = g_array_new (FALSE, FALSE, sizeof (guint));
  guint producer = pv_copy_get_producer (copy, study);

  g_return_val_if_fail (end < PV_N_COPY_ENDS, NULL);

  while (copy->in_step && consumers->len > 0
         && !study->step->runs[g_array_index (consumers, guint, consumers->len - 1)])
    g_array_set_size (consumers, consumers->len - 1);
  if (copy->from == copy->to || (end == PV_COPY_END_CONSUMERS && consumers->len == 0))
    return NULL;

  if (end == PV_COPY_END_CONSUMERS)
    return pv_move_choose (move_layer (study, consumers, producer, copy->from),
                           move_nodes (study, consumers, FALSE, copy->from));

  g_array_append_val (producers, producer);
  if (consumers->len == 0)
    return move_nodes (study, producers, TRUE, copy->to);
  return pv_move_choose (move_layer (study, producers, g_array_index (consumers, guint, 0), copy->to),
                         move_nodes (study, producers, TRUE, copy->to));
}

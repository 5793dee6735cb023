/* What moving a part of a training graph means, beyond the pin on the part itself. */
#include <string.h>

#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"
#include "core/base/pv-text.h"
#include "core/layers/pv-layer-pins.h"
#include "core/study/pv-assign.h"

#define MAX_TWINS_NAMED 3

/* Whether one of the @chosen scopes has its gradient under @forward, a name without the gradients' own scope.
 * The gradient of "a/b" lies under "a/b" if that is a scope, and "a/b_grad" if a node. Spoils @forward. */
static gboolean
is_twin_of_chosen (GString *forward, GHashTable *chosen)
{
  const PvPin *scope = g_hash_table_lookup (chosen, forward->str);

  if (scope && !scope->node_only)
    return TRUE;
  if (!g_str_has_suffix (forward->str, PV_GRADIENT_SUFFIX))
    return FALSE;
  g_string_truncate (forward, forward->len - strlen (PV_GRADIENT_SUFFIX));
  return g_hash_table_contains (chosen, forward->str);
}

/* Returns the twin that holds the node, or NULL. @longest is the length of the longest of the @chosen. */
static const char *
add_twins_of_node (const char *name, GHashTable *chosen, gsize longest, GHashTable *twins, GString *scratch)
{
  gsize start = pv_name_measure_gradient_scope (name);

  if (start == 0)
    return NULL;

  for (gsize end = start; name[end] != '\0';)
    {
      end += strcspn (name + end + 1, "/") + 1;
      if (end - start > longest + strlen (PV_GRADIENT_SUFFIX))
        return NULL;

      g_string_truncate (scratch, 0);
      g_string_append_len (scratch, name + start, (gssize) (end - start));
      if (is_twin_of_chosen (scratch, chosen))
        {
          char *twin = g_strndup (name, end);

          g_hash_table_add (twins, twin);
          return twin;
        }
    }
  return NULL;
}

static void
add_twins (const PvGraph *graph, GArray *scopes)
{
  g_autoptr (GHashTable) chosen = g_hash_table_new (pv_hash_name, g_str_equal);
  g_autoptr (GHashTable) twins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autoptr (GList) sorted = NULL;
  const char *latest = NULL;
  gsize longest = 0;

  for (guint i = 0; i < scopes->len; i++)
    {
      PvPin *scope = &g_array_index (scopes, PvPin, i);

      g_hash_table_insert (chosen, (gpointer) scope->scope, scope);
      longest = MAX (longest, strlen (scope->scope));
    }
  for (guint i = 0; i < graph->n_nodes; i++)
    if (!latest || !pv_name_is_in_scope (graph->nodes[i]->name, latest))
      latest = add_twins_of_node (graph->nodes[i]->name, chosen, longest, twins, scratch);

  sorted = g_list_sort (g_hash_table_get_keys (twins), (GCompareFunc) strcmp);
  for (const GList *twin = sorted; twin; twin = twin->next)
    if (!g_hash_table_contains (chosen, twin->data))
      g_array_append_vals (scopes, &(PvPin){ .scope = g_intern_string (twin->data) }, 1);
}

/* Adds the scopes that hold the rest of the layers among @scopes, and then the twins of whatever else they
 * hold. */
static void
add_other_parts (const PvStudy *study, GArray *scopes)
{
  const PvLayerMap *layers = pv_study_get_layers (study);
  g_autofree guint8 *is_chosen = pv_layer_map_find_in_scopes (layers, scopes);
  g_autoptr (GArray) parts = NULL;
  g_autoptr (PvPins) so_far = NULL;

  add_twins (study->graph, scopes);
  if (!is_chosen)
    return;

  so_far = pv_pins_new_from_array (scopes);
  parts = pv_layer_map_list_pins (layers, is_chosen, study->placement->requests, "");
  for (guint i = 0; i < parts->len; i++)
    {
      const PvPin *part = &g_array_index (parts, PvPin, i);

      if (!pv_pins_find_covering (so_far, part->scope, part->node_only))
        g_array_append_vals (scopes, part, 1);
    }
}

void
pv_assign_note_twins (const PvStudy *study, const GArray *pins, GPtrArray *notes)
{
  g_autoptr (GArray) with_twins = g_array_copy ((GArray *) pins);
  g_autoptr (GPtrArray) left = g_ptr_array_new ();
  g_autofree char *list = NULL;

  add_twins (study->graph, with_twins);
  for (guint i = pins->len; i < with_twins->len; i++)
    {
      const char *twin = g_array_index (with_twins, PvPin, i).scope;

      if (!pv_pins_find_covering (study->document->pins, twin, FALSE))
        g_ptr_array_add (left, (gpointer) twin);
    }
  list = pv_text_list (left, MAX_TWINS_NAMED);
  if (left->len > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (
            _ ("Gradients do not follow a pin. To move them too, pin %s as well, or use --layer."), list));
}

static gboolean
is_served (const PvStudy *study, guint node)
{
  const PvDevice *device = pv_placement_get_device (study->placement, node);

  return device && pv_typing_has_role (study->typing, node, PV_ROLE_PARAMETER)
         && g_str_equal (pv_device_name_get_job (&device->name), "ps");
}

/* By colocation group: whether it has a variable on a server, and none that the user chose by itself, which
 * is meant to move. */
static guint8 *
find_staying_groups (const PvStudy *study, const GArray *scopes)
{
  guint8 *stays = g_new0 (guint8, study->graph->n_nodes + 1);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (is_served (study, node))
      stays[study->placement->groups[node]] = TRUE;
  for (guint i = 0; i < scopes->len; i++)
    {
      guint node = pv_graph_find (study->graph, g_array_index (scopes, PvPin, i).scope);

      if (node != PV_NONE && is_served (study, node))
        stays[study->placement->groups[node]] = FALSE;
    }
  return stays;
}

/* For the variables, or else for the nodes that are colocated with one, unless the pins so far hold them. */
static void
add_holds (const PvStudy *study, const guint8 *stays, gboolean variables, GArray *holds)
{
  g_autoptr (PvPins) so_far = pv_pins_new_from_array (holds);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const PvNode *candidate = study->graph->nodes[node];
      const PvPin *held;
      PvPin hold;

      if (!stays[node])
        continue;
      if (variables && !is_served (study, node))
        continue;
      if (!variables && !pv_node_get_attr (candidate, PV_COLOCATION_ATTR))
        continue;

      hold = (PvPin){
        .scope = candidate->name,
        .spec = pv_placement_get_device (study->placement, node)->full_name,
        .node_only = !variables,
      };
      held = pv_pins_find_covering (so_far, candidate->name, TRUE);
      if (!held || held->spec != hold.spec)
        g_array_append_val (holds, hold);
    }
}

/* Pins that keep the scopes' variables where they are. */
static GArray *
hold_variables (const PvStudy *study, const GArray *scopes)
{
  GArray *holds = g_array_new (FALSE, FALSE, sizeof (PvPin));
  g_autofree guint8 *group_stays = NULL;
  g_autofree guint8 *stays = NULL;

  if (!study->machine->has_several_tasks)
    return holds;

  group_stays = find_staying_groups (study, scopes);
  stays = pv_requests_find_covered (study->graph, scopes);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    stays[node] &= group_stays[study->placement->groups[node]];
  add_holds (study, stays, TRUE, holds);
  add_holds (study, stays, FALSE, holds);
  return holds;
}

PvMoveFlags
pv_assign_get_move_choices (const PvStudy *study, const GArray *scopes)
{
  g_autoptr (GArray) whole = g_array_copy ((GArray *) scopes);
  g_autoptr (GArray) holds = hold_variables (study, scopes);
  PvMoveFlags choices = 0;

  add_other_parts (study, whole);
  if (whole->len > scopes->len)
    choices |= PV_MOVE_WHOLE_LAYERS;
  if (holds->len > 0)
    choices |= PV_MOVE_VARIABLES;
  return choices;
}

PvDocument *
pv_assign_move (const PvStudy *study, const GArray *scopes, const char *spec, PvMoveFlags flags)
{
  g_autoptr (GArray) moved = g_array_copy ((GArray *) scopes);
  g_autoptr (GArray) holds = NULL;
  g_autoptr (GArray) pins = NULL;
  PvDocument *document;

  if (flags & PV_MOVE_WHOLE_LAYERS)
    add_other_parts (study, moved);
  document = pv_assign (study, moved, spec);

  if (flags & PV_MOVE_VARIABLES)
    return document;

  /* Under ps_tasks, a variable that asks for nothing finds its server by itself. */
  if (spec[0] == '\0' && pv_settings_get (&document->settings, PV_SETTING_PARAMETER_SERVERS) > 0)
    return document;

  holds = hold_variables (study, moved);
  pins = pv_pins_dup_array (document->pins);
  pv_document_set_pins (document, g_array_append_vals (pins, holds->data, holds->len));
  return document;
}

PvDocument *
pv_assign_choose (const PvStudy *study, const GArray *scopes, guint device, PvMoveFlags flags)
{
  const char *spec = "";

  g_return_val_if_fail (device == PV_NONE || device < study->machine->n_devices, NULL);

  if (device != PV_NONE)
    spec = pv_assign_get_spec (study, scopes, &study->machine->devices[device]);
  return pv_assign_move (study, scopes, spec, flags);
}

#include "core/advice/pv-pin-space.h"

#include <string.h>

PvDocument *
pv_study_add_pins (const PvStudy *study, const GArray *pins)
{
  g_autoptr (GArray) all = pv_pins_dup_array (study->document->pins);
  PvDocument *document = pv_document_copy (study->document);

  if (pins->len > 0)
    pv_document_set_pins (document, g_array_append_vals (all, pins->data, pins->len));
  return document;
}

PvPlacement *
pv_study_place_with (const PvStudy *study, const GArray *pins)
{
  g_autoptr (PvDocument) document = pv_study_add_pins (study, pins);

  return pv_study_place (study, document);
}

/* Among several tasks, a scope without one lets variables stay on their servers. */
static void
list_specs (PvPinSpace *self)
{
  const PvMachine *machine = self->study->machine;

  g_ptr_array_add (self->specs, NULL);
  for (guint device = 0; device < machine->n_devices && machine->has_several_tasks; device++)
    g_ptr_array_add (self->specs, (gpointer) machine->devices[device].full_name);
  for (guint device = 0; device < machine->n_devices; device++)
    {
      const char *spec = g_intern_string (strstr (machine->devices[device].full_name, "/device:"));

      if (!g_ptr_array_find (self->specs, spec, NULL))
        g_ptr_array_add (self->specs, (gpointer) spec);
    }
  self->n_exact = machine->n_devices;
}

/* A request that the rules honour is kept. Where they have to overrule one, the node stays where they put it.
 */
static PvDeviceSet
find_fitting_devices (const PvPlacement *rules, guint node)
{
  PvDeviceSet assigned = PV_DEVICE_BIT (rules->devices[node]);
  PvDeviceSet fitting = 0;
  PvDeviceName request;

  pv_device_name_parse (rules->requests[node], &request);
  for (guint device = 0; device < rules->machine->n_devices; device++)
    if (!pv_device_name_clashes (&rules->machine->devices[device].name, &request))
      fitting |= PV_DEVICE_BIT (device);
  return (fitting & assigned) ? fitting : assigned;
}

/* Under a function, a saver has no say, and the helpers that pass a variable on only repeat where it is. */
static gboolean
has_wish (const PvStudy *study, guint node)
{
  const PvInvocation *invocation = study->placement->invocation;
  const PvNodeTypes *types = &study->typing->node_types[node];

  if (!study->placement->requests[node][0] || pv_invocation_leaves_out (invocation, node))
    return FALSE;
  return !invocation || !pv_graph_is_helper (study->graph, node) || types->n_outputs == 0
         || types->outputs[0].dtype != PV_DTYPE_RESOURCE;
}

/* By group: the devices that all its members are content with. */
static PvDeviceSet *
find_wishes (const PvStudy *study)
{
  const PvWorkload *workload = pv_study_get_workload (study);
  PvDeviceSet *wishes = g_new (PvDeviceSet, study->graph->n_nodes + 1);

  memset (wishes, 0xff, study->graph->n_nodes * sizeof (PvDeviceSet));
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint task = workload->tasks[node];
      PvDeviceSet *wish = &wishes[study->placement->groups[node]];

      if (has_wish (study, node))
        *wish &= find_fitting_devices (pv_placement_get_original (study->placement), node);
      if (task == PV_NONE)
        continue;
      for (guint device = 0; device < workload->n_devices; device++)
        if (isinf (workload->times[device][task]))
          *wish &= ~PV_DEVICE_BIT (device);
    }
  return wishes;
}

static PvPlacement *
place_all_under (const PvPinSpace *self, guint label)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvPin pin = { .scope = "", .spec = self->specs->pdata[label] };

  if (label == PV_NO_LABEL)
    return pv_placement_ref ((PvPlacement *) pv_placement_get_original (self->study->placement));
  g_array_append_val (pins, pin);
  return pv_study_place_with (self->study, pins);
}

static void
try_label (PvPinSpace *self, guint label, const PvDeviceSet *wishes)
{
  const PvStudy *study = self->study;
  g_autoptr (PvPlacement) placement = place_all_under (self, label);

  self->outcomes[label] = pv_arena_new0 (self->arena, guint8, study->graph->n_nodes);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint device = placement->devices[node];
      gboolean is_allowed =
          device != PV_NONE && (wishes[study->placement->groups[node]] & PV_DEVICE_BIT (device));

      self->outcomes[label][node] = is_allowed ? (guint8) device : PV_BARRED;
      if (is_allowed)
        self->allowed[node] |= PV_DEVICE_BIT (device);
    }
}

/* A node may also stay where the rules have a reason to put it, or if no usable device can take it. */
static void
bar_unusable_devices (PvPinSpace *self)
{
  const PvStudy *study = self->study;
  const PvPlacement *rules = pv_placement_get_original (study->placement);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvDeviceSet limited = self->allowed[node] & self->usable;

      if (limited == 0 || !study->step->runs[node] || pv_graph_is_helper (study->graph, node))
        continue;
      if (rules->devices[node] != study->machine->preferred[0])
        limited |= PV_DEVICE_BIT (rules->devices[node]);
      self->allowed[node] = limited;
      for (guint label = 0; label < self->specs->len; label++)
        if (self->outcomes[label][node] != PV_BARRED
            && !(limited & PV_DEVICE_BIT (self->outcomes[label][node])))
          self->outcomes[label][node] = PV_BARRED;
    }
}

static const PvSlot *
get_output_of_source (const PvStudy *study, guint node)
{
  const PvNodeTypes *types = &study->typing->node_types[node];

  return types->n_inputs == 0 && types->n_outputs == 1 ? &types->outputs[0] : NULL;
}

static gboolean
is_anchor (const PvStudy *study, guint node)
{
  const PvSlot *output = get_output_of_source (study, node);

  return output
         && (output->is_ref || pv_invocation_is_argument (study->placement->invocation, node)
             || output->dtype == PV_DTYPE_RESOURCE);
}

static PvPinInfluence
find_influence (const PvStudy *study, guint node, guint n_members, gboolean has_anchor)
{
  const PvEdge *input = pv_graph_get_input (study->graph, node, 0);

  if (is_anchor (study, node))
    return PV_INFLUENCE_ANCHOR;
  if (has_anchor
      && (pv_settings_get (&study->document->settings, PV_SETTING_LENIENCE)
          || !pv_node_get_attr (study->graph->nodes[node], PV_COLOCATION_ATTR)))
    return PV_INFLUENCE_YIELDING;
  if (n_members == 1 && get_output_of_source (study, node))
    return PV_INFLUENCE_FOLLOWS_CONSUMERS;
  if (n_members == 1 && pv_typing_has_role (study->typing, node, PV_ROLE_METADATA) && input
      && !get_output_of_source (study, input->from))
    return PV_INFLUENCE_FOLLOWS_INPUT;
  return PV_INFLUENCE_EQUAL;
}

static void
find_influences (PvPinSpace *self)
{
  const PvStudy *study = self->study;
  const guint *groups = study->placement->groups;
  g_autofree guint *n_members = g_new0 (guint, study->graph->n_nodes + 1);
  g_autofree guint8 *has_anchor = g_new0 (guint8, study->graph->n_nodes + 1);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint group = groups[node];
      gboolean is_first_anchor = is_anchor (study, node) && !has_anchor[group];

      if (n_members[group] == 0 || is_first_anchor)
        self->leaders[group] = node;
      if (is_first_anchor)
        has_anchor[group] = TRUE;
      n_members[group]++;
    }
  for (guint node = 0; node < study->graph->n_nodes; node++)
    self->influences[node] =
        (guint8) find_influence (study, node, n_members[groups[node]], has_anchor[groups[node]]);
}

PvPinSpace *
pv_pin_space_new (const PvStudy *study, PvDeviceSet usable, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvPinSpace) self = g_new0 (PvPinSpace, 1);
  g_autofree PvDeviceSet *wishes = find_wishes (study);

  self->study = study;
  self->usable = usable;
  self->tree = pv_scope_tree_new (study->graph);
  self->specs = g_ptr_array_new ();
  self->arena = pv_arena_new (NULL);
  list_specs (self);
  self->outcomes = pv_arena_new0 (self->arena, guint8 *, self->specs->len);
  self->allowed = pv_arena_new0 (self->arena, PvDeviceSet, study->graph->n_nodes);
  self->leaders = pv_arena_new0 (self->arena, guint, study->graph->n_nodes);
  self->influences = pv_arena_new0 (self->arena, guint8, study->graph->n_nodes);
  for (guint label = 0; label < self->specs->len; label++)
    {
      if (!pv_progress_sink_report (progress, N_ ("Searching"), 0, error))
        return NULL;
      try_label (self, label, wishes);
    }
  bar_unusable_devices (self);
  find_influences (self);
  return g_steal_pointer (&self);
}

void
pv_pin_space_free (PvPinSpace *self)
{
  pv_arena_unref (self->arena);
  g_ptr_array_unref (self->specs);
  pv_scope_tree_free (self->tree);
  g_free (self);
}

gboolean
pv_pin_space_allows_all (const PvPinSpace *self, const PvPlacement *placement)
{
  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    if (!pv_pin_space_allows (self, placement, node))
      return FALSE;
  return TRUE;
}

/* PV_BARRED if the node has no consumers, or they are on different devices. */
static guint
find_device_of_consumers (const PvGraph *graph, guint node, const guint8 *devices)
{
  PvEdgeList out = pv_graph_get_out_edges (graph, node);

  if (out.n == 0)
    return PV_BARRED;
  for (guint i = 1; i < out.n; i++)
    if (devices[out.items[i]->to] != devices[out.items[0]->to])
      return PV_BARRED;
  return devices[out.items[0]->to];
}

guint
pv_pin_space_follow (const PvPinSpace *self, guint node, const guint8 *devices)
{
  const PvGraph *graph = self->study->graph;
  guint device = PV_BARRED;

  if (self->influences[node] == PV_INFLUENCE_FOLLOWS_INPUT)
    device = devices[pv_graph_get_in_edges (graph, node).items[0]->from];
  else if (self->influences[node] == PV_INFLUENCE_FOLLOWS_CONSUMERS)
    device = find_device_of_consumers (graph, node, devices);
  if (device != PV_BARRED && (self->allowed[node] & PV_DEVICE_BIT (device)))
    return device;

  for (guint i = 0; i < self->study->machine->n_devices; i++)
    if (self->allowed[node] & PV_DEVICE_BIT (self->study->machine->preferred[i]))
      return self->study->machine->preferred[i];
  g_assert_not_reached ();
}

GArray *
pv_pin_space_list_pins (const PvPinSpace *self, const PvSpecId *labels)
{
  GArray *pins = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint scope = 0; scope < self->tree->n; scope++)
    if (labels[scope] != PV_NO_LABEL)
      {
        PvPin pin = pv_scope_tree_make_pin (self->tree, scope, self->specs->pdata[labels[scope]]);

        g_array_append_val (pins, pin);
      }
  return pins;
}

#include "core/frameworks/tensorflow/place/pv-explainer.h"
#include "core/frameworks/tensorflow/place/pv-placer-private.h"

/* Where this process knows no kernel at all, another task is trusted to have one. */
static guint
find_remote_types (const PvPlacer *self, const PvDeviceName *request)
{
  const char *wanted = pv_device_name_get_type (request);
  guint types = 0;

  if (!(pv_device_name_clashes (request, &self->machine->devices[0].name) & PV_FIELDS_OF_TASK))
    return 0;
  for (guint type = 0; type < self->machine->n_types; type++)
    if (!wanted || wanted == self->machine->types[type])
      types |= 1u << type;

  /* A type that the machine lacks still counts as supported. */
  return types ? types : 1u << PV_MAX_DEVICE_TYPES;
}

/* The typing has the answers for CPUs and GPUs ready. */
static inline PvKernelMatch
match_kernel (const PvPlacer *self, guint node, guint type)
{
  if (self->gpu_types >> type & 1)
    return self->typing->node_types[node].gpu;
  if (self->cpu_types >> type & 1)
    return self->typing->node_types[node].cpu;
  return pv_placement_find_kernel (self->result, node, type);
}

static PvSupport
find_support (const PvPlacer *self, guint node, const PvDeviceName *request)
{
  PvSupport support = { 0 };
  gboolean saw_kernel = FALSE;

  for (guint type = 0; type < self->machine->n_types; type++)
    {
      PvKernelMatch match = match_kernel (self, node, type);

      if (match.status == PV_KERNEL_ATTR_MISSING)
        return (PvSupport){ 0 };
      saw_kernel |= match.status != PV_KERNEL_NONE;
      support.types |= (guint) (match.status == PV_KERNEL_FOUND) << type;
      support.priority[type] = (gint8) (match.kernel ? match.kernel->priority : 0);
    }
  if (!saw_kernel)
    support.types = find_remote_types (self, request);
  return support;
}

static const PvSlot *
get_output_of_source (const PvPlacer *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];

  return types->n_inputs == 0 && types->n_outputs == 1 ? &types->outputs[0] : NULL;
}

static gboolean
is_argument (const PvPlacer *self, guint node)
{
  return pv_invocation_is_argument (self->result->invocation, node);
}

static gboolean
is_generator (const PvPlacer *self, guint node)
{
  const PvSlot *output = get_output_of_source (self, node);

  if (pv_graph_is_compiled_call (self->graph, node))
    return pv_graph_get_lineage (self->graph, node)->written->n_data_inputs == 0
           && self->typing->node_types[node].n_outputs == 1;
  return output && !output->is_ref && !is_argument (self, node);
}

/* It is there already, whatever it asks for and whatever kernels its op has. */
static void
start_argument (PvPlacer *self, guint node)
{
  const PvDevice *device = &self->machine->devices[self->result->invocation->arguments[node].device];
  PvMember *member = &self->members[node];

  member->argument = member->asker = node;
  member->request = member->own_request = member->anchor = device->name;
  member->support = member->own_support = (PvSupport){ .types = (1u << self->machine->n_types) - 1 };
}

static void
start_members (PvPlacer *self)
{
  const char *parsed = NULL;
  gboolean is_well_formed = FALSE;
  PvDeviceName request = { 0 };

  for (guint turn = 0; turn < self->graph->n_nodes; turn++)
    {
      guint node = pv_graph_get_node_in_turn (self->graph, turn);
      PvMember *member = &self->members[node];
      const PvSlot *output;

      self->result->devices[node] = PV_NONE;
      if (!pv_placer_reaches (self, node))
        continue;

      if (parsed != self->result->requests[node])
        {
          parsed = self->result->requests[node];
          is_well_formed = pv_device_name_parse (parsed, &request);
        }
      *member = (PvMember){ .parent = node,
                            .next = node,
                            .argument = PV_NONE,
                            .device = PV_NONE,
                            .error = PV_NONE,
                            .rival = PV_NONE,
                            .host_bound = PV_NONE };
      self->result->causes[node].dropped = PV_NONE;
      if (pv_graph_is_in_compiled_body (self->graph, node))
        continue;
      if (is_argument (self, node))
        {
          start_argument (self, node);
          continue;
        }

      member->request = member->own_request = request;
      member->support = member->own_support = find_support (self, node, &request);
      member->asker = request.set ? node : PV_NONE;
      output = get_output_of_source (self, node);
      if (output && (output->is_ref || output->dtype == PV_DTYPE_RESOURCE))
        member->anchor = request;

      if (member->support.types == 0)
        pv_placer_fail_kernel (self, node);
      if (!is_well_formed)
        pv_placer_fail_malformed (self, node);
    }
}

static gboolean
is_candidate (const PvPlacer *self, const PvMember *group, const PvDeviceName *wanted, guint device)
{
  return device != PV_NONE && (group->support.types >> self->machine->devices[device].type & 1)
         && !pv_device_name_clashes (&self->machine->devices[device].name, wanted);
}

static guint
find_best_candidate (const PvPlacer *self, const PvMember *group, const PvDeviceName *wanted)
{
  const gint8 *priority = group->support.priority;
  const PvDevice *devices = self->machine->devices;
  guint best = PV_NONE, n_devices;
  const guint *likely = pv_machine_narrow (self->machine, wanted, &n_devices);

  for (guint i = 0; i < n_devices; i++)
    if ((best == PV_NONE || priority[devices[likely[i]].type] > priority[devices[best].type])
        && is_candidate (self, group, wanted, likely[i]))
      best = likely[i];
  return best;
}

/* A variable that exists before the call cannot move, even under soft placement. */
static gboolean
may_soften (const PvPlacer *self, const PvMember *group)
{
  return self->result->soft
         && (group->argument == PV_NONE
             || !pv_typing_has_role (self->typing, group->argument, PV_ROLE_VARIABLE));
}

/* Soft placement forgets the type and index in two steps, the anchor's last. It never leaves the task. */
static void
find_candidates (const PvPlacer *self, const PvMember *group, PvDecision *decision)
{
  const guint forgotten[] = { 0, PV_FIELDS_OF_DEVICE & ~group->anchor.set, PV_FIELDS_OF_DEVICE };
  guint n_tries = may_soften (self, group) ? G_N_ELEMENTS (forgotten) : 1;

  decision->wanted = group->request;
  for (guint i = 0; i < n_tries && decision->first_candidate == PV_NONE; i++)
    {
      pv_device_name_unset (&decision->wanted, forgotten[i]);
      decision->first_candidate = find_best_candidate (self, group, &decision->wanted);
    }
}

/* An Identity that nobody has an opinion about. The strings are interned, and compared as text. */
static gboolean
is_plain_identity (const PvPlacer *self, guint node, guint producer)
{
  const char *const *requests = self->result->requests;
  const char *of_producer = is_argument (self, producer) ? g_intern_static_string ("") : requests[producer];
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);

  if (out.n == 0 && self->graph->expansion && pv_graph_get_lineage (self->graph, node)->function)
    return FALSE;
  return pv_typing_has_role (self->typing, node, PV_ROLE_IDENTITY) && requests[node][0] == '\0'
         && self->graph->nodes[node]->n_inputs == 1 && out.n <= 1
         && of_producer == requests[out.n ? out.items[0]->to : node];
}

/* PV_NONE until the node has been placed. */
static guint
get_device (const PvPlacer *self, guint node)
{
  return self->result->devices[pv_graph_get_placed_node (self->graph, node)];
}

/* The neighbour that a node would like to be with, or PV_NONE. */
static guint
find_leader (const PvPlacer *self, guint node)
{
  const PvEdge *input = pv_graph_get_input (self->graph, node, 0);
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);

  if (is_generator (self, node))
    {
      for (guint i = 1; i < out.n; i++)
        if (get_device (self, out.items[i]->to) != get_device (self, out.items[0]->to))
          return PV_NONE;
      return out.n ? pv_graph_get_placed_node (self->graph, out.items[0]->to) : PV_NONE;
    }
  if (input && !pv_edge_is_control (input)
      && (pv_typing_has_role (self->typing, node, PV_ROLE_METADATA)
          || is_plain_identity (self, node, input->from)))
    return input->from;
  return PV_NONE;
}

static void
place_group (PvPlacer *self, PvMember *group, guint node)
{
  PvDecision decision = { .node = node, .first_candidate = PV_NONE, .followed = find_leader (self, node) };

  find_candidates (self, group, &decision);
  if (decision.first_candidate == PV_NONE)
    {
      pv_placer_fail_candidates (self, node);
      return;
    }

  if (decision.followed != PV_NONE
      && !is_candidate (self, group, &decision.wanted, self->result->devices[decision.followed]))
    decision.followed = PV_NONE;
  group->device =
      decision.followed != PV_NONE ? self->result->devices[decision.followed] : decision.first_candidate;
  pv_placer_record_causes (self, &decision);
}

/* In its own turn, since a follower must not see a device that its leader has yet to get. */
static void
keep_node (PvPlacer *self, guint node)
{
  self->result->devices[node] = self->earlier->devices[node];
  self->result->groups[node] = self->earlier->groups[node];
  self->result->causes[node] = self->earlier->causes[node];
}

static void
place_nodes (PvPlacer *self, gboolean generators)
{
  for (guint turn = 0; turn < self->graph->n_nodes; turn++)
    {
      guint node = pv_graph_get_node_in_turn (self->graph, turn);
      PvMember *group;

      if (is_generator (self, node) != generators || pv_graph_is_in_compiled_body (self->graph, node))
        continue;
      if (!pv_placer_reaches (self, node))
        {
          keep_node (self, node);
          continue;
        }

      group = pv_placer_get_group (self, node);
      if (group->device == PV_NONE && group->error == PV_NONE)
        place_group (self, group, node);

      self->result->devices[node] = group->device;
      self->result->groups[node] = (guint) (group - self->members);
      if (group->error != PV_NONE)
        self->result->causes[node].other = group->error;
    }
}

static void
place_compiled_bodies (PvPlacer *self)
{
  PvPlacement *result = self->result;

  for (guint node = 0; self->graph->expansion && node < self->graph->n_nodes; node++)
    {
      guint call = pv_graph_get_placed_node (self->graph, node);

      if (call == node)
        continue;
      result->devices[node] = result->devices[call];
      result->groups[node] = result->groups[call];
      result->causes[node] = (PvCause){
        .kind = result->devices[call] == PV_NONE ? PV_CAUSE_UNPLACED : PV_CAUSE_COMPILED,
        .asker = PV_NONE,
        .decider = call,
        .other = result->causes[call].other,
        .missed_type = PV_NONE,
        .dropped = PV_NONE,
      };
    }
}

PvPlacement *
pv_place (PvTyping *typing, const char **requests, PvMachine *machine, gboolean soft,
          PvInvocation *invocation, const PvPlacement *earlier)
{
  guint n_slots = typing->graph->n_nodes + 1;
  g_autoptr (PvArena) scratch = pv_arena_new (NULL);
  g_autofree guint8 *is_reached = NULL;
  PvArena *arena = pv_arena_new (NULL);
  PvPlacement *result = g_atomic_rc_box_new0 (PvPlacement);
  PvPlacer self = { .result = result,
                    .typing = typing,
                    .graph = typing->graph,
                    .machine = machine,
                    .earlier = earlier,
                    .members = pv_arena_new0 (scratch, PvMember, n_slots) };

  *result = (PvPlacement){
    .typing = pv_typing_ref (typing),
    .machine = pv_machine_ref (machine),
    .soft = soft,
    .requests = requests,
    .devices = pv_arena_new0 (arena, guint, n_slots),
    .groups = pv_arena_new0 (arena, guint, n_slots),
    .causes = pv_arena_new0 (arena, PvCause, n_slots),
    .explainer = &pv_tf_explainer,
    .errors = pv_problems_new (),
    .invocation = invocation,
    .arena = arena,
  };
  for (guint type = 0; type < machine->n_types; type++)
    {
      self.cpu_types |= (guint) g_str_equal (machine->types[type], "CPU") << type;
      self.gpu_types |= (guint) pv_device_type_is_gpu (machine->types[type]) << type;
    }
  is_reached = pv_placer_find_reach (earlier, result);
  self.is_reached = is_reached;
  start_members (&self);
  pv_placer_form_groups (&self);
  pv_placer_confine_host_data (&self);
  place_nodes (&self, FALSE);
  place_nodes (&self, TRUE);
  place_compiled_bodies (&self);
  return result;
}

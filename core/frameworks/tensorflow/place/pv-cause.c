#include "core/frameworks/tensorflow/place/pv-placer-private.h"

static gboolean
supports (const PvPlacer *self, guint node, guint type)
{
  return (self->members[node].own_support.types >> type & 1) != 0;
}

guint
pv_placer_find_member_without (PvPlacer *self, guint node, guint type)
{
  guint member = node;

  do
    {
      if (!supports (self, member, type))
        return member;
      member = self->members[member].next;
    }
  while (member != node);
  return PV_NONE;
}

static guint
find_member_preferring (const PvPlacer *self, guint node, guint type, guint over)
{
  guint member = node;

  do
    {
      if (self->members[member].own_support.priority[type] > self->members[member].own_support.priority[over])
        break;
      member = self->members[member].next;
    }
  while (member != node);
  return member;
}

static void
blame_kernel (const PvPlacer *self, PvCause *cause, guint node)
{
  cause->decider = node;
  cause->kind = pv_placement_find_kernel (self->result, node, cause->missed_type).status == PV_KERNEL_NONE
                    ? PV_CAUSE_NO_KERNEL
                    : PV_CAUSE_NO_KERNEL_FOR_TYPE;
}

/* Why the group is not on the type that its request alone would have given it. */
static void
explain_missed_type (PvPlacer *self, const PvMember *group, const PvDecision *decision, PvCause *cause)
{
  guint lacking = pv_placer_find_member_without (self, decision->node, cause->missed_type);

  if (lacking != PV_NONE)
    blame_kernel (self, cause, lacking);
  else if (group->host_bound != PV_NONE)
    {
      cause->kind = PV_CAUSE_HOST_DATA;
      cause->decider = group->host_bound;
    }
  else
    {
      cause->kind = PV_CAUSE_KERNEL_PRIORITY;
      cause->decider = find_member_preferring (
          self, decision->node, self->machine->devices[group->device].type, cause->missed_type);
    }
}

static PvCause
explain_group (PvPlacer *self, const PvMember *group, const PvDecision *decision)
{
  const PvDevice *natural = pv_machine_find (self->machine, &group->request);
  gboolean was_led_away = group->device != decision->first_candidate;
  guint leader = was_led_away ? decision->followed : PV_NONE;
  guint natural_type = natural ? natural->type : PV_NONE;
  PvCause cause = {
    .kind = group->request.set ? PV_CAUSE_REQUESTED : PV_CAUSE_DEFAULT,
    .request = group->request,
    .asker = group->asker,
    .decider = PV_NONE,
    .other = leader,
    .missed_type = natural_type,
    .softened = decision->wanted.set != group->request.set,
  };

  if (group->argument != PV_NONE && !cause.softened)
    {
      cause.kind = PV_CAUSE_ARGUMENT;
      cause.asker = group->argument;
      cause.decider = group->argument;
    }
  else if (!natural)
    cause.kind = PV_CAUSE_DEVICE_MISSING;
  else if (cause.softened || (!was_led_away && natural->type != self->machine->devices[group->device].type))
    explain_missed_type (self, group, decision, &cause);
  else if (was_led_away || (decision->followed != PV_NONE && group->asker == PV_NONE))
    {
      gboolean has_inputs = self->typing->node_types[decision->node].n_inputs > 0;

      cause.kind = has_inputs ? PV_CAUSE_FOLLOWS_INPUT : PV_CAUSE_FOLLOWS_CONSUMERS;
      cause.decider = decision->node;
      cause.other = decision->followed;
    }
  else if (group->rival != PV_NONE && !pv_device_name_has (&group->request, PV_FIELD_INDEX))
    {
      cause.kind = PV_CAUSE_REQUESTS_CLASH;
      cause.other = group->rival;
    }
  return cause;
}

/* Where a member's own facts tell the same story as the group's, they tell it better. */
static void
prefer_own_facts (const PvPlacer *self, guint node, PvCause *cause)
{
  if (cause->kind == PV_CAUSE_ARGUMENT)
    {
      if (pv_invocation_is_argument (self->result->invocation, node))
        cause->asker = cause->decider = node;
      return;
    }
  if (cause->kind != PV_CAUSE_REQUESTS_CLASH && cause->request.set
      && pv_device_name_equal (&self->members[node].own_request, &cause->request))
    cause->asker = node;
  if ((cause->kind == PV_CAUSE_NO_KERNEL || cause->kind == PV_CAUSE_NO_KERNEL_FOR_TYPE)
      && !supports (self, node, cause->missed_type))
    blame_kernel (self, cause, node);
}

void
pv_placer_record_causes (PvPlacer *self, const PvDecision *decision)
{
  PvCause shared = explain_group (self, pv_placer_get_group (self, decision->node), decision);
  guint node = decision->node;

  do
    {
      PvCause *cause = &self->result->causes[node];

      shared.tie = cause->tie;
      shared.dropped = cause->dropped;
      *cause = shared;
      prefer_own_facts (self, node, cause);
      node = self->members[node].next;
    }
  while (node != decision->node);
}

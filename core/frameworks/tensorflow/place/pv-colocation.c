#include "core/frameworks/tensorflow/place/pv-placer-private.h"

PvMember *
pv_placer_get_group (PvPlacer *self, guint node)
{
  /* Each step halves the path, for the searches that follow. */
  while (self->members[node].parent != node)
    {
      guint grandparent = self->members[self->members[node].parent].parent;

      self->members[node].parent = grandparent;
      node = grandparent;
    }
  return &self->members[node];
}

static gboolean
is_opinionated (const PvSupport *support, guint types)
{
  for (guint type = 0; type < PV_MAX_DEVICE_TYPES; type++)
    if ((types >> type & 1) && support->priority[type] != 0)
      return TRUE;
  return FALSE;
}

static gboolean
rank_alike (const PvSupport *a, const PvSupport *b, guint types)
{
  for (guint x = 0; x < PV_MAX_DEVICE_TYPES; x++)
    for (guint y = x + 1; y < PV_MAX_DEVICE_TYPES; y++)
      if ((types >> x & types >> y & 1)
          && (a->priority[x] >= a->priority[y]) != (b->priority[x] >= b->priority[y]))
        return FALSE;
  return TRUE;
}

static PvSupport
intersect (const PvSupport *survivor, const PvSupport *other)
{
  guint types = survivor->types & other->types;
  PvSupport result = { 0 };

  if (!is_opinionated (survivor, types))
    result = *other;
  else if (!is_opinionated (other, types) || rank_alike (survivor, other, types))
    result = *survivor;
  result.types = types;
  return result;
}

/* Keeps track of whose request it is, before @survivor takes the combined one. */
static void
credit_request (PvMember *survivor, const PvMember *other, const PvDeviceName *combined)
{
  gboolean survivor_lost =
      (survivor->request.set & ~combined->set) || pv_device_name_clashes (&survivor->request, combined);
  gboolean other_lost =
      (other->request.set & ~combined->set) || pv_device_name_clashes (&other->request, combined);

  if (survivor_lost && other_lost)
    survivor->rival = other->asker;
  else if (survivor_lost || survivor->asker == PV_NONE
           || (!other_lost
               && pv_device_name_count_fields (&other->request)
                      > pv_device_name_count_fields (&survivor->request)))
    {
      survivor->asker = other->asker;
      survivor->rival = other->rival;
    }
}

static gboolean
merge_constraints (PvMember *survivor, const PvMember *other, gboolean soft)
{
  PvDeviceName anchor = survivor->anchor, request = survivor->request;

  if (!pv_device_name_combine (&anchor, &other->anchor, FALSE)
      || !pv_device_name_combine (&request, &other->request, soft))
    return FALSE;

  /* As in TensorFlow, this much stays even if the kernels then keep the groups apart. */
  pv_device_name_overwrite (&request, &anchor);
  credit_request (survivor, other, &request);
  survivor->anchor = anchor;
  survivor->request = request;

  if (!(survivor->support.types & other->support.types))
    return FALSE;
  survivor->support = intersect (&survivor->support, &other->support);
  survivor->argument = MIN (survivor->argument, other->argument);
  return TRUE;
}

static void
record_tie (PvPlacer *self, guint node, PvTie tie)
{
  if (self->result->causes[node].tie.kind == PV_TIE_NONE)
    self->result->causes[node].tie = tie;
}

static void
unite (PvMember *survivor, PvMember *other)
{
  guint next = survivor->next;

  other->parent = survivor->parent;
  survivor->next = other->next;
  other->next = next;
}

/* What lies outside the call that is made has no say in where the arguments are: it goes to them if it can.
 * FALSE if the tie is an ordinary one. */
static gboolean
follow_argument (PvPlacer *self, guint x, guint y, PvTieKind kind)
{
  gboolean is_x_outside = pv_invocation_leaves_out (self->result->invocation, x);
  gboolean is_y_outside = pv_invocation_leaves_out (self->result->invocation, y);
  PvMember *leader = pv_placer_get_group (self, x);
  PvMember *follower = pv_placer_get_group (self, y);
  guint device;

  if (!is_x_outside && !is_y_outside)
    return FALSE;
  if (leader->argument == PV_NONE && follower->argument == PV_NONE)
    return is_x_outside != is_y_outside;
  if (leader->argument == PV_NONE)
    return follow_argument (self, y, x, kind);

  device = self->result->invocation->arguments[leader->argument].device;
  if (is_y_outside && follower->argument == PV_NONE && follower->error == PV_NONE
      && (follower->support.types >> self->machine->devices[device].type & 1))
    {
      unite (leader, follower);
      record_tie (self, y, (PvTie){ kind, x });
    }
  return TRUE;
}

static gboolean
join (PvPlacer *self, guint x, guint y, PvTieKind kind)
{
  PvMember *x_group = pv_placer_get_group (self, x), *y_group = pv_placer_get_group (self, y);
  PvMember *survivor = x_group->rank >= y_group->rank ? x_group : y_group;
  PvMember *other = survivor == x_group ? y_group : x_group;

  if (x_group == y_group)
    return TRUE;

  /* A group that has failed takes in others without more ado, so that one fault makes one error. */
  survivor->error = MIN (survivor->error, other->error);
  if (survivor->error == PV_NONE && !merge_constraints (survivor, other, self->result->soft))
    return FALSE;

  if (survivor->rank == other->rank)
    survivor->rank++;
  unite (survivor, other);
  record_tie (self, x, (PvTie){ kind, y });
  record_tie (self, y, (PvTie){ kind, x });
  return TRUE;
}

PvTieKind
pv_placer_classify_edge (const PvTyping *typing, const PvEdge *edge)
{
  const PvSlot *input;

  if (pv_edge_is_control (edge) || pv_graph_is_in_compiled_body (typing->graph, edge->to))
    return PV_TIE_NONE;

  input = pv_typing_get_input (typing, edge);
  if (input->dtype == PV_DTYPE_VARIANT && pv_typing_has_role (typing, edge->from, PV_ROLE_DATASET)
      && pv_typing_has_role (typing, edge->to, PV_ROLE_DATASET))
    return PV_TIE_DATASET;
  if (pv_typing_has_role (typing, edge->to, PV_ROLE_EXEMPT))
    return PV_TIE_NONE;
  if (input->is_ref)
    return PV_TIE_REFERENCE;
  return input->dtype == PV_DTYPE_RESOURCE ? PV_TIE_RESOURCE : PV_TIE_NONE;
}

static void
tie_edge (PvPlacer *self, const PvEdge *edge, PvTieKind kind)
{
  PvMember *producer = pv_placer_get_group (self, edge->from);
  PvMember *consumer = pv_placer_get_group (self, edge->to);

  if (MIN (producer->error, consumer->error) == PV_NONE
      && pv_device_name_clashes (&producer->anchor, &consumer->anchor))
    pv_placer_fail_anchors (self, edge);

  /* The consumer gives way in silence, even with soft placement off. */
  if (pv_device_name_clashes (&producer->request, &consumer->request))
    {
      consumer->request = producer->request;
      if (!consumer->anchor.set)
        consumer->asker = producer->asker;
      pv_device_name_overwrite (&consumer->request, &consumer->anchor);
    }
  if (!join (self, edge->from, edge->to, kind))
    pv_placer_fail_join (self, edge->to, (PvTie){ kind, edge->from });
}

static void
colocate (PvPlacer *self, PvColocation wish)
{
  if (follow_argument (self, wish.node, wish.holder, PV_TIE_COLOCATION))
    return;
  if (join (self, wish.node, wish.holder, PV_TIE_COLOCATION))
    return;
  if (self->result->soft)
    self->result->causes[wish.node].dropped = wish.holder;
  else
    pv_placer_fail_join (self, wish.node, (PvTie){ PV_TIE_COLOCATION, wish.holder });
}

void
pv_placer_form_groups (PvPlacer *self)
{
  for (guint i = 0; i < self->graph->n_edges; i++)
    {
      const PvEdge *edge = pv_graph_get_edge_in_turn (self->graph, i);
      PvTieKind kind =
          pv_placer_reaches (self, edge->to) ? pv_placer_classify_edge (self->typing, edge) : PV_TIE_NONE;

      if (kind != PV_TIE_NONE && !follow_argument (self, edge->from, edge->to, kind))
        tie_edge (self, edge, kind);
    }
  for (guint i = 0; i < self->typing->colocations->len; i++)
    if (pv_placer_reaches (self, g_array_index (self->typing->colocations, PvColocation, i).node))
      colocate (self, g_array_index (self->typing->colocations, PvColocation, i));
}

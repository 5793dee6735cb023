/* A reason often gives a request and then what became of it. There are over a hundred such pairs, so each
 * half is translated as a whole clause, with its own subject and verb, and a translated frame joins the two.
 */
#include "core/frameworks/tensorflow/place/pv-reason.h"

#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/place/pv-missing-kernel.h"

#define MAX_OPS_LISTED 8

static const PvNode *
get_node (const PvPlacement *self, guint node)
{
  return self->typing->graph->nodes[node];
}

static const char *
get_name (const PvPlacement *self, guint node)
{
  return pv_graph_get_shown_name (self->typing->graph, node);
}

static char *
describe_own_request (const PvPlacement *self, guint node)
{
  PvDeviceName request;

  pv_device_name_parse (self->requests[node], &request);
  return pv_device_name_describe (&request);
}

/* "MatMul has a GPU kernel for float32". */
static char *
describe_kernel (const PvPlacement *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  const char *op = pv_graph_get_shown_op (self->typing->graph, node);
  guint type = pv_placement_get_device (self, node)->type;
  const PvKernel *kernel = pv_placement_find_kernel (self, node, type).kernel;

  if (!types->prototype)
    return g_strdup_printf (_ ("the unknown op %s is assumed to run on every device type"), op);
  if (types->given)
    return g_strdup_printf (_ ("the workload gives it a time on a %s"), self->machine->types[type]);
  if (!types->def)
    return g_strdup_printf (_ ("the function %s can be called on any device"), op);
  if (!kernel)
    return g_strdup_printf (_ ("that task is trusted to have a kernel for %s"), op);

  for (guint i = 0; i < kernel->n_constraints; i++)
    {
      const PvValue *value = pv_typing_get_attr (self->typing, node, kernel->constraints[i].attr);

      if (value->kind == PV_VALUE_TYPE)
        /* Translators: a clause: "MatMul has a GPU kernel for float32". */
        return g_strdup_printf (_ ("%s has a %s kernel for %s"), op, self->machine->types[type],
                                pv_dtype_get_name (value->type));
    }
  return g_strdup_printf (_ ("%s has a %s kernel"), op, self->machine->types[type]);
}

/* "It asks for GPU:0". */
static char *
describe_request (const PvPlacement *self, guint node, const PvCause *cause)
{
  g_autofree char *request = pv_device_name_describe (&cause->request);
  g_autofree char *own = NULL;

  if (cause->asker == PV_NONE)
    /* Translators: the first clause of a sentence. %s is a device, "any GPU" or "no device". */
    return g_strdup_printf (_ ("It asks for %s"), request);

  own = describe_own_request (self, cause->asker);
  if (!g_str_equal (own, request))
    return g_strdup_printf (_ ("The requests in its group come to %s"), request);
  if (get_name (self, cause->asker) == get_name (self, node))
    return g_strdup_printf (_ ("It asks for %s"), request);
  return g_strdup_printf (_ ("'%s' asks for %s"), get_name (self, cause->asker), request);
}

/* What kept the group from the device that its request alone would have given it. */
static char *
describe_obstacle (const PvPlacement *self, guint node, const PvCause *cause)
{
  if (cause->kind == PV_CAUSE_DEVICE_MISSING)
    return g_strdup (_ ("the machine has no such device"));
  if (cause->kind == PV_CAUSE_HOST_DATA && cause->decider == node)
    return g_strdup (_ ("it takes a variant whose data cannot leave host memory"));
  if (cause->kind == PV_CAUSE_HOST_DATA)
    return g_strdup_printf (_ ("'%s' takes a variant whose data cannot leave host memory"),
                            get_name (self, cause->decider));
  if (cause->kind == PV_CAUSE_KERNEL_PRIORITY)
    /* Translators: an op, and two device types such as CPU and GPU. */
    return g_strdup_printf (_ ("%s ranks its %s kernel above its %s kernel"),
                            get_node (self, cause->decider)->op,
                            self->machine->types[pv_placement_get_device (self, node)->type],
                            self->machine->types[cause->missed_type]);
  return pv_missing_kernel_dup_clause (self, node, cause->decider, cause->missed_type);
}

static void
append_obstructed (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  g_autofree char *request = describe_request (self, node, cause);
  g_autofree char *obstacle = describe_obstacle (self, node, cause);
  const char *label = pv_placement_get_device (self, node)->label;
  const char *neighbour = cause->other == PV_NONE ? NULL : get_name (self, cause->other);

  if (cause->softened && neighbour)
    /* Translators: two whole clauses, a device and a node: "It asks for GPU:1, but the machine has no such
     * device, so soft placement moved it to GPU:0, beside 'x'." */
    pv_text_add_sentence (out, _ ("%s, but %s, so soft placement moved it to %s, beside '%s'."), request,
                          obstacle, label, neighbour);
  else if (cause->softened)
    /* Translators: two whole clauses and a device. */
    pv_text_add_sentence (out, _ ("%s, but %s, so soft placement moved it to %s."), request, obstacle, label);
  else if (neighbour)
    /* Translators: two whole clauses, a device and a node: "It asks for no device, and Cast has no GPU
     * kernel, so it is on CPU:0, beside 'x'." */
    pv_text_add_sentence (out, _ ("%s, and %s, so it is on %s, beside '%s'."), request, obstacle, label,
                          neighbour);
  else
    /* Translators: two whole clauses and a device. */
    pv_text_add_sentence (out, _ ("%s, and %s, so it is on %s."), request, obstacle, label);
}

static void
append_unobstructed (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  g_autofree char *request = describe_request (self, node, cause);
  g_autofree char *kernel = describe_kernel (self, node);
  const PvDevice *device = pv_placement_get_device (self, node);
  const char *type = self->machine->types[device->type];

  if (pv_device_name_has (&cause->request, PV_FIELD_INDEX))
    /* Translators: two whole clauses: "It asks for GPU:0, and MatMul has a GPU kernel." */
    pv_text_add_sentence (out, _ ("%s, and %s."), request, kernel);
  else if (cause->request.set)
    /* Translators: two whole clauses, a device type such as GPU, and a device. */
    pv_text_add_sentence (out, _ ("%s, and %s, so it gets the first %s that fits, %s."), request, kernel,
                          type, device->label);
  else
    /* Translators: two whole clauses, a device type such as GPU, and a device. */
    pv_text_add_sentence (out, _ ("%s, and %s, so it gets the first %s, %s."), request, kernel, type,
                          device->label);
}

/* For a node that follows a neighbour of its own. */
static void
append_own_following (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  const char *leader = get_name (self, cause->other);
  const char *label = pv_placement_get_device (self, node)->label;

  if (cause->kind == PV_CAUSE_FOLLOWS_CONSUMERS)
    pv_text_add_sentence (out, _ ("It has no inputs, so it joins its consumer '%s' on %s."), leader, label);
  else if (pv_typing_has_role (self->typing, node, PV_ROLE_METADATA))
    pv_text_add_sentence (out, _ ("It needs only the shape of its input, so it stays with '%s' on %s."),
                          leader, label);
  else
    pv_text_add_sentence (out, _ ("It only passes its input on, so it stays with '%s' on %s."), leader,
                          label);
}

static void
append_following (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  const char *follower = get_name (self, cause->decider);
  const char *leader = get_name (self, cause->other);
  const char *label = pv_placement_get_device (self, node)->label;

  if (cause->decider == node)
    append_own_following (out, self, node, cause);
  else if (cause->kind == PV_CAUSE_FOLLOWS_CONSUMERS)
    pv_text_add_sentence (out, _ ("'%s' has no inputs, so it joins its consumer '%s' on %s."), follower,
                          leader, label);
  else if (pv_typing_has_role (self->typing, cause->decider, PV_ROLE_METADATA))
    pv_text_add_sentence (out, _ ("'%s' needs only the shape of its input, so it stays with '%s' on %s."),
                          follower, leader, label);
  else
    pv_text_add_sentence (out, _ ("'%s' only passes its input on, so it stays with '%s' on %s."), follower,
                          leader, label);
}

static void
append_clash (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  g_autofree char *first = describe_own_request (self, cause->asker);
  g_autofree char *second = describe_own_request (self, cause->other);

  pv_text_add_sentence (
      out,
      _ ("'%s' asks for %s and '%s' for %s, so soft placement drops both, and their group gets the first device left, %s."),
      get_name (self, cause->asker), first, get_name (self, cause->other), second,
      pv_placement_get_device (self, node)->label);
}

/* A sentence on an argument itself. */
static char *
describe_argument (const PvPlacement *self, guint node)
{
  const char *device = pv_placement_get_device (self, node)->label;
  const PvSlot *output = pv_typing_get_output (self->typing, (PvEndpoint){ node, 0 });
  g_autofree char *request = describe_own_request (self, node);

  switch (self->invocation->arguments[node].kind)
    {
    case PV_ARGUMENT_TENSOR:
      return g_strdup_printf (
          _ ("It is an argument of the call, and Python puts those on the default device, %s, beforehand. Pin it if the caller has it elsewhere."),
          device);
    case PV_ARGUMENT_HOST_TENSOR:
      return g_strdup_printf (_ ("It is an argument of the call, and those of type %s stay on %s."),
                              pv_dtype_get_name (output->dtype), device);
    case PV_ARGUMENT_REQUESTED_TENSOR:
      return g_strdup_printf (
          _ ("It is an argument of the call, which the caller is taken to have on %s. Only the calling code can put it there."),
          device);
    case PV_ARGUMENT_RESOURCE:
      if (self->requests[node][0])
        return g_strdup_printf (
            _ ("It asks for %s, which the machine lacks, so loading the model creates it on the default device, %s."),
            request, device);
      return g_strdup_printf (
          _ ("It has no device of its own, so loading the model creates it on the default device, %s."),
          device);
    case PV_ARGUMENT_HOST_RESOURCE:
      return g_strdup_printf (
          /* Translators: an op, such as VarHandleOp, and a device. */
          _ ("A GPU cannot hold a %s of its kind, so loading the model creates it on %s."),
          get_node (self, node)->op, device);
    case PV_ARGUMENT_REQUESTED_RESOURCE:
      return g_strdup_printf (
          _ ("It asks for %s, so it is created on %s if the model is loaded with the devices of its variables."),
          request, device);
    case PV_ARGUMENT_NONE:
      break;
    }
  g_return_val_if_reached (NULL);
}

static void
append_argument (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  g_autofree char *own = cause->decider == node ? describe_argument (self, node) : NULL;

  if (own)
    pv_text_add_sentence (out, "%s", own);
  else
    pv_text_add_sentence (out, _ ("'%s' is on %s before the call begins."), get_name (self, cause->decider),
                          pv_placement_get_device (self, node)->label);
}

/* The other member that the rest of the reason is about; PV_NONE if it is about the node alone. */
static guint
find_member_in_question (guint node, const PvCause *cause)
{
  if (cause->decider != PV_NONE && cause->decider != node)
    return cause->decider;
  if (cause->asker != node)
    return cause->asker;
  return cause->kind == PV_CAUSE_REQUESTS_CLASH ? cause->other : PV_NONE;
}

/* A sentence on how a node is tied to @member of its group: directly, or else through @partner. */
static char *
describe_tie (PvTieKind kind, const char *partner, const char *member)
{
  switch (kind)
    {
    case PV_TIE_REFERENCE:
      if (partner == member)
        return g_strdup_printf (_ ("It is tied by a reference edge to '%s'."), partner);
      return g_strdup_printf (_ ("It is tied by a reference edge to '%s', and so shares a device with '%s'."),
                              partner, member);
    case PV_TIE_RESOURCE:
      if (partner == member)
        return g_strdup_printf (_ ("It is tied by a resource edge to '%s'."), partner);
      return g_strdup_printf (_ ("It is tied by a resource edge to '%s', and so shares a device with '%s'."),
                              partner, member);
    case PV_TIE_DATASET:
      if (partner == member)
        return g_strdup_printf (_ ("It is tied by a dataset edge to '%s'."), partner);
      return g_strdup_printf (_ ("It is tied by a dataset edge to '%s', and so shares a device with '%s'."),
                              partner, member);
    case PV_TIE_COLOCATION:
      if (partner == member)
        return g_strdup_printf (_ ("It is colocated with '%s'."), partner);
      return g_strdup_printf (_ ("It is colocated with '%s', and so shares a device with '%s'."), partner,
                              member);
    case PV_TIE_NONE:
      break;
    }
  return g_strdup_printf (_ ("It took over, in a colocation that failed, the request of '%s'."), member);
}

/* A sentence on how a tie to @member, which may go through @partner, overrides a node's own @request. */
static char *
describe_overriding_tie (PvTieKind kind, const char *request, const char *partner, const char *member)
{
  switch (kind)
    {
    case PV_TIE_REFERENCE:
      if (partner == member)
        return g_strdup_printf (_ ("It asks for %s, but it is tied by a reference edge to '%s'."), request,
                                partner);
      return g_strdup_printf (
          _ ("It asks for %s, but it is tied by a reference edge to '%s', and so shares a device with '%s'."),
          request, partner, member);
    case PV_TIE_RESOURCE:
      if (partner == member)
        return g_strdup_printf (_ ("It asks for %s, but it is tied by a resource edge to '%s'."), request,
                                partner);
      return g_strdup_printf (
          _ ("It asks for %s, but it is tied by a resource edge to '%s', and so shares a device with '%s'."),
          request, partner, member);
    case PV_TIE_DATASET:
      if (partner == member)
        return g_strdup_printf (_ ("It asks for %s, but it is tied by a dataset edge to '%s'."), request,
                                partner);
      return g_strdup_printf (
          _ ("It asks for %s, but it is tied by a dataset edge to '%s', and so shares a device with '%s'."),
          request, partner, member);
    case PV_TIE_COLOCATION:
      if (partner == member)
        return g_strdup_printf (_ ("It asks for %s, but it is colocated with '%s'."), request, partner);
      return g_strdup_printf (
          _ ("It asks for %s, but it is colocated with '%s', and so shares a device with '%s'."), request,
          partner, member);
    case PV_TIE_NONE:
      break;
    }
  return g_strdup_printf (
      _ ("It asks for %s, but it took over, in a colocation that failed, the request of '%s'."), request,
      member);
}

static void
append_tie (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  guint member = find_member_in_question (node, cause);
  g_autofree char *request = describe_own_request (self, node);
  g_autofree char *sentence = NULL;
  const char *member_name;
  const char *partner_name;

  if (member == PV_NONE || get_name (self, member) == get_name (self, node))
    return;

  member_name = get_name (self, member);
  partner_name = member_name;
  if (cause->tie.kind != PV_TIE_NONE && get_name (self, cause->tie.partner) != get_name (self, node))
    partner_name = get_name (self, cause->tie.partner);

  if (cause->asker != node && pv_placement_is_overridden (self, node))
    sentence = describe_overriding_tie (cause->tie.kind, request, partner_name, member_name);
  else
    sentence = describe_tie (cause->tie.kind, partner_name, member_name);
  pv_text_add_sentence (out, "%s", sentence);
}

static void
append_inheritance (GString *out, const PvPlacement *self, guint node, const PvCause *cause)
{
  const PvLineage *lineage = pv_graph_get_lineage (self->typing->graph, node);

  if (lineage && lineage->function && cause->asker == node
      && self->requests[node] == self->requests[lineage->owner])
    pv_text_add_sentence (out, _ ("Its request is that of '%s', which calls it."),
                          get_name (self, lineage->owner));
}

char *
pv_placement_dup_reason (const PvPlacement *placement, guint node)
{
  const PvPlacement *self = pv_placement_get_original (placement);
  const PvCause *cause;
  GString *out;

  g_return_val_if_fail (node < self->typing->graph->n_nodes, NULL);

  cause = &self->causes[node];

  if (cause->kind == PV_CAUSE_UNPLACED)
    {
      const PvProblem *error = pv_problems_get (self->errors, cause->other);

      return error->node == node ? g_strdup (error->message)
                                 : g_strdup_printf (_ ("Its group has no device. %s"), error->message);
    }

  if (cause->kind == PV_CAUSE_COMPILED)
    return g_strdup_printf (
        _ ("XLA compiles it into '%s', which is one op on one device, %s. A device scope inside a compiled call has no effect."),
        get_name (self, cause->decider), pv_placement_get_device (self, node)->label);

  out = g_string_new (NULL);
  if (pv_graph_is_compiled_call (self->typing->graph, node))
    pv_text_add_sentence (out, _ ("XLA compiles this call, so all of it is one op on one device."));
  append_tie (out, self, node, cause);
  switch (cause->kind)
    {
    case PV_CAUSE_DEFAULT:
    case PV_CAUSE_REQUESTED:
      append_unobstructed (out, self, node, cause);
      break;
    case PV_CAUSE_FOLLOWS_INPUT:
    case PV_CAUSE_FOLLOWS_CONSUMERS:
      append_following (out, self, node, cause);
      break;
    case PV_CAUSE_REQUESTS_CLASH:
      append_clash (out, self, node, cause);
      break;
    case PV_CAUSE_ARGUMENT:
      append_argument (out, self, node, cause);
      break;
    case PV_CAUSE_DEVICE_MISSING:
    case PV_CAUSE_NO_KERNEL:
    case PV_CAUSE_NO_KERNEL_FOR_TYPE:
    case PV_CAUSE_HOST_DATA:
    case PV_CAUSE_KERNEL_PRIORITY:
      append_obstructed (out, self, node, cause);
      break;
    case PV_CAUSE_UNPLACED:
    case PV_CAUSE_COMPILED:
      g_warn_if_reached ();
      break;
    }
  append_inheritance (out, self, node, cause);
  if (pv_invocation_leaves_out (self->invocation, node))
    pv_text_add_sentence (out, _ ("It is no part of the function that is called."));
  if (cause->dropped != PV_NONE)
    pv_text_add_sentence (
        out, _ ("Soft placement skipped its colocation with '%s', as the two cannot share a device."),
        get_name (self, cause->dropped));
  return g_string_free (out, FALSE);
}

char *
pv_placement_dup_assumption (const PvPlacement *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) ops = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    if (!self->typing->node_types[node].prototype
        && g_hash_table_add (seen, (gpointer) get_node (self, node)->op))
      g_ptr_array_add (ops, (gpointer) get_node (self, node)->op);
  if (ops->len == 0)
    return NULL;

  list = pv_text_list (ops, MAX_OPS_LISTED);
  return g_strdup_printf (
      ngettext ("The op %s is not in TensorFlow's tables; it is assumed to run on every device type.",
                "The ops %s are not in TensorFlow's tables; they are assumed to run on every device type.",
                ops->len),
      list);
}

/* Each message starts with TensorFlow's words for the error, which is what people search for. */
#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/place/pv-missing-kernel.h"
#include "core/frameworks/tensorflow/place/pv-placer-private.h"

static const char *
get_name (const PvPlacer *self, guint node)
{
  return pv_graph_get_shown_name (self->graph, node);
}

/* For the error that has just been added. */
static void
fail_group (PvPlacer *self, guint node)
{
  PvMember *group = pv_placer_get_group (self, node);
  PvProblem *error = pv_problems_get (self->result->errors, self->result->errors->len - 1);

  group->error = MIN (group->error, self->result->errors->len - 1);
  if (error->kind != PV_PROBLEM_NODE && error->kind != PV_PROBLEM_NO_KERNEL)
    error->asker = pv_graph_get_shown_node (self->graph,
                                            error->kind == PV_PROBLEM_MALFORMED_DEVICE ? node : group->asker);
  error->blames_node &= !pv_graph_is_helper (self->graph, node);
  error->node = pv_graph_get_shown_node (self->graph, error->node);
}

void
pv_placer_fail_kernel (PvPlacer *self, guint node)
{
  g_autoptr (GPtrArray) gaps = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *list = NULL;
  const char *missing_attr = NULL;

  for (guint type = 0; type < self->machine->n_types; type++)
    {
      PvKernelMatch match = pv_placement_find_kernel (self->result, node, type);

      if (match.status == PV_KERNEL_ATTR_MISSING)
        missing_attr = match.attr;
      g_ptr_array_add (gaps, pv_missing_kernel_dup_item (self->result, node, type));
    }

  list = pv_text_list (gaps, PV_MAX_DEVICE_TYPES);
  if (missing_attr)
    pv_problems_add (self->result->errors, PV_PROBLEM_NODE, node,
                     _ ("OpKernel '%s' has constraint on attr '%s', which '%s' does not set."),
                     self->graph->nodes[node]->op, missing_attr, get_name (self, node));
  else
    pv_problems_add (self->result->errors, PV_PROBLEM_NO_KERNEL, node,
                     /* Translators: a node, its op, and a list such as "no CPU kernel and no GPU kernel". */
                     _ ("No OpKernel was registered for '%s': %s has %s."), get_name (self, node),
                     self->graph->nodes[node]->op, list);
  fail_group (self, node);
}

void
pv_placer_fail_malformed (PvPlacer *self, guint node)
{
  const char *request = self->result->requests[node];
  PvDeviceSpec spec;
  PvDeviceName name;
  gboolean is_python = pv_device_spec_parse (request, &spec, NULL)
                       && pv_device_name_parse (pv_device_spec_to_string (&spec), &name) && name.set;

  if (is_python)
    pv_problems_add (self->result->errors, PV_PROBLEM_MALFORMED_DEVICE, node,
                     _ ("Malformed device specification '%s' in '%s': in a graph it has to be spelled '%s'."),
                     request, get_name (self, node), pv_device_spec_to_string (&spec));
  else
    pv_problems_add (self->result->errors, PV_PROBLEM_MALFORMED_DEVICE, node,
                     _ ("Malformed device specification '%s' in '%s': a device is spelled like '%s'."),
                     request, get_name (self, node), "/job:worker/task:0/device:GPU:0");
  fail_group (self, node);
}

void
pv_placer_fail_anchors (PvPlacer *self, const PvEdge *edge)
{
  g_autofree char *here = pv_device_name_describe (&pv_placer_get_group (self, edge->to)->anchor);
  g_autofree char *there = pv_device_name_describe (&pv_placer_get_group (self, edge->from)->anchor);

  pv_problems_add (
      self->result->errors, PV_PROBLEM_TIE, edge->to,
      _ ("Cannot place the graph because of incompatible resource devices: '%s' uses one resource that is on %s, and '%s', which is on %s."),
      get_name (self, edge->to), here, get_name (self, edge->from), there)
      ->blames_node = FALSE;
  fail_group (self, edge->to);
}

void
pv_placer_fail_join (PvPlacer *self, guint node, PvTie tie)
{
  const PvMember *group = pv_placer_get_group (self, node), *other = pv_placer_get_group (self, tie.partner);
  g_autofree char *here = pv_device_name_describe (&group->request);
  g_autofree char *there = pv_device_name_describe (&other->request);
  g_autofree char *why =
      group->support.types & other->support.types
          ? g_strdup_printf (_ ("the first is bound for %s, and the second for %s"), here, there)
          : g_strdup (_ ("no device type has kernels for both"));

  if (tie.kind == PV_TIE_COLOCATION)
    pv_problems_add (self->result->errors, PV_PROBLEM_COLOCATION, node,
                     /* Translators: the last %s is a whole clause that gives the cause. */
                     _ ("Cannot colocate nodes '%s' and '%s': %s."), get_name (self, node),
                     get_name (self, tie.partner), why);
  else
    pv_problems_add (
        self->result->errors, PV_PROBLEM_TIE, node,
        /* Translators: the last %s is a whole clause that gives the cause. */
        _ ("Nodes were connected by a reference or resource connection, but '%s' and '%s' cannot share a device: %s."),
        get_name (self, node), get_name (self, tie.partner), why);
  fail_group (self, node);
}

static char *
describe_obstacle (PvPlacer *self, guint node, const PvDevice *fitting)
{
  guint lacking = fitting ? pv_placer_find_member_without (self, node, fitting->type) : PV_NONE;
  g_autofree char *labels = NULL;

  if (lacking != PV_NONE)
    return pv_missing_kernel_dup_clause (self->result, node, lacking, fitting->type);
  if (fitting)
    return g_strdup (_ ("it handles data that cannot leave host memory"));

  labels = pv_machine_dup_labels (self->machine);
  return g_strdup_printf (_ ("the machine has only %s"), labels);
}

/* The variable is where it is, so the fault is that of the op which cannot go there. */
static void
fail_beside_variable (PvPlacer *self, guint variable, const PvDevice *device)
{
  guint lacking = pv_placer_find_member_without (self, variable, device->type);
  guint node = lacking == PV_NONE ? variable : lacking;
  g_autofree char *obstacle = describe_obstacle (self, node, device);

  pv_problems_add (
      self->result->errors, PV_PROBLEM_NO_KERNEL_THERE, node,
      /* Translators: the last %s is a whole clause, such as "Cast has no GPU kernel". */
      _ ("Cannot assign a device for operation '%s': it uses the variable '%s', which is on %s before the call, but %s. Put the variable on the CPU."),
      get_name (self, node), get_name (self, variable), device->label, obstacle);
  fail_group (self, node);
}

static void
fail_request (PvPlacer *self, guint node)
{
  const PvMember *group = pv_placer_get_group (self, node);
  const PvDevice *fitting = pv_machine_find (self->machine, &group->request);
  g_autofree char *request = pv_device_name_describe (&group->request);
  g_autofree char *obstacle = describe_obstacle (self, node, fitting);
  PvProblemKind kind = fitting ? PV_PROBLEM_NO_KERNEL_THERE : PV_PROBLEM_NO_DEVICE;

  if (group->asker == PV_NONE || pv_device_name_equal (&self->members[node].own_request, &group->request))
    pv_problems_add (self->result->errors, kind, node,
                     /* Translators: the last %s is a whole clause, such as "the machine has only CPU:0". */
                     _ ("Cannot assign a device for operation '%s': it asks for %s, but %s."),
                     get_name (self, node), request, obstacle);
  else
    pv_problems_add (
        self->result->errors, kind, node,
        /* Translators: the last %s is a whole clause, such as "the machine has only CPU:0". */
        _ ("Cannot assign a device for operation '%s': it shares a device with '%s', which asks for %s, but %s."),
        get_name (self, node), get_name (self, group->asker), request, obstacle);
  fail_group (self, node);
}

void
pv_placer_fail_candidates (PvPlacer *self, guint node)
{
  guint argument = pv_placer_get_group (self, node)->argument;

  if (argument != PV_NONE && pv_typing_has_role (self->typing, argument, PV_ROLE_VARIABLE))
    fail_beside_variable (self, argument,
                          &self->machine->devices[self->result->invocation->arguments[argument].device]);
  else
    fail_request (self, node);
}

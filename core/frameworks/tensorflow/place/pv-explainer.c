#include "core/frameworks/tensorflow/place/pv-explainer.h"

#include "core/frameworks/tensorflow/place/pv-missing-kernel.h"
#include "core/frameworks/tensorflow/place/pv-reason.h"
#include "core/place/pv-off-gpu.h"

/* PV_NONE if the machine has no GPU. */
static guint
find_gpu_type (const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_types; i++)
    if (pv_device_type_is_gpu (machine->types[i]))
      return i;
  return PV_NONE;
}

/* It is @member that lacks the kernel. */
static char *
explain_kernel (const PvPlacement *placement, guint node, guint member, PvOffGpuKind *kind)
{
  if (member != node)
    *kind = PV_OFF_GPU_DRAGGED;
  else if (pv_get_own_gpu_support (placement->typing, node) == PV_GPU_NO_KERNEL)
    *kind = PV_OFF_GPU_NO_KERNEL;
  else
    *kind = PV_OFF_GPU_NO_KERNEL_FOR_TYPE;
  return pv_missing_kernel_dup_label (placement, node, member, find_gpu_type (placement->machine));
}

static char *
explain_request (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  const PvCause *cause = &placement->causes[node];
  g_autofree char *request = pv_device_name_describe (&cause->request);
  gboolean is_own = cause->asker == node;

  *kind = is_own ? PV_OFF_GPU_ASKED : PV_OFF_GPU_DRAGGED;
  if (cause->kind == PV_CAUSE_DEVICE_MISSING)
    return g_strdup_printf (is_own ? _ ("Asks for %s, which the machine lacks")
                                   : _ ("Tied to a node that asks for %s, which the machine lacks"),
                            request);
  if (!pv_device_name_has (&cause->request, PV_FIELD_TYPE))
    return g_strdup_printf (is_own ? _ ("Asks for %s, which has no GPU")
                                   : _ ("Tied to a node that asks for %s, which has no GPU"),
                            request);
  return g_strdup_printf (is_own ? _ ("Asks for %s") : _ ("Tied to a node that asks for %s"), request);
}

static char *
explain_argument (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  guint argument = placement->causes[node].decider;
  const char *device = pv_placement_get_device (placement, node)->label;

  if (pv_get_own_gpu_support (placement->typing, argument) != PV_GPU_POSSIBLE)
    return explain_kernel (placement, node, argument, kind);
  if (argument != node)
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup_printf (_ ("Tied to a variable or an argument on %s"), device);
    }
  switch (placement->invocation->arguments[argument].kind)
    {
    case PV_ARGUMENT_REQUESTED_TENSOR:
    case PV_ARGUMENT_REQUESTED_RESOURCE:
      *kind = PV_OFF_GPU_ASKED;
      return g_strdup_printf (_ ("Asks for %s"), device);
    case PV_ARGUMENT_HOST_TENSOR:
      return g_strdup (_ ("An argument of type int32 or string, which stays in host memory"));
    case PV_ARGUMENT_NONE:
    case PV_ARGUMENT_TENSOR:
    case PV_ARGUMENT_RESOURCE:
    case PV_ARGUMENT_HOST_RESOURCE:
      break;
    }
  return g_strdup (_ ("An argument that is on the CPU before the call"));
}

static char *
dup_why_off_gpu (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  *kind = PV_OFF_GPU_OTHER;
  if (find_gpu_type (placement->machine) == PV_NONE)
    return g_strdup (_ ("The machine has no GPU"));

  if (placement->causes[node].kind == PV_CAUSE_COMPILED)
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup (_ ("Compiled by XLA into a call that is not on a GPU"));
    }
  if (placement->devices[node] != pv_placement_get_original (placement)->devices[node])
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup (_ ("Fused into an op that is not on a GPU"));
    }

  /* Whatever else keeps it from a GPU, this is what no change of request would mend. */
  if (pv_get_own_gpu_support (placement->typing, node) != PV_GPU_POSSIBLE)
    return explain_kernel (placement, node, node, kind);

  switch (placement->causes[node].kind)
    {
    case PV_CAUSE_NO_KERNEL:
    case PV_CAUSE_NO_KERNEL_FOR_TYPE:
      if (placement->causes[node].decider == node)
        return g_strdup (_ ("Has no kernel for the device that it asks for"));
      return explain_kernel (placement, node, placement->causes[node].decider, kind);
    case PV_CAUSE_REQUESTED:
    case PV_CAUSE_DEVICE_MISSING:
      return explain_request (placement, node, kind);
    case PV_CAUSE_ARGUMENT:
      return explain_argument (placement, node, kind);
    case PV_CAUSE_HOST_DATA:
      return g_strdup (_ ("Takes a variant whose data cannot leave host memory"));
    case PV_CAUSE_KERNEL_PRIORITY:
      return g_strdup (_ ("Its CPU kernel is ranked above its GPU kernel"));
    case PV_CAUSE_FOLLOWS_INPUT:
      return g_strdup (_ ("Stays with its input"));
    case PV_CAUSE_FOLLOWS_CONSUMERS:
      return g_strdup (_ ("Joins its consumers"));
    case PV_CAUSE_REQUESTS_CLASH:
      return g_strdup (_ ("The requests in its group clash, and were dropped"));
    case PV_CAUSE_UNPLACED:
    case PV_CAUSE_DEFAULT:
    case PV_CAUSE_COMPILED:
      break;
    }
  return g_strdup (_ ("Gets the machine's first device"));
}

static const char *
get_why_overridden (const PvPlacement *placement, guint node)
{
  const PvCause *cause = &placement->causes[node];
  gboolean lacks_kernel = cause->kind == PV_CAUSE_NO_KERNEL || cause->kind == PV_CAUSE_NO_KERNEL_FOR_TYPE;

  if (lacks_kernel && cause->decider == node)
    return _ ("no kernel there");
  return cause->tie.kind != PV_TIE_NONE ? _ ("tied to another node") : _ ("would be overridden");
}

static guint
find_decider (const PvPlacement *placement, guint node)
{
  const PvCause *cause = &placement->causes[node];

  if (cause->kind == PV_CAUSE_UNPLACED)
    return PV_NONE;
  return cause->decider != PV_NONE ? cause->decider : cause->asker;
}

static gboolean
is_bound_to_host (const PvPlacement *placement, guint node)
{
  return placement->causes[node].kind == PV_CAUSE_HOST_DATA;
}

const PvExplainer pv_tf_explainer = {
  .dup_reason = pv_placement_dup_reason,
  .dup_why_off_gpu = dup_why_off_gpu,
  .get_why_overridden = get_why_overridden,
  .find_decider = find_decider,
  .is_bound_to_host = is_bound_to_host,
};

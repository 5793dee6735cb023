#include "core/frameworks/onnx/place/pv-onnx-reasons.h"

#include "core/base/pv-text.h"
#include "core/frameworks/onnx/place/pv-onnx-gaps.h"

/* A node, with all that is known of it. */
typedef struct
{
  const PvPlacement *placement;
  const PvOnnxOutcome *outcome;
  const PvOnnxNodeFacts *facts;
  const PvOnnxChoice *choice;
  const PvNode *node;
  guint index;
} Subject;

static Subject
look_up (const PvPlacement *placement, guint node)
{
  return (Subject){
    .placement = placement,
    .outcome = pv_onnx_get_outcome (placement),
    .facts = &pv_onnx_get_facts (placement->typing)->nodes[node],
    .choice = &pv_onnx_get_outcome (placement)->choices[node],
    .node = placement->typing->graph->nodes[node],
    .index = node,
  };
}

static gboolean
asks_for_cpu (const Subject *self)
{
  return pv_onnx_asks_for_cpu (self->placement->requests[self->index]);
}

static const char *
get_shape_source (const Subject *self)
{
  return self->placement->typing->graph->nodes[self->choice->shape_source]->name;
}

static char *
dup_remedy (const PvPlacement *placement, guint node)
{
  Subject self = look_up (placement, node);

  if (self.choice->cause == PV_ONNX_REFUSED)
    return g_strdup_printf (_ ("%s would stay on the GPU without %s."), self.node->op,
                            _ (self.facts->refusal));
  if (self.choice->cause == PV_ONNX_DRAGGED)
    return g_strdup (
        _ ("With the input's sizes fixed in the model, there would be no shape arithmetic to follow."));
  if (self.choice->cause != PV_ONNX_NO_KERNEL)
    return NULL;
  if (g_str_has_prefix (self.node->op, "DynamicQuantize"))
    return g_strdup (_ ("Dynamic quantisation is meant for CPUs; on a GPU, use the float or float16 model."));
  return pv_onnx_describe_alternatives (self.facts);
}

static void
explain_value (const Subject *self, GString *text)
{
  if (self->facts->kind == PV_ONNX_NODE_INPUT)
    g_string_append (text, _ ("It is an input, and no node. Each run brings it to the side that reads it."));
  else if (self->facts->kind == PV_ONNX_NODE_INITIALISER)
    g_string_append (
        text,
        _ ("It is a constant of the model, and gets no provider. It is stored once on each side that reads it."));
  else
    g_string_append (
        text, _ ("By an estimate of what ONNX Runtime folds as it loads the model, it gets no provider."));
}

static void
explain_cuda (const Subject *self, GString *text)
{
  guint device = self->placement->devices[self->index];

  if (self->choice->is_expanded)
    pv_text_add_sentence (text,
                          _ ("No provider took %s, so it gives way to its standard body, which CUDA runs."),
                          self->node->op);
  else if (asks_for_cpu (self))
    pv_text_add_sentence (
        text, _ ("It is pinned to the CPU, which has no kernel for it, so CUDA takes it after all."));
  else
    pv_text_add_sentence (text, _ ("CUDA has a kernel for %s, and is asked first."), self->node->op);

  if (pv_onnx_kernel_writes_on_host (self->choice->kernel, 0))
    pv_text_add_sentence (text, _ ("That kernel leaves its result in host memory."));
  if (device != self->outcome->gpu)
    pv_text_add_sentence (text,
                          _ ("Its pin to %s is a what-if: one session of ONNX Runtime uses only one GPU."),
                          self->placement->machine->devices[device].label);
}

static void
explain_shape_arithmetic (const Subject *self, GString *text)
{
  pv_text_add_sentence (
      text, _ ("It is shape arithmetic: it works on the few numbers that '%s' leaves in host memory."),
      get_shape_source (self));
  pv_text_add_sentence (text, _ ("ONNX Runtime keeps that on the CPU on purpose, and it does no harm."));
  if (self->outcome->is_optimised)
    pv_text_add_sentence (text, _ ("Its optimiser removes most such nodes altogether."));
}

static void
explain_cause (const Subject *self, GString *text)
{
  g_autofree char *gap = NULL;

  switch (self->choice->cause)
    {
    case PV_ONNX_UNPLACED:
      pv_text_add_sentence (text, _ ("No provider can run it, so the model does not load."));
      break;
    case PV_ONNX_WITH_READERS:
      explain_value (self, text);
      break;
    case PV_ONNX_ON_CUDA:
      explain_cuda (self, text);
      break;
    case PV_ONNX_NO_GPU:
      pv_text_add_sentence (text, _ ("The machine has no GPU, so the CPU is the only provider."));
      break;
    case PV_ONNX_PINNED:
      pv_text_add_sentence (text, _ ("It is pinned to the CPU, so it is not offered to CUDA."));
      break;
    case PV_ONNX_NO_KERNEL:
      gap = pv_onnx_describe_gap (self->facts);
      /* Translators: a release, and a clause such as "CUDA has no kernel for Atan". */
      pv_text_add_sentence (text, _ ("In ONNX Runtime %s, %s."), pv_onnx_release, gap);
      break;
    case PV_ONNX_REFUSED:
      pv_text_add_sentence (text, _ ("CUDA has a kernel for %s, but refuses a node that has %s."),
                            self->node->op, _ (self->facts->refusal));
      break;
    case PV_ONNX_SHAPE_ARITHMETIC:
      explain_shape_arithmetic (self, text);
      break;
    case PV_ONNX_DRAGGED:
      pv_text_add_sentence (
          text,
          _ ("It reads only inputs of its graph, small constants, and what comes of the shape in '%s'. "
             "ONNX Runtime takes that for shape arithmetic, however large the input is."),
          get_shape_source (self));
      break;
    }
}

static char *
dup_reason (const PvPlacement *placement, guint node)
{
  Subject self = look_up (placement, node);
  g_autofree char *remedy = dup_remedy (placement, node);
  GString *text = g_string_new (NULL);

  explain_cause (&self, text);
  if (self.choice->is_widened)
    pv_text_add_sentence (
        text, _ ("The CPU has no kernel for float16 here, and computes in float between added casts."));
  if (remedy)
    pv_text_add_sentence (text, "%s", remedy);
  if (self.choice->cause != PV_ONNX_ON_CUDA && placement->requests[node][0] && !asks_for_cpu (&self))
    pv_text_add_sentence (text,
                          _ ("A pin to a GPU only offers a node to CUDA, and cannot make it take one."));
  return g_string_free (text, FALSE);
}

static char *
dup_why_off_gpu (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  Subject self = look_up (placement, node);

  *kind = PV_OFF_GPU_OTHER;
  switch (self.choice->cause)
    {
    case PV_ONNX_WITH_READERS:
      *kind = PV_OFF_GPU_FOLDED;
      return g_strdup (_ ("it is estimated to be folded into a constant as the model is loaded"));
    case PV_ONNX_PINNED:
      *kind = PV_OFF_GPU_ASKED;
      return g_strdup (_ ("it is pinned to the CPU"));
    case PV_ONNX_NO_KERNEL:
      *kind = self.facts->op->cuda.n > 0 ? PV_OFF_GPU_NO_KERNEL_FOR_TYPE : PV_OFF_GPU_NO_KERNEL;
      return pv_onnx_describe_gap (self.facts);
    case PV_ONNX_REFUSED:
      *kind = PV_OFF_GPU_REFUSED;
      return g_strdup_printf (_ ("CUDA refuses %s with %s"), self.node->op, _ (self.facts->refusal));
    case PV_ONNX_SHAPE_ARITHMETIC:
      *kind = PV_OFF_GPU_SHAPE_ARITHMETIC;
      return g_strdup (_ ("ONNX Runtime computes shapes on the CPU on purpose"));
    case PV_ONNX_DRAGGED:
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup (_ ("ONNX Runtime takes work on an input together with a shape for shape arithmetic"));
    case PV_ONNX_NO_GPU:
    case PV_ONNX_ON_CUDA:
    case PV_ONNX_UNPLACED:
      break;
    }
  return g_strdup (_ ("the machine has no GPU"));
}

static const char *
get_why_overridden (const PvPlacement *placement, guint node)
{
  Subject self = look_up (placement, node);

  switch (self.choice->cause)
    {
    case PV_ONNX_NO_KERNEL:
      return _ ("no CUDA kernel");
    case PV_ONNX_REFUSED:
      return _ ("refused by CUDA");
    case PV_ONNX_SHAPE_ARITHMETIC:
    case PV_ONNX_DRAGGED:
      return _ ("shape arithmetic");
    case PV_ONNX_ON_CUDA:
      return asks_for_cpu (&self) ? _ ("no CPU kernel") : _ ("no such device");
    case PV_ONNX_NO_GPU:
    case PV_ONNX_PINNED:
    case PV_ONNX_UNPLACED:
    case PV_ONNX_WITH_READERS:
      break;
    }
  return _ ("no such device");
}

static gboolean
follows_shape (const PvOnnxChoice *choice)
{
  return choice->cause == PV_ONNX_SHAPE_ARITHMETIC || choice->cause == PV_ONNX_DRAGGED;
}

static guint
find_decider (const PvPlacement *placement, guint node)
{
  const PvOnnxChoice *choice = look_up (placement, node).choice;

  return follows_shape (choice) ? choice->shape_source : PV_NONE;
}

static gboolean
is_bound_to_host (const PvPlacement *placement, guint node)
{
  return follows_shape (look_up (placement, node).choice);
}

const PvExplainer pv_onnx_explainer = {
  .dup_reason = dup_reason,
  .dup_why_off_gpu = dup_why_off_gpu,
  .dup_remedy = dup_remedy,
  .get_why_overridden = get_why_overridden,
  .find_decider = find_decider,
  .is_bound_to_host = is_bound_to_host,
};

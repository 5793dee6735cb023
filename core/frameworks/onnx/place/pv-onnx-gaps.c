#include "core/frameworks/onnx/place/pv-onnx-gaps.h"

#include "core/base/pv-text.h"

#define MAX_TYPES_LISTED 12

static gboolean
has_kernels_for_version (PvOnnxKernels kernels, const PvOnnxSchema *schema)
{
  for (guint i = 0; i < kernels.n; i++)
    if (pv_onnx_kernel_serves (&kernels.items[i], schema))
      return TRUE;
  return FALSE;
}

/* Returns how many constraints of @kernel fail, and sets @first to the first of them. */
static guint
count_failures (const PvOnnxKernel *kernel, const PvOnnxSignature *signature, const PvOnnxConstraint **first)
{
  guint n_failures = 0;

  for (const PvOnnxConstraint *constraint = kernel->constraints; constraint->name; constraint++)
    if (!pv_onnx_constraint_holds (constraint, signature) && n_failures++ == 0)
      *first = constraint;
  return n_failures;
}

/* The name of the variable or slot that fails in the kernel which comes nearest; NULL if this version has
 * none. */
static const char *
find_culprit (PvOnnxKernels kernels, const PvOnnxSignature *signature)
{
  const char *culprit = NULL;
  guint fewest = G_MAXUINT;

  for (guint i = 0; i < kernels.n; i++)
    {
      const PvOnnxConstraint *first = NULL;
      guint n_failures = count_failures (&kernels.items[i], signature, &first);

      if (!pv_onnx_kernel_serves (&kernels.items[i], signature->schema) || !first || n_failures >= fewest)
        continue;
      culprit = first->name;
      fewest = n_failures;
    }
  return culprit;
}

/* "Atan", "MatMulInteger on uint8" or "Resize at opset 19". */
static char *
describe_subject (const PvOnnxNodeFacts *facts, PvOnnxKernels kernels)
{
  const char *culprit = find_culprit (kernels, &facts->signature);

  if (culprit)
    /* Translators: an op, and a type. */
    return g_strdup_printf (_ ("%s on %s"), facts->op->name,
                            pv_onnx_signature_get_type (&facts->signature, culprit));
  if (kernels.n > 0 && !has_kernels_for_version (kernels, facts->signature.schema))
    return g_strdup_printf (_ ("%s at opset %d"), facts->op->name, (int) facts->opset);
  return g_strdup (facts->op->name);
}

char *
pv_onnx_describe_gap (const PvOnnxNodeFacts *facts)
{
  g_autofree char *subject = describe_subject (facts, facts->op->cuda);

  return g_strdup_printf (_ ("CUDA has no kernel for %s"), subject);
}

/* The types that CUDA's kernels for this version allow in place of the one at fault; NULL if there are none.
 */
static char *
list_other_types (const PvOnnxNodeFacts *facts)
{
  PvOnnxKernels kernels = facts->op->cuda;
  const char *culprit = find_culprit (kernels, &facts->signature);
  g_autoptr (GPtrArray) types = g_ptr_array_new ();

  for (guint i = 0; culprit && i < kernels.n; i++)
    {
      const PvOnnxConstraint *constraint = pv_onnx_find_constraint (kernels.items[i].constraints, culprit);

      if (!constraint || !pv_onnx_kernel_serves (&kernels.items[i], facts->signature.schema)
          || pv_onnx_constraint_holds (constraint, &facts->signature))
        continue;
      for (const char *const *type = constraint->types; *type; type++)
        if (!g_ptr_array_find_with_equal_func (types, *type, g_str_equal, NULL))
          g_ptr_array_add (types, (gpointer) *type);
    }
  return types->len > 0 ? pv_text_list (types, MAX_TYPES_LISTED) : NULL;
}

/* The version at that opset has to allow the node's types too. */
static gboolean
has_kernel_at (const PvOnnxNodeFacts *facts, int opset)
{
  PvOnnxSignature signature = facts->signature;

  signature.schema = pv_onnx_op_find_schema (facts->op, opset);
  if (!signature.schema || opset > pv_onnx_latest_opset)
    return FALSE;
  for (const PvOnnxConstraint *variable = signature.schema->variables; variable->name; variable++)
    if (!pv_onnx_constraint_holds (variable, &signature))
      return FALSE;
  return pv_onnx_kernels_find (facts->op->cuda, &signature) != NULL;
}

/* "7 to 17 and 19"; NULL if there are none. Only the default domain has had many versions. */
static char *
list_other_opsets (const PvOnnxNodeFacts *facts)
{
  g_autoptr (GPtrArray) ranges = g_ptr_array_new_with_free_func (g_free);

  if (!g_str_equal (facts->domain, PV_ONNX_DEFAULT_DOMAIN))
    return NULL;
  for (int opset = 1; opset <= pv_onnx_latest_opset; opset++)
    {
      int first = opset;

      if (!has_kernel_at (facts, opset))
        continue;
      while (has_kernel_at (facts, opset + 1))
        opset++;
      /* Translators: two versions. */
      g_ptr_array_add (ranges, first == opset ? g_strdup_printf ("%d", first)
                                              : g_strdup_printf (_ ("%d to %d"), first, opset));
    }
  return ranges->len > 0 ? pv_text_list (ranges, ranges->len) : NULL;
}

char *
pv_onnx_describe_alternatives (const PvOnnxNodeFacts *facts)
{
  const char *op = facts->op->name;
  g_autofree char *types = list_other_types (facts);
  g_autofree char *opsets = list_other_opsets (facts);

  if (types && opsets)
    return g_strdup_printf (_ ("%s would stay on the GPU at opset %s, or with %s."), op, opsets, types);
  if (types)
    return g_strdup_printf (_ ("%s would stay on the GPU with %s."), op, types);
  if (opsets)
    return g_strdup_printf (_ ("%s would stay on the GPU at opset %s."), op, opsets);
  return NULL;
}

static char *
explain_unknown_op (const PvOnnxNodeFacts *facts, const char *op)
{
  if (!facts->op)
    return g_strdup_printf (
        _ ("ONNX Runtime %s has no op %s in the domain '%s'. If a library of custom ops brings it, "
           "Placeviz cannot tell where it would go."),
        pv_onnx_release, op, facts->domain);
  if (facts->opset > pv_onnx_latest_opset)
    return g_strdup_printf (_ ("the model has opset %lld, but ONNX Runtime %s loads only up to %d."),
                            (long long) facts->opset, pv_onnx_release, pv_onnx_latest_opset);
  return g_strdup_printf (_ ("opset %lld has no %s, or has withdrawn it, so the model does not load."),
                          (long long) facts->opset, op);
}

static char *
explain_missing_kernels (const PvOnnxNodeFacts *facts, PvOnnxCause cause)
{
  g_autofree char *on_cpu = describe_subject (facts, facts->op->cpu);
  g_autofree char *gap = pv_onnx_describe_gap (facts);
  g_autofree char *alternatives = cause == PV_ONNX_NO_KERNEL ? pv_onnx_describe_alternatives (facts) : NULL;
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("the CPU has no kernel for %s, so the model does not load."), on_cpu);
  if (cause == PV_ONNX_NO_KERNEL)
    pv_text_add_sentence (text, "%s.", gap);
  else if (cause == PV_ONNX_REFUSED)
    pv_text_add_sentence (text, _ ("CUDA refuses it, since it has %s."), _ (facts->refusal));
  else if (cause == PV_ONNX_SHAPE_ARITHMETIC || cause == PV_ONNX_DRAGGED)
    pv_text_add_sentence (text, "%s",
                          _ ("CUDA has one, but takes the node for shape arithmetic and leaves it alone."));
  else if (cause == PV_ONNX_PINNED)
    pv_text_add_sentence (text, "%s", _ ("Without its pin it would go to CUDA."));
  if (alternatives)
    pv_text_add_sentence (text, "%s", alternatives);
  return g_string_free (text, FALSE);
}

char *
pv_onnx_explain_failure (const PvPlacement *placement, guint node, PvOnnxCause cause)
{
  const PvOnnxNodeFacts *facts = &pv_onnx_get_facts (placement->typing)->nodes[node];
  const PvNode *subject = placement->typing->graph->nodes[node];
  g_autofree char *why = facts->signature.schema ? explain_missing_kernels (facts, cause)
                                                 : explain_unknown_op (facts, subject->op);

  return g_strdup_printf ("%s (%s): %s", subject->name, subject->op, why);
}

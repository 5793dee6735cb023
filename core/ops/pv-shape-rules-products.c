/* The shared rules of products and windows. */
#include <string.h>

#include "core/ops/pv-shape-rules.h"

PvShape
pv_shape_get_batch (const PvShape *self)
{
  PvShape batch = PV_SHAPE_SCALAR;

  pv_shape_append (&batch, self, 0, self->rank - 2);
  return batch;
}

gboolean
pv_size_product (const PvOpContext *context, const PvShape *a, const PvShape *b, PvGemm *gemm, GError **error)
{
  gemm->m = pv_shape_get_dim (a, gemm->transpose_a ? -1 : -2);
  gemm->k = pv_shape_get_dim (a, gemm->transpose_a ? -2 : -1);
  gemm->n = pv_shape_get_dim (b, gemm->transpose_b ? -2 : -1);
  if (!pv_dim_merge (&gemm->k, pv_shape_get_dim (b, gemm->transpose_b ? -1 : -2)))
    return pv_op_context_fail (context, error, _ ("the inner sizes of %s and %s differ"), PV_SHAPE_TEXT (a),
                               PV_SHAPE_TEXT (b));
  return TRUE;
}

gboolean
pv_infer_product (const PvOpContext *context, const PvShape *a, const PvShape *b, const PvGemm *gemm,
                  GError **error)
{
  PvShape batch_of_a = pv_shape_get_batch (a);
  PvShape batch_of_b = pv_shape_get_batch (b);
  PvShape shape;

  if (!pv_shape_broadcast (&batch_of_a, &batch_of_b, &shape))
    return pv_op_context_fail (context, error, _ ("the batches %s and %s cannot be broadcast together"),
                               PV_SHAPE_TEXT (&batch_of_a), PV_SHAPE_TEXT (&batch_of_b));

  pv_shape_append (&shape, &(PvShape){ .rank = 2, .dim = { gemm->m, gemm->n } }, 0, 2);
  context->out[0].shape = shape;
  return TRUE;
}

/* Without blanks, and with the result spelled out. Where it is left out, it has the dots and then the letters
 * that occur once, in their order. */
static char *
dup_equation (const PvNode *node)
{
  GString *equation = g_string_new (pv_node_get_string (node, "equation", ""));
  guint counts[G_MAXUINT8 + 1] = { 0 };

  g_string_replace (equation, " ", "", 0);
  if (strstr (equation->str, "->"))
    return g_string_free (equation, FALSE);

  for (const char *letter = equation->str; *letter; letter++)
    counts[(guchar) *letter]++;
  g_string_append (equation, counts['.'] > 0 ? "->..." : "->");
  for (int letter = 'A'; letter <= 'z'; letter++)
    if (counts[letter] == 1)
      g_string_append_c (equation, (char) letter);
  return g_string_free (equation, FALSE);
}

/* Each letter is an axis, and the dots stand for those that are left. Adds their sizes to @sizes and @dots.
 */
static void
read_subscripts (const char *letters, const PvShape *shape, gint64 *sizes, PvShape *dots)
{
  const char *gap = strstr (letters, "...");
  int n_dots = gap ? (int) strlen ("...") : 0;
  int n_letters = (int) strlen (letters) - n_dots;
  int n_before = gap ? (int) (gap - letters) : n_letters;
  PvShape rest = PV_SHAPE_SCALAR;

  for (int i = 0; i < n_before; i++)
    pv_dim_merge (&sizes[(guchar) letters[i]], pv_shape_get_dim (shape, i));

  /* The letters after the dots count from the last axis. */
  for (int i = n_before; i < n_letters; i++)
    pv_dim_merge (&sizes[(guchar) letters[i + n_dots]], pv_shape_get_dim (shape, i - n_letters));
  if (gap)
    pv_shape_append (&rest, shape, n_before, shape->rank - (n_letters - n_before));
  pv_shape_broadcast (dots, &rest, dots);
}

gboolean
pv_infer_einsum (const PvOpContext *context, GError **error)
{
  g_autofree char *equation = dup_equation (context->node);
  g_auto (GStrv) sides = g_strsplit (equation, "->", -1);
  g_auto (GStrv) operands = g_strv_length (sides) == 2 ? g_strsplit (sides[0], ",", -1) : NULL;
  PvShape dots = PV_SHAPE_SCALAR;
  PvShape shape = PV_SHAPE_SCALAR;
  gint64 sizes[G_MAXUINT8 + 1];

  if (!operands || g_strv_length (operands) != context->n_in)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    sizes[i] = PV_UNKNOWN;
  for (guint i = 0; i < context->n_in; i++)
    read_subscripts (operands[i], &context->in[i]->shape, sizes, &dots);

  for (const char *letter = sides[1]; *letter; letter += g_str_has_prefix (letter, "...") ? 3 : 1)
    if (g_str_has_prefix (letter, "..."))
      pv_shape_append (&shape, &dots, 0, dots.rank);
    else
      pv_shape_insert (&shape, shape.rank, sizes[(guchar) *letter]);
  context->out[0].shape = shape;
  return TRUE;
}

/* Each element of the output sums over the letters that only the inputs have. */
static void
refine_einsum (const PvOpContext *context, PvWork *work)
{
  g_autofree char *equation = dup_equation (context->node);
  const char *result = strstr (equation, "->");
  const PvShape *first = &pv_work_get_input (context, 0)->shape;
  int n_letters = (int) strcspn (equation, ",-");

  work->operations = 2 * pv_tensor_info_guess_count (pv_work_get_output (context));
  for (int i = 0; result && i < n_letters; i++)
    if (equation[i] != '.' && !strchr (result, equation[i]))
      work->operations *= pv_shape_guess_dim (first, memchr (equation, '.', (gsize) i) ? i - n_letters : i);
}

const PvOpCost pv_cost_einsum = { .kind = PV_WORK_PRODUCT, .refine = refine_einsum };

gboolean
pv_fit_window (const PvOpContext *context, PvWindowAxis *axis, PvWindowPadding padding, GError **error)
{
  gint64 reach = (axis->taps - 1) * axis->dilation + 1;
  gint64 padded = pv_dim_add (axis->in, padding.before + padding.after);

  axis->out = PV_UNKNOWN;
  axis->padding = padding.before;
  if (padded == PV_UNKNOWN)
    return TRUE;
  if (padding.is_same)
    {
      axis->out = axis->in / axis->stride + (axis->in % axis->stride != 0);
      axis->padding = MAX ((axis->out - 1) * axis->stride - axis->in + reach, 0) / 2;
      return TRUE;
    }
  if (axis->taps == PV_UNKNOWN)
    return TRUE;

  if (reach - axis->stride > padded)
    return pv_op_context_fail (context, error,
                               _ ("a window that spans %lld does not fit into an image of shape %s"),
                               (long long) reach, PV_SHAPE_TEXT (&context->in[0]->shape));
  axis->out = reach > padded ? 0 : (padded - reach) / axis->stride + 1;

  /* A last window may hang over the end, but must not start in the padding there. */
  if (padding.rounds_up && (padded - reach) % axis->stride != 0
      && axis->out <= (axis->in + padding.before - 1) / axis->stride)
    axis->out++;
  return TRUE;
}

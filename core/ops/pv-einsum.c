#include "core/ops/pv-einsum.h"

#include <string.h>

#include "core/program/pv-emit-layers.h"

#define DOTS "..."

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

/* Nothing at all stands for one scalar. */
static GStrv
split_operands (const char *side)
{
  return side[0] ? g_strsplit (side, ",", -1) : g_strdupv ((GStrv) (const char *[]){ "", NULL });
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
  g_auto (GStrv) operands = g_strv_length (sides) == 2 ? split_operands (sides[0]) : NULL;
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

/* The names of some axes. Those that dots stand for are numbered from the last, from 1. */
typedef struct
{
  char names[PV_MAX_RANK + 1];
} Labels;

typedef struct
{
  PvOperand operand;
  Labels labels;
} Term;

static gboolean
has_label (const Labels *self, char label)
{
  return strchr (self->names, label) != NULL;
}

static void
add_label (Labels *self, char label)
{
  self->names[strlen (self->names)] = label;
}

static int
count_labels (const Labels *self)
{
  return (int) strlen (self->names);
}

/* FALSE if the @letters do not suit that @rank. */
static gboolean
read_labels (const char *letters, int rank, Labels *labels)
{
  const char *gap = strstr (letters, DOTS);
  int n_letters = (int) (strlen (letters) - (gap ? strlen (DOTS) : 0));

  *labels = (Labels){ 0 };
  if (gap ? n_letters > rank : n_letters != rank)
    return FALSE;
  for (const char *letter = letters; *letter; letter += letter == gap ? strlen (DOTS) : 1)
    if (letter == gap)
      for (int number = rank - n_letters; number > 0; number--)
        add_label (labels, (char) number);
    else if (g_ascii_isalpha (*letter))
      add_label (labels, *letter);
    else
      return FALSE;
  return TRUE;
}

/* Those of @labels that @a has or lacks, as @in_a says, and likewise for @b. */
static Labels
filter_labels (const Labels *labels, const Labels *a, gboolean in_a, const Labels *b, gboolean in_b)
{
  Labels kept = { 0 };

  for (const char *label = labels->names; *label; label++)
    if (has_label (a, *label) == in_a && has_label (b, *label) == in_b)
      add_label (&kept, *label);
  return kept;
}

static Labels
join_labels (const Labels *a, const Labels *b, const Labels *c)
{
  Labels joined = *a;

  g_strlcat (joined.names, b->names, sizeof joined.names);
  g_strlcat (joined.names, c->names, sizeof joined.names);
  return joined;
}

static PvShape
measure_labels (const Labels *labels, const gint64 *sizes)
{
  PvShape shape = { .rank = count_labels (labels) };

  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = sizes[(guchar) labels->names[i]];
  return shape;
}

static gint64
count_elements (const Labels *labels, const gint64 *sizes)
{
  PvShape shape = measure_labels (labels, sizes);

  return pv_shape_count (&shape);
}

/* @term with the axes that are @wanted. One that it has twice gives the diagonal, and one of size 1 is
 * repeated. */
static Term
arrange (PvProgram *program, const Term *term, const Labels *wanted, const gint64 *sizes)
{
  PvStrides dense = pv_strides_dense (&term->operand.shape);
  PvShape shape = measure_labels (wanted, sizes);
  PvStrides strides = { 0 };

  for (int i = 0; i < shape.rank; i++)
    for (int axis = 0; axis < term->operand.shape.rank; axis++)
      if (term->labels.names[axis] == wanted->names[i] && term->operand.shape.dim[axis] > 1)
        strides.stride[i] += dense.stride[axis];
  return (Term){ .operand = pv_emit_view (program, &term->operand, &shape, &strides), .labels = *wanted };
}

/* @term with each label once, and summed over those that neither @partner nor @result has. */
static Term
simplify (PvProgram *program, const Term *term, const Labels *partner, const Labels *result,
          const gint64 *sizes)
{
  Labels distinct = { 0 };
  Term simple = { 0 };
  guint summed = 0;

  for (const char *label = term->labels.names; *label; label++)
    if (!has_label (&distinct, *label))
      add_label (&distinct, *label);
  for (int i = 0; i < count_labels (&distinct); i++)
    if (has_label (partner, distinct.names[i]) || has_label (result, distinct.names[i]))
      add_label (&simple.labels, distinct.names[i]);
    else
      summed |= 1u << i;

  simple.operand = arrange (program, term, &distinct, sizes).operand;
  simple.operand = pv_emit_reduce (program, PV_REDUCER_SUM, &simple.operand, summed);
  simple.operand.shape = measure_labels (&simple.labels, sizes);
  return simple;
}

/* @term as a batch of matrices. It is left transposed if that spares moving it, or its innermost axis. */
static PvOperand
as_matrices (PvProgram *program, const Term *term, const Labels *batch, const Labels *rows,
             const Labels *columns, const gint64 *sizes, gboolean *is_transposed)
{
  int rank = count_labels (&term->labels);
  const Labels *outer;
  const Labels *inner;
  Labels order;
  PvOperand matrices;

  *is_transposed = rank > 0 && count_labels (columns) > 0 && has_label (rows, term->labels.names[rank - 1]);
  outer = *is_transposed ? columns : rows;
  inner = *is_transposed ? rows : columns;
  order = join_labels (batch, outer, inner);
  matrices = arrange (program, term, &order, sizes).operand;
  matrices.shape =
      PV_SHAPE (count_elements (batch, sizes), count_elements (outer, sizes), count_elements (inner, sizes));
  return matrices;
}

static Term
multiply (PvProgram *program, const Term *a, const Term *b, const Labels *result, const gint64 *sizes)
{
  Labels batch = filter_labels (result, &a->labels, TRUE, &b->labels, TRUE);
  Labels rows = filter_labels (&a->labels, &b->labels, FALSE, result, TRUE);
  Labels columns = filter_labels (&b->labels, &a->labels, FALSE, result, TRUE);
  Labels summed = filter_labels (&a->labels, &b->labels, TRUE, result, FALSE);
  gboolean transposes_a;
  gboolean transposes_b;
  PvOperand left = as_matrices (program, a, &batch, &rows, &summed, sizes, &transposes_a);
  PvOperand right = as_matrices (program, b, &batch, &summed, &columns, sizes, &transposes_b);
  Term product = { .operand = pv_emit_product (program, &left, transposes_a, &right, transposes_b),
                   .labels = join_labels (&batch, &rows, &columns) };

  product.operand.shape = measure_labels (&product.labels, sizes);
  return product;
}

/* Adds the sizes of @term to @sizes. FALSE if they contradict those; only dots are broadcast. */
static gboolean
measure_term (const Term *term, gint64 *sizes)
{
  for (int axis = 0; axis < term->operand.shape.rank; axis++)
    {
      gint64 *size = &sizes[(guchar) term->labels.names[axis]];
      gint64 own = term->operand.shape.dim[axis];
      gboolean is_dotted = !g_ascii_isalpha (term->labels.names[axis]);

      if (is_dotted && *size == 1)
        *size = own;
      else if (!pv_dim_merge (size, own) && !(is_dotted && own == 1))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_terms (const PvLowering *self, Term *terms, Labels *result, gint64 *sizes)
{
  g_autofree char *equation = dup_equation (self->context.node);
  g_auto (GStrv) sides = g_strsplit (equation, "->", 2);
  g_auto (GStrv) operands = split_operands (sides[0]);

  if (g_strv_length (operands) != self->context.n_in
      || !read_labels (sides[1], self->context.out[0].shape.rank, result))
    return FALSE;
  for (guint i = 0; i < self->context.n_in; i++)
    {
      terms[i].operand = self->in[i];
      if (!read_labels (operands[i], self->in[i].shape.rank, &terms[i].labels)
          || !measure_term (&terms[i], sizes))
        return FALSE;
    }
  for (const char *label = result->names; *label; label++)
    if (sizes[(guchar) *label] == PV_UNKNOWN || strchr (label + 1, *label))
      return FALSE;
  return TRUE;
}

gboolean
pv_lower_einsum (const PvLowering *self, GError **error)
{
  gint64 sizes[G_MAXUINT8 + 1];
  Term terms[2] = { 0 };
  Labels result;
  Term whole;

  if (self->context.n_in > G_N_ELEMENTS (terms))
    return pv_op_context_refuse (&self->context, error, _ ("it has more than two inputs"));
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    sizes[i] = PV_UNKNOWN;
  if (!read_terms (self, terms, &result, sizes))
    return pv_op_context_fail (&self->context, error,
                               _ ("the equation '%s' does not suit the shapes of its inputs"),
                               pv_node_get_string (self->context.node, "equation", ""));

  whole = simplify (self->program, &terms[0], &terms[1].labels, &result, sizes);
  if (self->context.n_in == 2)
    {
      Term other = simplify (self->program, &terms[1], &whole.labels, &result, sizes);
      int rank = count_labels (&result);

      /* The last axis of the result should be among the product's columns. */
      if (rank > 0 && !has_label (&other.labels, result.names[rank - 1]))
        whole = multiply (self->program, &other, &whole, &result, sizes);
      else
        whole = multiply (self->program, &whole, &other, &result, sizes);
    }
  self->out[0] = arrange (self->program, &whole, &result, sizes).operand;
  return TRUE;
}

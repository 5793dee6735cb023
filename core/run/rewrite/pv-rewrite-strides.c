/* Attention transposes its heads before and after each product. The product can step through them instead. */
#include "core/run/rewrite/pv-rewriter.h"

/* The axes of a copy that have not been taken yet, with their strides on one side of it. */
typedef struct
{
  PvShape shape;
  PvStrides strides;
} Axes;

/* Takes @count elements off the end, and sets @stride to the step between them. Fails unless there is one. */
static gboolean
take_axis (Axes *self, gint64 count, gint64 *stride)
{
  int last = self->shape.rank - 1;

  *stride = 0;
  if (count == 1)
    return TRUE;
  if (last < 0 || self->shape.dim[last] % count != 0)
    return FALSE;

  *stride = self->strides.stride[last];
  self->strides.stride[last] *= count;
  self->shape.dim[last] /= count;
  if (self->shape.dim[last] == 1)
    self->shape.rank--;
  return *stride >= 0;
}

/* Joins neighbours that are one axis on this side of the copy, though not on the other. */
static Axes
list_axes (const PvShape *shape, const PvStrides *strides)
{
  Axes self = { .strides.offset = strides->offset };

  for (int i = 0; i < shape->rank; i++)
    {
      int last = self.shape.rank - 1;

      if (last >= 0 && self.strides.stride[last] == strides->stride[i] * shape->dim[i])
        self.shape.dim[last] *= shape->dim[i];
      else
        self.shape.dim[self.shape.rank++] = shape->dim[i];
      self.strides.stride[self.shape.rank - 1] = strides->stride[i];
    }
  return self;
}

/* Cuts the one group of @gemm into groups of @batch. */
static void
split_batch (PvGemm *gemm, gint64 batch)
{
  gemm->n_groups = gemm->batch / batch;
  gemm->batch = batch;
  gemm->a.group_stride = gemm->a.stride * batch;
  gemm->b.group_stride = gemm->b.stride * batch;
  gemm->out.group_stride = gemm->out.stride * batch;
}

/* Points @matrices, which belong to @gemm and have been dense with so many rows and columns, at what lies
 * along
 * @axes. It may turn them round if there is an @is_transposed. On failure, @gemm is of no more use. */
static gboolean
follow_axes (PvGemm *gemm, PvMatrices *matrices, gint64 n_rows, gint64 n_columns, gboolean *is_transposed,
             Axes axes)
{
  gint64 row_step;
  gint64 column_step;

  if (MIN (n_rows, n_columns) == 1 || !take_axis (&axes, n_columns, &column_step)
      || !take_axis (&axes, n_rows, &row_step))
    return FALSE;

  if (column_step == 1 && row_step >= n_columns)
    matrices->leading = row_step;
  else if (is_transposed && row_step == 1 && column_step >= n_rows)
    {
      matrices->leading = column_step;
      *is_transposed = !*is_transposed;
    }
  else
    return FALSE;

  if (axes.shape.rank == 2 && gemm->n_groups == 1)
    split_batch (gemm, axes.shape.dim[1]);
  matrices->offset = axes.strides.offset;
  return take_axis (&axes, gemm->batch, &matrices->stride)
         && take_axis (&axes, gemm->n_groups, &matrices->group_stride);
}

static gboolean
is_dense (const PvShape *shape, const PvStrides *strides)
{
  Axes axes = list_axes (shape, strides);

  return axes.shape.rank == 1 && axes.strides.stride[0] == 1 && axes.strides.offset == 0;
}

/* Whether @copy fills all of its output, in order, with @count elements of the type of @product. */
static gboolean
is_view (const PvRewriter *self, const PvInstruction *copy, const PvInstruction *product, gint64 count)
{
  const PvPrimitive *p = &copy->primitive;

  return p->dtype == product->primitive.dtype && p->count == count && is_dense (&p->copy.shape, &p->copy.to)
         && pv_program_get_buffer (self->program, copy->out)->size
                == (gsize) count * pv_dtype_get_size (p->dtype);
}

static void
fold_into_operand (PvRewriter *self, PvInstruction *product, guint operand)
{
  PvInstruction *copy = pv_rewriter_find_own_writer (self, product, product->in[operand]);
  PvGemm gemm = product->primitive.gemm;
  gboolean *is_transposed = operand == 0 ? &gemm.transpose_a : &gemm.transpose_b;
  gint64 side = operand == 0 ? gemm.m : gemm.n;
  gint64 n_rows = (operand == 0) != *is_transposed ? side : gemm.k;
  gint64 n_columns = side * gemm.k / n_rows;

  if (!pv_instruction_is_launch (copy, PV_PRIMITIVE_COPY)
      || !is_view (self, copy, product, gemm.n_groups * gemm.batch * side * gemm.k))
    return;
  if (!follow_axes (&gemm, operand == 0 ? &gemm.a : &gemm.b, n_rows, n_columns, is_transposed,
                    list_axes (&copy->primitive.copy.shape, &copy->primitive.copy.from)))
    return;

  /* Constant weights are packed, and then the other operand is best read along its rows. */
  if (gemm.transpose_a && !product->primitive.gemm.transpose_a
      && pv_rewriter_is_constant (self, product->in[1]))
    return;

  product->primitive.gemm = gemm;
  product->in[operand] = copy->in[0];
  pv_instruction_take_over (product, copy);
}

/* Sets @axes to where each element of the operand of @copy goes. Fails unless it only transposes. */
static gboolean
invert (const PvStridedCopy *copy, Axes *axes)
{
  PvShape shape = copy->shape;
  PvStrides strides = { 0 };
  gint64 stride = 1;

  for (int axis = shape.rank; axis-- > 0; stride *= shape.dim[axis])
    {
      int found = 0;

      while (found < shape.rank && (copy->from.stride[found] != stride || copy->shape.dim[found] == 1))
        found++;
      if (found == shape.rank)
        return FALSE;
      shape.dim[axis] = copy->shape.dim[found];
      strides.stride[axis] = copy->to.stride[found];
    }
  *axes = list_axes (&shape, &strides);
  return copy->from.offset == 0;
}

/* A chain goes by the places of the elements in the output, so a product that has one stays as it is. */
static void
fold_into_result (PvRewriter *self, PvInstruction *copy)
{
  PvInstruction *product = pv_rewriter_find_own_writer (self, copy, copy->in[0]);
  PvInstruction joined;
  PvGemm gemm;
  Axes axes;

  if (!pv_instruction_is_launch (product, PV_PRIMITIVE_GEMM) || product->primitive.n_links > 0
      || !is_view (self, copy, product, product->primitive.count))
    return;
  gemm = product->primitive.gemm;
  if (gemm.out.leading != gemm.n || gemm.out.stride != gemm.m * gemm.n
      || !invert (&copy->primitive.copy, &axes)
      || !follow_axes (&gemm, &gemm.out, gemm.m, gemm.n, NULL, axes))
    return;

  joined = pv_instruction_steal (product);
  joined.primitive.gemm = gemm;
  joined.out = copy->out;
  pv_instruction_take_over (&joined, copy);
  *copy = joined;
}

void
pv_fold_copies (PvRewriter *self, PvInstruction *launch)
{
  if (launch->primitive.kind == PV_PRIMITIVE_COPY)
    fold_into_result (self, launch);
  else if (launch->primitive.kind == PV_PRIMITIVE_GEMM)
    {
      fold_into_operand (self, launch, 0);
      fold_into_operand (self, launch, 1);
    }
}

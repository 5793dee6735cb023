#include "core/ops/pv-program.h"

static void
clear_buffer (gpointer data)
{
  PvBuffer *buffer = data;

  g_clear_pointer (&buffer->initial, pv_tensor_unref);
}

PvProgram *
pv_program_new (void)
{
  PvProgram *self = g_new0 (PvProgram, 1);

  self->buffers = g_array_new (FALSE, FALSE, sizeof (PvBuffer));
  self->instructions = g_array_new (FALSE, FALSE, sizeof (PvInstruction));
  g_array_set_clear_func (self->buffers, clear_buffer);
  return self;
}

void
pv_program_free (PvProgram *self)
{
  g_array_unref (self->buffers);
  g_array_unref (self->instructions);
  g_free (self);
}

static PvOperand
add_buffer (PvProgram *self, PvDType dtype, const PvShape *shape)
{
  PvBuffer buffer = { .node = self->node,
                      .device = self->device,
                      .size = (gsize) pv_shape_bytes (shape, dtype) };

  g_array_append_val (self->buffers, buffer);
  return (PvOperand){ self->buffers->len - 1, dtype, *shape };
}

static PvOperand
emit (PvProgram *self, PvPrimitive primitive, const PvShape *shape, const PvOperand *a, const PvOperand *b)
{
  PvOperand out = add_buffer (self, a->dtype, shape);
  PvInstruction instruction = { .node = self->node,
                                .in = { a->buffer, b ? b->buffer : 0 },
                                .n_in = b ? 2 : 1,
                                .out = out.buffer,
                                .primitive = primitive };

  instruction.primitive.dtype = a->dtype;
  if (pv_shape_count (shape) != 0)
    g_array_append_val (self->instructions, instruction);
  return out;
}

PvOperand
pv_emit_constant (PvProgram *self, PvTensor *tensor)
{
  PvOperand out = add_buffer (self, tensor->dtype, &tensor->shape);

  pv_program_get_buffer (self, out.buffer)->initial = pv_tensor_ref (tensor);
  return out;
}

PvOperand
pv_emit_transfer (PvProgram *self, PvEndpoint tensor, const PvOperand *source)
{
  PvOperand out = add_buffer (self, source->dtype, &source->shape);
  PvInstruction instruction = { .node = self->node,
                                .in = { source->buffer },
                                .n_in = 1,
                                .out = out.buffer,
                                .is_transfer = TRUE,
                                .sent = tensor };

  g_array_append_val (self->instructions, instruction);
  return out;
}

PvOperand
pv_emit_unary (PvProgram *self, PvUnary unary, const PvOperand *x)
{
  unary.count = pv_shape_count (&x->shape);
  return emit (self, (PvPrimitive){ PV_PRIMITIVE_UNARY, .unary = unary }, &x->shape, x, NULL);
}

/* The strides with which @in is read to give @out. */
static void
find_broadcast_strides (const PvShape *in, const PvShape *out, gint64 *strides)
{
  gint64 stride = 1;

  for (int i = in->rank; i-- > 0;)
    {
      strides[i + out->rank - in->rank] = in->dim[i] == 1 ? 0 : stride;
      stride *= in->dim[i];
    }
}

/* Drops axes of size 1 and joins neighbours that both inputs walk as one, which makes inner loops long. */
static void
collapse_axes (PvShape *shape, gint64 stride[2][PV_MAX_RANK])
{
  int rank = 0;

  for (int i = 0; i < shape->rank; i++)
    {
      gint64 dim = shape->dim[i];

      if (dim == 1)
        continue;
      if (rank > 0 && stride[0][rank - 1] == stride[0][i] * dim && stride[1][rank - 1] == stride[1][i] * dim)
        dim *= shape->dim[--rank];
      shape->dim[rank] = dim;
      stride[0][rank] = stride[0][i];
      stride[1][rank++] = stride[1][i];
    }
  if (rank == 0)
    shape->dim[rank++] = 1;
  shape->rank = rank;
}

PvOperand
pv_emit_binary (PvProgram *self, PvBinaryOp op, const PvOperand *a, const PvOperand *b)
{
  PvShape shape;
  PvBinary binary = { .op = op };

  pv_shape_broadcast (&a->shape, &b->shape, &shape);
  binary.shape = shape;
  if (pv_shape_count (&shape) > 0)
    {
      find_broadcast_strides (&a->shape, &shape, binary.stride[0]);
      find_broadcast_strides (&b->shape, &shape, binary.stride[1]);
      collapse_axes (&binary.shape, binary.stride);
    }
  return emit (self, (PvPrimitive){ PV_PRIMITIVE_BINARY, .binary = binary }, &shape, a, b);
}

PvOperand
pv_emit_gemm (PvProgram *self, const PvGemm *gemm, const PvOperand *a, const PvOperand *b)
{
  return emit (self, (PvPrimitive){ PV_PRIMITIVE_GEMM, .gemm = *gemm }, &(PvShape){ 2, { gemm->m, gemm->n } },
               a, b);
}

PvOperand
pv_emit_reduce (PvProgram *self, PvBinaryOp op, const PvOperand *x, int axis)
{
  PvReduce reduce = { op, pv_shape_count_range (&x->shape, 0, axis), x->shape.dim[axis],
                      pv_shape_count_range (&x->shape, axis + 1, x->shape.rank) };
  PvShape shape = x->shape;

  shape.dim[axis] = 1;
  return emit (self, (PvPrimitive){ PV_PRIMITIVE_REDUCE, .reduce = reduce }, &shape, x, NULL);
}

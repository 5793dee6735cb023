/* Products of matrices, and the convolutions that become such products. */
#include "kernels/gpu/lower/pv-gpu-lowering.h"

/* In bytes. A convolution that would unfold to more is done in several products, whatever its batch. */
#define MAX_UNFOLDED_SIZE ((gint64) 64 << 20)

/* Each of those but the last has a multiple of so many rows, which keeps its matrices aligned. */
#define ROW_GRAIN 64

/* A chain, as the library does it. */
typedef struct
{
  PvEpilogue parts;
  guint residual; /* operands */
  guint bias;
} Ending;

/* The part of an epilogue that does @link, for an output with @n_columns; 0 if none does. */
static PvEpilogue
classify_link (const PvChainLink *link, gint64 count, gint64 n_columns)
{
  if (link->op == PV_SCALAR_RELU)
    return PV_EPILOGUE_RELU;
  if (link->op != PV_SCALAR_ADD)
    return 0;
  if (pv_broadcast_is_by_channel (link->broadcast, n_columns))
    return PV_EPILOGUE_BIAS;
  return pv_broadcast_is_dense (link->broadcast, count) ? PV_EPILOGUE_RESIDUAL : 0;
}

/* It has no parts unless it does the whole chain, since any rest would take a pass over the output anyway. */
static Ending
find_ending (const PvGpuLowering *self, gint64 n_columns)
{
  const PvPrimitive *p = self->primitive;
  guint operand = pv_primitive_count_own_operands (p);
  Ending ending = { 0 };

  for (guint i = 0; i < p->n_links; i++)
    {
      PvEpilogue part = classify_link (&p->chain[i], p->count, n_columns) & self->offer.epilogues;

      if (!part || ending.parts & (part | PV_EPILOGUE_RELU))
        return (Ending){ 0 };
      ending.parts |= part;
      if (part == PV_EPILOGUE_RESIDUAL)
        ending.residual = operand++;
      else if (part == PV_EPILOGUE_BIAS)
        ending.bias = operand++;
    }
  return ending;
}

/* The result lies @offset bytes into the output. */
static PvGpuCall *
add_library_call (PvGpuLowering *self, const PvGemm *gemm, Ending ending, gint64 offset)
{
  PvGpuCall *call = pv_gpu_add_call (self, PV_LIBRARY_GEMM, 0);

  call->args.p.kind = PV_PRIMITIVE_GEMM;
  call->args.p.gemm = *gemm;
  call->epilogue = ending.parts;
  call->fast_paths = self->offer.fast_paths;
  call->slots[PV_SLOT_OUT].offset = (gsize) offset;
  call->slots[PV_SLOT_RESIDUAL] = call->slots[PV_SLOT_OUT];
  call->slots[PV_SLOT_BIAS] = call->slots[PV_SLOT_OUT];
  if (ending.parts & PV_EPILOGUE_RESIDUAL)
    call->slots[PV_SLOT_RESIDUAL].area = ending.residual;
  if (ending.parts & PV_EPILOGUE_BIAS)
    call->slots[PV_SLOT_BIAS] = (PvGpuSlot){ .area = ending.bias };
  return call;
}

static void
add_unfolding (PvGpuLowering *self, gint64 first_pixel, const PvGemm *gemm)
{
  const PvWindowing *w = &self->primitive->conv.window;
  gint64 n_vectors = pv_count_vectors (w->channels);
  PvGpuCall *call =
      pv_gpu_add_call (self, PV_KERNEL_UNFOLD, gemm->m * w->rows.taps * w->columns.taps * n_vectors);

  pv_gpu_set_window_radices (call, w, n_vectors);
  call->args.first_pixel = first_pixel;
  call->slots[PV_SLOT_OUT] = PV_SCRATCH_SLOT;
  pv_gpu_need_scratch (self, gemm->m * gemm->k * call->args.element_size);
}

static gint64
count_rows_unfolded_at_once (gint64 row_size)
{
  gint64 n_rows = MAX (MAX_UNFOLDED_SIZE / MAX (row_size, 1), 1);

  return n_rows > ROW_GRAIN ? n_rows - n_rows % ROW_GRAIN : n_rows;
}

/* The filter is a matrix as it lies, and so is the image of a pointwise convolution. */
void
pv_gpu_lower_conv_to_gemm (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  const PvWindowing *w = &p->conv.window;
  gint64 size = pv_dtype_get_runnable_size (p->dtype);
  gint64 n_pixels = p->count / p->conv.out_channels;
  gint64 depth = w->rows.taps * w->columns.taps * w->channels;
  gboolean unfolds = !pv_window_axis_is_pointwise (&w->rows) || !pv_window_axis_is_pointwise (&w->columns);
  gint64 n_at_once = unfolds ? count_rows_unfolded_at_once (depth * size) : n_pixels;
  Ending ending = find_ending (self, p->conv.out_channels);

  for (gint64 first = 0; first < n_pixels; first += n_at_once)
    {
      PvGemm gemm = pv_gemm_make_dense ((PvGemm){
          .batch = 1, .m = MIN (n_at_once, n_pixels - first), .n = p->conv.out_channels, .k = depth });
      PvGpuCall *call;

      if (unfolds)
        add_unfolding (self, first, &gemm);
      call = add_library_call (self, &gemm, ending, first * gemm.n * size);
      if (unfolds)
        call->slots[PV_SLOT_A] = PV_SCRATCH_SLOT;
    }
  if (!ending.parts)
    pv_gpu_append_chain (self);
}

static PvMatrices
swap_strides (PvMatrices matrices)
{
  return (PvMatrices){ .offset = matrices.offset,
                       .leading = matrices.leading,
                       .stride = matrices.group_stride,
                       .group_stride = matrices.stride };
}

/* The same products, in as few groups as can be. */
static PvGemm
regroup (const PvGemm *gemm)
{
  PvGemm swapped = *gemm;

  if (gemm->n_groups <= gemm->batch)
    return *gemm;
  swapped.n_groups = gemm->batch;
  swapped.batch = gemm->n_groups;
  swapped.a = swap_strides (gemm->a);
  swapped.b = swap_strides (gemm->b);
  swapped.out = swap_strides (gemm->out);
  return swapped;
}

static void
add_each_group (PvGpuLowering *self, Ending ending)
{
  gint64 size = pv_dtype_get_runnable_size (self->primitive->dtype);
  PvGemm all = regroup (&self->primitive->gemm);
  PvGemm one = all;

  one.n_groups = 1;
  one.a.offset = one.b.offset = one.out.offset = 0;
  for (gint64 first = 0; first < all.n_groups * all.batch; first += all.batch)
    {
      PvGpuCall *call =
          add_library_call (self, &one, ending, pv_matrices_locate (all.out, all.batch, first) * size);

      call->slots[PV_SLOT_A].offset = (gsize) (pv_matrices_locate (all.a, all.batch, first) * size);
      call->slots[PV_SLOT_B].offset = (gsize) (pv_matrices_locate (all.b, all.batch, first) * size);
    }
}

void
pv_gpu_lower_gemm (PvGpuLowering *self)
{
  const PvGemm *gemm = &self->primitive->gemm;
  Ending ending = { 0 };

  if (gemm->n_groups * gemm->batch == 1)
    ending = find_ending (self, gemm->n);

  if (!pv_gpu_is_for_library (self->primitive))
    pv_gpu_add_call (self, PV_KERNEL_MULTIPLY, self->primitive->count);
  else if (self->gpu->takes_groups)
    add_library_call (self, gemm, ending, 0);
  else
    add_each_group (self, ending);

  if (!ending.parts)
    pv_gpu_append_chain (self);
}

#include <math.h>

#include "kernels/gpu/pv-gpu.h"

/* About as many threads as the largest GPUs can keep busy. */
#define ENOUGH_THREADS (1 << 18)

/* No thread adds up more than this, if that can be helped: a long sum of floats loses digits. */
#define LONGEST_SUM 4096

/* A shorter row is reduced by one thread. */
#define SHORTEST_SPLIT_ROW 32

/* Each part of a scatter reads all the indices. */
#define MAX_SCATTER_PARTS 256

/* In bytes. A convolution that would unfold to more is done in several products. */
#define MAX_UNFOLDED_SIZE ((gint64) 256 << 20)

typedef struct
{
  const PvLaunch *launch;
  GArray *calls;
  gsize scratch_size;
} Lowering;

static const PvGpuSlot scratch = { .area = PV_AREA_SCRATCH };

/* Adds a call with the launch's own operands, output and count. The result is valid until the next is added.
 */
static PvGpuCall *
add_call (Lowering *self, PvKernelId kernel)
{
  PvGpuCall call = { .kernel = kernel,
                     .n_threads = self->launch->primitive->count,
                     .args = { .p = *self->launch->primitive,
                               .element_size = pv_dtype_get_runnable_size (self->launch->primitive->dtype),
                               .n_parts = 1,
                               .divisor = 1 },
                     .slots = { [PV_SLOT_OUT].area = PV_AREA_OUT, [PV_SLOT_FAULT].area = PV_AREA_FAULT } };

  for (guint i = 0; i < PV_MAX_OPERANDS; i++)
    call.slots[PV_SLOT_IN + i].area = i;
  g_array_append_val (self->calls, call);
  return &g_array_index (self->calls, PvGpuCall, self->calls->len - 1);
}

static void
need_scratch (Lowering *self, gint64 size)
{
  self->scratch_size = MAX (self->scratch_size, (gsize) size);
}

/* How many parts to cut each row into. At most the square root, which gives both passes the same length. */
static gint64
count_parts (const PvPrimitive *p)
{
  gint64 root = (gint64) sqrt ((double) p->reduce.length);
  gint64 wanted = MAX (ENOUGH_THREADS / p->count, p->reduce.length / LONGEST_SUM);

  if (p->reduce.length < SHORTEST_SPLIT_ROW)
    return 1;
  return CLAMP (wanted, 1, root);
}

/* In two passes, so that a long row is shared among many threads too. */
static void
lower_reduce (Lowering *self)
{
  const PvPrimitive *p = self->launch->primitive;
  gint64 n_parts = count_parts (p);
  PvGpuCall *call;

  if (n_parts > 1)
    {
      call = add_call (self, PV_KERNEL_REDUCE);
      call->n_threads *= n_parts;
      call->args.n_parts = n_parts;
      call->slots[PV_SLOT_OUT] = scratch;
      need_scratch (self, call->n_threads * (gint64) sizeof (gint64));
    }

  call = add_call (self, PV_KERNEL_REDUCE);
  call->args.divisor = p->reduce.length;
  if (n_parts == 1)
    return;
  if (pv_reducer_gives_position (p->reduce.reducer))
    {
      call->args.n_candidates = n_parts;
      call->slots[PV_SLOT_IN + 1] = scratch;
    }
  else
    {
      call->args.p.reduce.length = n_parts;
      call->slots[PV_SLOT_IN] = scratch;
    }
}

/* The filter is a matrix as it lies, and so is the image of a pointwise convolution. */
static void
lower_conv_to_gemm (Lowering *self)
{
  const PvPrimitive *p = self->launch->primitive;
  const PvWindowing *w = &p->conv.window;
  gint64 size = pv_dtype_get_runnable_size (p->dtype);
  gint64 n_pixels = p->count / p->conv.out_channels;
  gint64 depth = w->rows.taps * w->columns.taps * w->channels;
  gboolean unfolds = !pv_window_axis_is_pointwise (&w->rows) || !pv_window_axis_is_pointwise (&w->columns);
  gint64 chunk = n_pixels;

  g_assert (size > 0);
  if (unfolds)
    chunk = MAX (MAX_UNFOLDED_SIZE / size / depth, 1);

  for (gint64 first = 0; first < n_pixels; first += chunk)
    {
      PvGemm gemm = { .batch = 1, .m = MIN (chunk, n_pixels - first), .n = p->conv.out_channels, .k = depth };
      PvGpuCall *call;

      if (unfolds)
        {
          call = add_call (self, PV_KERNEL_UNFOLD);
          call->n_threads = gemm.m * depth;
          call->args.first_pixel = first;
          call->slots[PV_SLOT_OUT] = scratch;
          need_scratch (self, call->n_threads * size);
        }
      call = add_call (self, PV_LIBRARY_GEMM);
      call->args.p.gemm = pv_gemm_make_dense (gemm);
      if (unfolds)
        call->slots[PV_SLOT_IN] = scratch;
      call->slots[PV_SLOT_OUT].offset += (gsize) (first * gemm.n * size);
    }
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

/* A library takes one stride from matrix to matrix, and so one group at a time. */
static void
lower_gemm_to_library (Lowering *self)
{
  gint64 size = pv_dtype_get_runnable_size (self->launch->primitive->dtype);
  PvGemm all = regroup (&self->launch->primitive->gemm);
  PvGemm one = all;

  one.n_groups = 1;
  one.a.offset = one.b.offset = one.out.offset = 0;
  for (gint64 first = 0; first < all.n_groups * all.batch; first += all.batch)
    {
      PvGpuCall *call = add_call (self, PV_LIBRARY_GEMM);

      call->args.p.gemm = one;
      call->slots[PV_SLOT_IN].offset = (gsize) (pv_matrices_locate (all.a, all.batch, first) * size);
      call->slots[PV_SLOT_IN + 1].offset = (gsize) (pv_matrices_locate (all.b, all.batch, first) * size);
      call->slots[PV_SLOT_OUT].offset = (gsize) (pv_matrices_locate (all.out, all.batch, first) * size);
    }
}

/* Parts of the pixels are added up first, since a filter alone has too few elements to keep a GPU busy. */
static void
lower_filter_gradient (Lowering *self)
{
  const PvPrimitive *p = self->launch->primitive;
  const PvWindowing *w = &p->conv.window;
  PvPrimitive sum = { .kind = PV_PRIMITIVE_REDUCE, .dtype = p->dtype, .count = p->count };
  PvGpuCall *call = add_call (self, PV_KERNEL_FILTER_GRADIENT);

  sum.reduce = (PvReduce){ .reducer = PV_REDUCER_SUM,
                           .outer = 1,
                           .length = w->batch * w->rows.out * w->columns.out,
                           .inner = p->count };
  sum.reduce.length = count_parts (&sum);
  call->args.n_parts = sum.reduce.length;
  call->n_threads *= sum.reduce.length;
  call->slots[PV_SLOT_OUT] = scratch;
  need_scratch (self, call->n_threads * call->args.element_size);

  call = add_call (self, PV_KERNEL_REDUCE);
  call->args.p = sum;
  call->slots[PV_SLOT_IN] = scratch;
}

static void
lower_scatter (Lowering *self)
{
  const PvPrimitive *p = self->launch->primitive;
  gint64 n_columns = p->count / p->scatter.indexing.length;
  PvGpuCall *call = add_call (self, PV_KERNEL_COPY);

  call->args.p.kind = PV_PRIMITIVE_COPY;
  call->args.p.copy = (PvStridedCopy){ .shape = { .rank = 1, .dim = { p->count } },
                                       .from.stride = { 1 },
                                       .to.stride = { 1 } };

  call = add_call (self, PV_KERNEL_SCATTER);
  while (call->args.n_parts < MIN (p->scatter.indexing.length, MAX_SCATTER_PARTS)
         && call->args.n_parts * n_columns < ENOUGH_THREADS)
    call->args.n_parts *= 2;
  call->n_threads = n_columns * call->args.n_parts;
}

static void
lower_random (Lowering *self)
{
  PvGpuCall *call = add_call (self, PV_KERNEL_RANDOM);

  call->n_threads =
      (call->n_threads * call->args.element_size + PV_RANDOM_BLOCK_SIZE - 1) / PV_RANDOM_BLOCK_SIZE;
}

/* A map of the output onto itself, whose operands follow the primitive's own. */
static void
lower_chain (Lowering *self)
{
  guint n_own = pv_primitive_count_own_operands (self->launch->primitive);
  PvGpuCall *call = add_call (self, PV_KERNEL_MAP);

  call->args.p.kind = PV_PRIMITIVE_MAP;
  call->args.p.map = (PvBroadcast){ .inner = 1, .length = call->n_threads };
  call->slots[PV_SLOT_IN].area = PV_AREA_OUT;
  for (guint i = PV_SLOT_IN + 1; i + 1 < PV_N_SLOTS; i++)
    call->slots[i] = call->slots[i + n_own - 1];
}

static void
lower_primitive (Lowering *self)
{
  const PvPrimitive *p = self->launch->primitive;

  switch (p->kind)
    {
    case PV_PRIMITIVE_MAP:
      add_call (self, PV_KERNEL_MAP);
      break;
    case PV_PRIMITIVE_COPY:
      add_call (self, PV_KERNEL_COPY);
      break;
    case PV_PRIMITIVE_CAST:
      add_call (self, PV_KERNEL_CAST);
      break;
    case PV_PRIMITIVE_GATHER:
      add_call (self, PV_KERNEL_GATHER);
      break;
    case PV_PRIMITIVE_POOL:
      add_call (self, PV_KERNEL_POOL);
      break;
    case PV_PRIMITIVE_RANDOM:
      lower_random (self);
      break;
    case PV_PRIMITIVE_SELECT:
      add_call (self, PV_KERNEL_SELECT);
      break;
    case PV_PRIMITIVE_SCATTER:
      lower_scatter (self);
      break;
    case PV_PRIMITIVE_SCAN:
      add_call (self, PV_KERNEL_SCAN)->n_threads /= p->scan.reduce.length;
      break;
    case PV_PRIMITIVE_POOL_GRADIENT:
      add_call (self, PV_KERNEL_POOL_GRADIENT);
      break;
    case PV_PRIMITIVE_IMAGE_GRADIENT:
      add_call (self, PV_KERNEL_IMAGE_GRADIENT);
      break;
    case PV_PRIMITIVE_FILTER_GRADIENT:
      lower_filter_gradient (self);
      break;
    case PV_PRIMITIVE_REDUCE:
      lower_reduce (self);
      break;
    case PV_PRIMITIVE_GEMM:
      if (pv_dtype_is_float (p->dtype))
        lower_gemm_to_library (self);
      else
        add_call (self, PV_KERNEL_MULTIPLY);
      break;
    case PV_PRIMITIVE_SOFTMAX:
      add_call (self, PV_KERNEL_SOFTMAX)->n_threads /= p->rows.length;
      break;
    case PV_PRIMITIVE_NORMALISE:
      add_call (self, PV_KERNEL_NORMALISE)->n_threads /= p->rows.length;
      break;
    case PV_PRIMITIVE_CONV:
      if (pv_dtype_is_float (p->dtype) && p->conv.groups == 1)
        lower_conv_to_gemm (self);
      else
        add_call (self, PV_KERNEL_CONVOLVE);
      break;
    }
}

GArray *
pv_gpu_lower (const PvLaunch *launch, gsize *scratch_size)
{
  const PvPrimitive *p = launch->primitive;
  Lowering self = { .launch = launch, .calls = g_array_new (FALSE, FALSE, sizeof (PvGpuCall)) };

  lower_primitive (&self);
  if (p->kind != PV_PRIMITIVE_MAP && p->n_links > 0)
    lower_chain (&self);
  *scratch_size = self.scratch_size;
  return self.calls;
}

/* Which calls each primitive becomes. */
#include "kernels/gpu/lower/pv-gpu-lowering.h"

/* Enough to fill any GPU several times over. The threads of a solo kernel stride over any further items. */
#define MAX_SOLO_BLOCKS 8192

PvGpuCall *
pv_gpu_add_block_call (PvGpuLowering *self, PvKernelId kernel, gint64 n_items, gint64 n_per_block)
{
  PvGpuCall call = {
    .kernel = kernel,
    .n_items = n_items,
    .n_blocks = pv_divide_up (n_items, n_per_block),
    .args = { .p = *self->primitive,
              .element_size = pv_dtype_get_runnable_size (self->primitive->dtype),
              .n_parts = 1,
              .n_averaged = 1 },
    .slots = { [PV_SLOT_OUT].area = PV_AREA_OUT, [PV_SLOT_FAULT].area = PV_AREA_FAULT },
  };

  for (guint i = 0; i < PV_MAX_OPERANDS; i++)
    call.slots[PV_SLOT_IN + i].area = i;
  g_array_append_val (self->calls, call);
  return &g_array_index (self->calls, PvGpuCall, self->calls->len - 1);
}

PvGpuCall *
pv_gpu_add_call (PvGpuLowering *self, PvKernelId kernel, gint64 n_items)
{
  PvGpuCall *call = pv_gpu_add_block_call (self, kernel, n_items, self->gpu->block_size);

  call->n_blocks = MIN (call->n_blocks, MAX_SOLO_BLOCKS);
  return call;
}

void
pv_gpu_need_scratch (PvGpuLowering *self, gint64 size)
{
  self->scratch_size = MAX (self->scratch_size, (gsize) size);
}

gboolean
pv_gpu_is_for_library (const PvPrimitive *primitive)
{
  if (!pv_dtype_is_float (primitive->dtype))
    return FALSE;
  return primitive->kind == PV_PRIMITIVE_GEMM
         || (primitive->kind == PV_PRIMITIVE_CONV && primitive->conv.groups == 1);
}

static void
lower_random (PvGpuLowering *self)
{
  gint64 n_bytes = self->primitive->count * pv_dtype_get_runnable_size (self->primitive->dtype);

  pv_gpu_add_call (self, PV_KERNEL_RANDOM, pv_divide_up (n_bytes, PV_RANDOM_BLOCK_SIZE));
}

static void
lower_primitive (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;

  switch (p->kind)
    {
    case PV_PRIMITIVE_MAP:
      pv_gpu_lower_map (self);
      break;
    case PV_PRIMITIVE_COPY:
      pv_gpu_lower_copy (self, &p->copy);
      break;
    case PV_PRIMITIVE_CAST:
      pv_gpu_add_call (self, PV_KERNEL_CAST, p->count);
      break;
    case PV_PRIMITIVE_REDUCE:
      pv_gpu_lower_reduce (self);
      break;
    case PV_PRIMITIVE_GATHER:
      pv_gpu_lower_gather (self);
      break;
    case PV_PRIMITIVE_GEMM:
      pv_gpu_lower_gemm (self);
      break;
    case PV_PRIMITIVE_CONV:
      pv_gpu_lower_conv (self);
      break;
    case PV_PRIMITIVE_POOL:
      pv_gpu_lower_pool (self);
      break;
    case PV_PRIMITIVE_RANDOM:
      lower_random (self);
      break;
    case PV_PRIMITIVE_SELECT:
      pv_gpu_lower_select (self);
      break;
    case PV_PRIMITIVE_SCATTER:
      pv_gpu_lower_scatter (self);
      break;
    case PV_PRIMITIVE_SCAN:
      pv_gpu_add_call (self, PV_KERNEL_SCAN, p->count / p->scan.reduce.length);
      break;
    case PV_PRIMITIVE_IMAGE_GRADIENT:
      pv_gpu_add_call (self, PV_KERNEL_IMAGE_GRADIENT, p->count);
      break;
    case PV_PRIMITIVE_FILTER_GRADIENT:
      pv_gpu_lower_filter_gradient (self);
      break;
    case PV_PRIMITIVE_POOL_GRADIENT:
      pv_gpu_lower_pool_gradient (self);
      break;
    case PV_PRIMITIVE_SOFTMAX:
    case PV_PRIMITIVE_NORMALISE:
      pv_gpu_lower_rows (self);
      break;
    }
}

GArray *
pv_gpu_lower (const PvGpu *gpu, const PvLaunch *launch, PvLibraryOffer offer, gsize *scratch_size)
{
  PvGpuLowering self = {
    .gpu = gpu,
    .primitive = launch->primitive,
    .offer = offer,
    .calls = g_array_new (FALSE, FALSE, sizeof (PvGpuCall)),
  };

  lower_primitive (&self);
  *scratch_size = self.scratch_size;
  return self.calls;
}

/* Convolutions, pools and their gradients. */
#include <math.h>

#include "kernels/gpu/lower/pv-gpu-lowering.h"

/* No thread adds up more pixels than this, if that can be helped: a long sum of floats loses digits. */
#define LONGEST_SUM 4096

void
pv_gpu_set_window_radices (PvGpuCall *call, const PvWindowing *window, gint64 n_across)
{
  call->args.radices[PV_RADIX_CHANNELS] = pv_divisor_make (n_across);
  call->args.radices[PV_RADIX_COLUMNS] = pv_divisor_make (window->columns.out);
  call->args.radices[PV_RADIX_ROWS] = pv_divisor_make (window->rows.out);
  call->args.radices[PV_RADIX_COLUMN_TAPS] = pv_divisor_make (window->columns.taps);
  call->args.radices[PV_RADIX_ROW_TAPS] = pv_divisor_make (window->rows.taps);
}

static gint64
count_pixels (const PvWindowing *window)
{
  return window->batch * window->rows.out * window->columns.out;
}

static void
add_for_each_pixel (PvGpuLowering *self, PvKernelId kernel, const PvWindowing *window, gint64 n_across)
{
  pv_gpu_set_window_radices (pv_gpu_add_call (self, kernel, count_pixels (window) * n_across), window,
                             n_across);
}

void
pv_gpu_lower_conv (PvGpuLowering *self)
{
  const PvConv *p = &self->primitive->conv;

  if (pv_gpu_is_for_library (self->primitive))
    pv_gpu_lower_conv_to_gemm (self);
  else if (p->groups == p->window.channels && p->groups == p->out_channels)
    {
      add_for_each_pixel (self, PV_KERNEL_DEPTHWISE, &p->window, pv_count_vectors (p->out_channels));
      pv_gpu_fuse_chain (self, p->out_channels);
    }
  else
    {
      add_for_each_pixel (self, PV_KERNEL_CONVOLVE, &p->window, p->out_channels);
      pv_gpu_append_chain (self);
    }
}

void
pv_gpu_lower_pool (PvGpuLowering *self)
{
  const PvWindowing *window = &self->primitive->pool.window;

  add_for_each_pixel (self, PV_KERNEL_POOL, window, pv_count_vectors (window->channels));
}

void
pv_gpu_lower_pool_gradient (PvGpuLowering *self)
{
  const PvWindowing *window = &self->primitive->pool.window;
  PvGpuCall *call = pv_gpu_add_call (self, PV_KERNEL_POOL_GRADIENT, self->primitive->count);

  pv_gpu_set_window_radices (call, window, window->channels);
}

/* Parts of the pixels are added up first, since a filter alone has too few elements to keep a GPU busy. */
void
pv_gpu_lower_filter_gradient (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  gint64 n_pixels = count_pixels (&p->conv.window);
  gint64 wanted = MAX (PV_ENOUGH_THREADS / p->count, n_pixels / LONGEST_SUM);
  gint64 n_parts = CLAMP (wanted, 1, (gint64) sqrt ((double) n_pixels));
  PvReduce sum = { .reducer = PV_REDUCER_SUM, .outer = 1, .length = n_parts, .inner = p->count };
  PvGpuCall *call = pv_gpu_add_call (self, PV_KERNEL_FILTER_GRADIENT, p->count * n_parts);

  pv_gpu_set_window_radices (call, &p->conv.window, p->conv.window.channels);
  call->args.n_parts = n_parts;
  call->slots[PV_SLOT_OUT] = PV_SCRATCH_SLOT;
  pv_gpu_need_scratch (self, call->n_items * call->args.element_size);

  pv_gpu_add_reduction (self, &sum, 1)->slots[PV_SLOT_IN] = PV_SCRATCH_SLOT;
}

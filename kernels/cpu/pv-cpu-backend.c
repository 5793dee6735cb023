#include <string.h>

#include "kernels/cpu/pv-cpu.h"

/* Drawing a block of random bits takes about as long as touching this many elements. */
#define RANDOM_COST 64

/* How often a softmax or a normalisation goes over each row. */
#define ROW_PASSES 3

static PvContext *
cpu_open (guint index, GError **error)
{
  pv_openblas_init ();
  return g_new0 (PvContext, 1);
}

static void
cpu_close (PvContext *context)
{
  pv_cpu_close_engine (context);
  if (context->scratch)
    pv_cpu_release (context->scratch, context->scratch_size);
  g_free (context);
}

static gpointer
cpu_allocate (PvContext *context, gsize size, GError **error)
{
  return pv_cpu_allocate (size, error);
}

static void
cpu_release (PvContext *context, gpointer block, gsize size)
{
  pv_cpu_release (block, size);
}

static gpointer
cpu_allocate_on_host (guint index, gsize size, GError **error)
{
  return pv_cpu_allocate (size, error);
}

static void
cpu_release_on_host (guint index, gpointer block, gsize size)
{
  pv_cpu_release (block, size);
}

static gboolean
cpu_write (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error)
{
  memcpy (pv_address_get_pointer (to), data, size);
  return TRUE;
}

static gboolean
cpu_read (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error)
{
  memcpy (data, pv_address_get_pointer (from), size);
  return TRUE;
}

#define AS_LOOPS(ID, suffix, Element, size, class) [PV_DTYPE_##ID] = &pv_loops_##suffix,

const PvLoops *
pv_cpu_get_loops (PvDType dtype)
{
  static const PvLoops *const loops[PV_N_DTYPES] = { PV_COMPUTED_TYPES (AS_LOOPS) };

  g_assert (pv_dtype_is_in (dtype, PV_NUMBERS));
  return loops[dtype];
}

void
pv_cpu_finish_block (const PvLaunch *launch, const PvChainRest *rest, gint64 start, gint64 n_rows,
                     gint64 n_columns, gint64 leading)
{
  PvRangeFunc run_chain = pv_cpu_get_loops (launch->primitive->dtype)->run_chain;
  gint64 rows_at_once = n_columns == leading ? n_rows : 1;

  if (rest->link == launch->primitive->n_links)
    return;
  for (gint64 row = 0; row < n_rows; row += rows_at_once)
    run_chain (launch, start + row * leading, start + row * leading + rows_at_once * n_columns, rest);
}

static gboolean
pack_weights (PvContext *context, PvLaunch *launch, GError **error)
{
#ifdef PV_HAVE_PACKED_KERNELS
  if (__builtin_cpu_supports ("avx512f"))
    return pv_packed_prepare_avx512 (context, launch, error);
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return pv_packed_prepare_avx2 (context, launch, error);
#endif
  return TRUE;
}

static gboolean
cpu_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  PvPrimitiveKind kind = launch->primitive->kind;

  if (!pv_primitive_check_types (launch->primitive, error) || !pack_weights (context, launch, error))
    return FALSE;
  if (launch->prepared)
    return TRUE;
  if (kind == PV_PRIMITIVE_CONV)
    return pv_cpu_conv_prepare (context, launch, error);
  if (kind == PV_PRIMITIVE_IMAGE_GRADIENT || kind == PV_PRIMITIVE_FILTER_GRADIENT)
    return pv_cpu_conv_gradient_prepare (context, launch, error);
  return TRUE;
}

static gint64
count_random_blocks (const PvPrimitive *p)
{
  return (p->count * pv_dtype_get_runnable_size (p->dtype) + PV_RANDOM_BLOCK_SIZE - 1) / PV_RANDOM_BLOCK_SIZE;
}

static gboolean
cpu_launch (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;
  const PvLoops *loops = pv_cpu_get_loops (pv_primitive_get_computed_type (p));
  const PvCpuJob *job = launch->prepared;

  if (job)
    return job->run (context, launch, error);

  switch (p->kind)
    {
    case PV_PRIMITIVE_MAP:
      if (!pv_cpu_share (launch, p->count, p->n_links, loops->run_chain, NULL))
        return pv_fail_in_chain (p, error);
      return TRUE;
    case PV_PRIMITIVE_COPY:
      return pv_cpu_share (launch, p->count, 1, pv_cpu_copy, NULL);
    case PV_PRIMITIVE_CAST:
      return pv_cpu_share (launch, p->count, 1, loops->cast, NULL);
    case PV_PRIMITIVE_REDUCE:
      loops->reduce (launch);
      return TRUE;
    case PV_PRIMITIVE_GATHER:
      return pv_cpu_gather (launch, error);
    case PV_PRIMITIVE_GEMM:
      return pv_cpu_gemm (launch, error);
    case PV_PRIMITIVE_CONV:
      return pv_cpu_conv (launch);
    case PV_PRIMITIVE_POOL:
      return pv_cpu_share (launch, p->count / p->pool.window.channels,
                           p->pool.window.channels * pv_windowing_count_taps (&p->pool.window), loops->pool,
                           NULL);
    case PV_PRIMITIVE_RANDOM:
      return pv_cpu_share (launch, count_random_blocks (p), RANDOM_COST, loops->draw, NULL);
    case PV_PRIMITIVE_SELECT:
      return pv_cpu_share (launch, p->count, 2, pv_cpu_select, NULL);
    case PV_PRIMITIVE_SCATTER:
      return pv_cpu_scatter (launch, error);
    case PV_PRIMITIVE_SCAN:
      return pv_cpu_share (launch, p->count / p->scan.reduce.length, p->scan.reduce.length, loops->scan,
                           NULL);
    case PV_PRIMITIVE_IMAGE_GRADIENT:
    case PV_PRIMITIVE_FILTER_GRADIENT:
      return pv_cpu_conv_gradient (launch);
    case PV_PRIMITIVE_POOL_GRADIENT:
      return pv_cpu_share (launch, p->pool.window.batch, p->count / p->pool.window.batch,
                           loops->pool_gradient, NULL);
    case PV_PRIMITIVE_SOFTMAX:
      return pv_cpu_share (launch, p->count / p->rows.length, ROW_PASSES * p->rows.length, loops->softmax,
                           NULL);
    case PV_PRIMITIVE_NORMALISE:
      return pv_cpu_share (launch, p->count / p->rows.length, ROW_PASSES * p->rows.length, loops->normalise,
                           NULL);
    }
  g_return_val_if_reached (FALSE);
}

static void
cpu_discard (PvContext *context, PvLaunch *launch)
{
  const PvCpuJob *job = launch->prepared;

  job->free (launch);
}

const PvBackend pv_backend = {
  .version = PV_BACKEND_VERSION,
  .is_host = TRUE,
  .open = cpu_open,
  .close = cpu_close,
  .allocate = cpu_allocate,
  .release = cpu_release,
  .allocate_on_host = cpu_allocate_on_host,
  .release_on_host = cpu_release_on_host,
  .write = cpu_write,
  .read = cpu_read,
  .prepare = cpu_prepare,
  .launch = cpu_launch,
  .discard = cpu_discard,
};

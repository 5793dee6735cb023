/* CLBlast's GEMM. */
#include "kernels/opencl/pv-opencl.h"

#include <clblast_c.h>

/* CLBlast's caches are not safe for threads. A call does not wait for its product, so the devices still work
 * at the same time. */
static GMutex clblast_lock;

/* The matrices of one operand, for all the products of a call. */
typedef struct
{
  cl_mem buffer;
  size_t *starts; /* by product, in elements */
  size_t leading;
  CLBlastTranspose transpose;
  gboolean is_within_reach; /* CLBlast counts the elements of a buffer in an int */
} Operand;

typedef struct
{
  size_t n_products;
  size_t m;
  size_t n;
  size_t k;
  Operand a;
  Operand b;
  Operand out;
} Products;

static void
clear_products (Products *self)
{
  g_free (self->a.starts);
  g_free (self->b.starts);
  g_free (self->out.starts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Products, clear_products)

/* Each matrix is stored with @n_rows. */
static Operand
list_matrices (const PvPrimitive *p, PvAddress slot, PvMatrices matrices, gint64 n_rows)
{
  gint64 n_products = p->gemm.n_groups * p->gemm.batch;
  gint64 base = (gint64) slot.offset / MAX (pv_dtype_get_runnable_size (p->dtype), 1);
  Operand operand = {
    .buffer = slot.block,
    .starts = g_new (size_t, (gsize) n_products),
    .leading = (size_t) matrices.leading,
    .transpose = CLBlastTransposeNo,
    .is_within_reach = TRUE,
  };

  for (gint64 i = 0; i < n_products; i++)
    {
      gint64 start = base + pv_matrices_locate (matrices, p->gemm.batch, i);

      operand.starts[i] = (size_t) start;
      if (start + n_rows * matrices.leading > G_MAXINT)
        operand.is_within_reach = FALSE;
    }
  return operand;
}

static Products
list_products (const PvPrimitive *p, const PvAddress *slots)
{
  const PvGemm *g = &p->gemm;
  Products products = {
    .n_products = (size_t) (g->n_groups * g->batch),
    .m = (size_t) g->m,
    .n = (size_t) g->n,
    .k = (size_t) g->k,
    .a = list_matrices (p, slots[PV_SLOT_A], g->a, g->transpose_a ? g->k : g->m),
    .b = list_matrices (p, slots[PV_SLOT_B], g->b, g->transpose_b ? g->n : g->k),
    .out = list_matrices (p, slots[PV_SLOT_OUT], g->out, g->m),
  };

  if (g->transpose_a)
    products.a.transpose = CLBlastTransposeYes;
  if (g->transpose_b)
    products.b.transpose = CLBlastTransposeYes;
  return products;
}

/* The batched GEMM that lists each matrix takes all groups at once. The one with strides would not, and in
 * CLBlast 1.5 it ignores them beyond a size that depends on the device. */
#define DEFINE_MULTIPLY(name, Type, single, batched)                                                       \
  static CLBlastStatusCode name (cl_command_queue queue, const Products *p)                                \
  {                                                                                                        \
    g_autofree Type *ones = g_new (Type, p->n_products);                                                   \
    g_autofree Type *zeros = g_new0 (Type, p->n_products);                                                 \
                                                                                                           \
    if (p->n_products == 1)                                                                                \
      return single (CLBlastLayoutRowMajor, p->a.transpose, p->b.transpose, p->m, p->n, p->k, 1,           \
                     p->a.buffer, p->a.starts[0], p->a.leading, p->b.buffer, p->b.starts[0], p->b.leading, \
                     0, p->out.buffer, p->out.starts[0], p->out.leading, &queue, NULL);                    \
                                                                                                           \
    for (size_t i = 0; i < p->n_products; i++)                                                             \
      ones[i] = 1;                                                                                         \
    return batched (CLBlastLayoutRowMajor, p->a.transpose, p->b.transpose, p->m, p->n, p->k, ones,         \
                    p->a.buffer, p->a.starts, p->a.leading, p->b.buffer, p->b.starts, p->b.leading, zeros, \
                    p->out.buffer, p->out.starts, p->out.leading, p->n_products, &queue, NULL);            \
  }

DEFINE_MULTIPLY (multiply_float32, float, CLBlastSgemm, CLBlastSgemmBatched)
DEFINE_MULTIPLY (multiply_float64, double, CLBlastDgemm, CLBlastDgemmBatched)

typedef CLBlastStatusCode (*MultiplyFunc) (cl_command_queue queue, const Products *products);

/* A type that is not listed is refused. */
static const MultiplyFunc multipliers[PV_N_DTYPES] = {
  [PV_DTYPE_FLOAT32] = multiply_float32,
  [PV_DTYPE_FLOAT64] = multiply_float64,
};

gboolean
pv_gpu_prepare_library (PvContext *context, const PvLaunch *launch, PvLibraryOffer *offer, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&clblast_lock);

  return pv_opencl_start_preparing (context, launch->primitive, launch->activity, error)
         && pv_opencl_mend_tuning (context, launch->primitive->dtype, error);
}

gboolean
pv_gpu_run_gemm (PvContext *context, PvGpuCall *call, const PvAddress *slots, GError **error)
{
  g_auto (Products) products = list_products (&call->args.p, slots);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&clblast_lock);
  MultiplyFunc multiplier = multipliers[call->args.p.dtype];

  if (!multiplier)
    return pv_fail_for_type (call->args.p.dtype, error);
  if (!products.a.is_within_reach || !products.b.is_within_reach || !products.out.is_within_reach)
    return pv_fail (error, PV_ERROR_UNSUPPORTED,
                    _ ("CLBlast cannot reach beyond the first 2^31 elements of the step's memory"));
  return pv_opencl_check (multiplier (context->queue, &products), "CLBlast's GEMM", error);
}

/* GEMM as cuBLAS has it, column-major, with its checks of the arguments; OpenBLAS does the sums. */
#include <cblas.h>
#include <cublas_v2.h>

#include "tests/kernels/cuda-double/pv-double-private.h"

struct PvDoubleBlas
{
  int card;
  cudaStream_t stream;
};

typedef struct
{
  const void *address;
  int n_rows;
  int n_columns;
  int leading;
  long long stride;
} Matrix;

typedef struct
{
  gsize element_size;
  cublasOperation_t op_a;
  cublasOperation_t op_b;
  double alpha;
  double beta;
  int batch;
  Matrix a;
  Matrix b;
  Matrix c;
  int card;
} Product;

const char *
cublasGetStatusString (cublasStatus_t status)
{
  return status == CUBLAS_STATUS_INVALID_VALUE ? "an invalid value" : "an injected failure";
}

cublasStatus_t
cublasCreate_v2 (cublasHandle_t *handle)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;
  *handle = g_new0 (struct PvDoubleBlas, 1);
  (*handle)->card = pv_double_get_card ();
  pv_double.n_handles++;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasDestroy_v2 (cublasHandle_t handle)
{
  PV_DOUBLE_LOCK ();

  g_free (handle);
  pv_double.n_handles--;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasSetStream_v2 (cublasHandle_t handle, cudaStream_t stream)
{
  PV_DOUBLE_LOCK ();

  handle->stream = stream;
  return pv_double_enter () == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

static void *
locate (const Product *p, const Matrix *x, int index)
{
  gsize extent = (gsize) (x->n_columns - 1) * (gsize) x->leading + (gsize) x->n_rows;

  return pv_double_translate (p->card,
                              (const char *) x->address + (gsize) (index * x->stride) * p->element_size,
                              extent * p->element_size);
}

static void
multiply (gpointer data)
{
  const Product *p = data;
  enum CBLAS_TRANSPOSE op_a = p->op_a == CUBLAS_OP_T ? CblasTrans : CblasNoTrans;
  enum CBLAS_TRANSPOSE op_b = p->op_b == CUBLAS_OP_T ? CblasTrans : CblasNoTrans;
  int m = p->c.n_rows;
  int n = p->c.n_columns;
  int k = p->op_a == CUBLAS_OP_T ? p->a.n_rows : p->a.n_columns;

  for (int i = 0; i < p->batch; i++)
    {
      void *a = locate (p, &p->a, i);
      void *b = locate (p, &p->b, i);
      void *c = locate (p, &p->c, i);

      if (!a || !b || !c)
        pv_double_lose_cards (cudaErrorIllegalAddress);
      else if (p->element_size == sizeof (float))
        cblas_sgemm (CblasColMajor, op_a, op_b, m, n, k, (float) p->alpha, a, p->a.leading, b, p->b.leading,
                     (float) p->beta, c, p->c.leading);
      else
        cblas_dgemm (CblasColMajor, op_a, op_b, m, n, k, p->alpha, a, p->a.leading, b, p->b.leading, p->beta,
                     c, p->c.leading);
    }
}

static Matrix
describe (const void *address, cublasOperation_t op, int n_rows, int n_columns, int leading, long long stride)
{
  Matrix x = {
    .address = address, .n_rows = n_rows, .n_columns = n_columns, .leading = leading, .stride = stride
  };

  if (op == CUBLAS_OP_T)
    {
      x.n_rows = n_columns;
      x.n_columns = n_rows;
    }
  return x;
}

static gboolean
is_valid (const Matrix *x)
{
  return x->n_rows > 0 && x->n_columns > 0 && x->leading >= x->n_rows;
}

static gboolean
is_valid_product (const Product *p)
{
  gboolean results_follow = p->c.stride >= (long long) p->c.n_columns * p->c.leading;
  gboolean results_interleave =
      p->c.stride >= p->c.n_rows && (p->batch - 1) * p->c.stride + p->c.n_rows <= p->c.leading;
  gboolean results_overlap = p->batch > 1 && !results_follow && !results_interleave;

  if (!is_valid (&p->a) || !is_valid (&p->b) || !is_valid (&p->c))
    return FALSE;
  return p->batch > 0 && !results_overlap;
}

static cublasStatus_t
enqueue_product (cublasHandle_t handle, Product p)
{
  PV_DOUBLE_LOCK ();
  int lda = p.a.leading;

  if (pv_double.swaps_leading_dimensions)
    {
      p.a.leading = p.b.leading;
      p.b.leading = lda;
    }
  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;

  p.card = handle->card;
  if (!is_valid_product (&p) || p.card != pv_double_get_card ())
    return CUBLAS_STATUS_INVALID_VALUE;
  if (pv_double_enqueue (handle->stream, multiply, g_memdup2 (&p, sizeof p)) != cudaSuccess)
    return CUBLAS_STATUS_INVALID_VALUE;
  return CUBLAS_STATUS_SUCCESS;
}

#define DEFINE_GEMMS(single, batched, Type)                                                        \
  cublasStatus_t batched (PV_BATCHED_GEMM_PARAMETERS (Type))                                       \
  {                                                                                                \
    Product product = {                                                                            \
      .element_size = sizeof (Type),                                                               \
      .op_a = op_a,                                                                                \
      .op_b = op_b,                                                                                \
      .alpha = (double) *alpha,                                                                    \
      .beta = (double) *beta,                                                                      \
      .batch = batch,                                                                              \
      .a = describe (a, op_a, m, k, lda, stride_a),                                                \
      .b = describe (b, op_b, k, n, ldb, stride_b),                                                \
      .c = describe (c, CUBLAS_OP_N, m, n, ldc, stride_c),                                         \
    };                                                                                             \
                                                                                                   \
    return enqueue_product (handle, product);                                                      \
  }                                                                                                \
                                                                                                   \
  cublasStatus_t single (PV_GEMM_PARAMETERS (Type))                                                \
  {                                                                                                \
    return batched (handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1); \
  }

DEFINE_GEMMS (cublasSgemm_v2, cublasSgemmStridedBatched, float)
DEFINE_GEMMS (cublasDgemm_v2, cublasDgemmStridedBatched, double)

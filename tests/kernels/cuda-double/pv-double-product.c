/* OpenBLAS does the sums. */
#include "tests/kernels/cuda-double/pv-double-product.h"

#include <cblas.h>
#include <math.h>

/* The significant bits that the tensor cores keep of an operand. TF32 has as many as float16. */
#define FLOAT16_BITS 11
#define BFLOAT16_BITS 8

static gsize
get_element_size (const PvDoubleProduct *p)
{
  return p->precision == CUBLAS_COMPUTE_64F ? sizeof (double) : sizeof (float);
}

static gsize
get_extent (const PvDoubleMatrix *x)
{
  return (gsize) (x->n_columns - 1) * (gsize) x->leading + (gsize) x->n_rows;
}

static void *
locate (const PvDoubleProduct *p, const PvDoubleMatrix *x, int index)
{
  const char *start = (const char *) x->address + (gsize) (index * x->stride) * get_element_size (p);

  return pv_double_translate (p->card, start, get_extent (x) * get_element_size (p));
}

/* A copy of a matrix as the tensor cores see it; NULL if they are not used. */
static float *
dup_rounded (const PvDoubleProduct *p, const PvDoubleMatrix *x, const float *elements)
{
  int n_bits = p->precision == CUBLAS_COMPUTE_32F_FAST_16BF ? BFLOAT16_BITS : FLOAT16_BITS;
  float *rounded;

  if (p->precision == CUBLAS_COMPUTE_32F)
    return NULL;
  rounded = g_new (float, get_extent (x));
  for (gsize i = 0; i < get_extent (x); i++)
    {
      int exponent;
      float fraction = frexpf (elements[i], &exponent);

      rounded[i] = ldexpf (rintf (ldexpf (fraction, n_bits)), exponent - n_bits);
    }
  return rounded;
}

static void
multiply (const PvDoubleProduct *p, const void *a, const void *b, void *d)
{
  enum CBLAS_TRANSPOSE op_a = p->op_a == CUBLAS_OP_T ? CblasTrans : CblasNoTrans;
  enum CBLAS_TRANSPOSE op_b = p->op_b == CUBLAS_OP_T ? CblasTrans : CblasNoTrans;
  int k = p->op_a == CUBLAS_OP_T ? p->a.n_rows : p->a.n_columns;
  double beta = p->c ? 0 : p->beta;
  g_autofree float *rounded_a = NULL;
  g_autofree float *rounded_b = NULL;

  if (p->precision == CUBLAS_COMPUTE_64F)
    {
      cblas_dgemm (CblasColMajor, op_a, op_b, p->d.n_rows, p->d.n_columns, k, p->alpha, a, p->a.leading, b,
                   p->b.leading, beta, d, p->d.leading);
      return;
    }
  rounded_a = dup_rounded (p, &p->a, a);
  rounded_b = dup_rounded (p, &p->b, b);
  cblas_sgemm (CblasColMajor, op_a, op_b, p->d.n_rows, p->d.n_columns, k, (float) p->alpha,
               rounded_a ? rounded_a : a, p->a.leading, rounded_b ? rounded_b : b, p->b.leading, (float) beta,
               d, p->d.leading);
}

static float
rectify (float x, gboolean drops_nans)
{
  if (isnan (x) && !drops_nans)
    return x;
  return fmaxf (x, 0);
}

/* FALSE if an operand is not on the card. */
static gboolean
apply_epilogue (const PvDoubleProduct *p, float *d)
{
  const float *c = (float *) pv_double_translate (p->card, p->c, get_extent (&p->d) * sizeof (float));
  const float *bias = (float *) pv_double_translate (p->card, p->bias, (gsize) p->d.n_rows * sizeof (float));
  gboolean drops_nans = pv_double_has_quirk ("relu-drops-nans");

  if ((p->c && !c) || (p->bias && !bias))
    return FALSE;
  if (pv_double_has_quirk ("forgets-the-bias"))
    bias = NULL;

  for (gsize column = 0; column < (gsize) p->d.n_columns; column++)
    for (gsize row = 0; row < (gsize) p->d.n_rows; row++)
      {
        gsize at = column * (gsize) p->d.leading + row;

        if (c)
          d[at] += (float) p->beta * c[at];
        if (bias)
          d[at] += bias[row];
        if (p->has_relu)
          d[at] = rectify (d[at], drops_nans);
      }
  return TRUE;
}

static void
run_product (gconstpointer data)
{
  const PvDoubleProduct *p = data;
  gboolean has_epilogue = p->c || p->bias || p->has_relu;

  gboolean uses_tensor_cores = p->precision != CUBLAS_COMPUTE_32F && p->precision != CUBLAS_COMPUTE_64F;
  g_autofree char *name = g_strconcat ("product", has_epilogue ? " with an epilogue" : "",
                                       uses_tensor_cores ? " on the tensor cores" : "", NULL);

  pv_double_note_launch (name);
  pv_double.n_on_tensor_cores += uses_tensor_cores ? 1 : 0;

  for (int i = 0; i < p->batch; i++)
    {
      void *a = locate (p, &p->a, i);
      void *b = locate (p, &p->b, i);
      void *d = locate (p, &p->d, i);

      if (!a || !b || !d)
        {
          pv_double_lose_cards (cudaErrorIllegalAddress);
          return;
        }
      multiply (p, a, b, d);
      if (has_epilogue && !apply_epilogue (p, d))
        pv_double_lose_cards (cudaErrorIllegalAddress);
    }
}

static gboolean
is_valid (const PvDoubleMatrix *x)
{
  return x->n_rows > 0 && x->n_columns > 0 && x->leading >= x->n_rows;
}

static gboolean
have_fitting_sides (const PvDoubleProduct *p)
{
  gboolean turns_a = p->op_a == CUBLAS_OP_T;
  gboolean turns_b = p->op_b == CUBLAS_OP_T;

  return (turns_a ? p->a.n_columns : p->a.n_rows) == p->d.n_rows
         && (turns_b ? p->b.n_rows : p->b.n_columns) == p->d.n_columns
         && (turns_a ? p->a.n_rows : p->a.n_columns) == (turns_b ? p->b.n_columns : p->b.n_rows);
}

static gboolean
is_valid_product (const PvDoubleProduct *p)
{
  gboolean results_follow = p->d.stride >= (long long) p->d.n_columns * p->d.leading;
  gboolean results_interleave =
      p->d.stride >= p->d.n_rows && (p->batch - 1) * p->d.stride + p->d.n_rows <= p->d.leading;
  gboolean results_overlap = p->batch > 1 && !results_follow && !results_interleave;

  if (!is_valid (&p->a) || !is_valid (&p->b) || !is_valid (&p->d) || !have_fitting_sides (p))
    return FALSE;
  return p->batch > 0 && !results_overlap;
}

cublasStatus_t
pv_double_enqueue_product (PvDoubleProduct product, cudaStream_t stream)
{
  int lda = product.a.leading;

  if (pv_double.swaps_leading_dimensions)
    {
      product.a.leading = product.b.leading;
      product.b.leading = lda;
    }
  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;

  if (!is_valid_product (&product) || product.card != pv_double_get_card ())
    return CUBLAS_STATUS_INVALID_VALUE;
  if (pv_double_enqueue (stream, run_product, &product, sizeof product) != cudaSuccess)
    return CUBLAS_STATUS_INVALID_VALUE;
  return CUBLAS_STATUS_SUCCESS;
}

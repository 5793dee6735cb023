/* Single products of float32 that cuBLASLt ends with a residual, a bias and a ReLU. As in pv-cuda-blas.c, the
 * library gets B first. A column of ours is then a row of its own, which is what it adds a bias to. */
#include <math.h>

#include "kernels/cuda/pv-cuda-library.h"

/* No algorithm asks for more. */
#define FULL_ALIGNMENT 256

/* Of the matrices on which the ReLU is tried. */
#define TRIAL_SIDE 64

typedef struct
{
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t a;
  cublasLtMatrixLayout_t b;
  cublasLtMatrixLayout_t out;
  cublasLtMatmulAlgo_t algorithm;
  guint32 alignment; /* that @algorithm was chosen for; 0 until it has been */
} Matmul;

void
pv_cuda_free_matmul (gpointer matmul)
{
  g_autofree Matmul *self = matmul;
  cublasLtMatrixLayout_t layouts[] = { self->a, self->b, self->out };

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    if (layouts[i])
      pv_cublas.cublasLtMatrixLayoutDestroy (layouts[i]);
  if (self->operation)
    pv_cublas.cublasLtMatmulDescDestroy (self->operation);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Matmul, pv_cuda_free_matmul)

#define SET_ATTRIBUTE(context, self, name, value, error)                                                   \
  PV_CUBLAS (context, cublasLtMatmulDescSetAttribute, ((self)->operation, name, &(value), sizeof (value)), \
             error)

/* For one of our matrices, as it is stored. */
static gboolean
make_layout (PvContext *context, cublasLtMatrixLayout_t *layout, gint64 n_rows, gint64 n_columns,
             gint64 leading, GError **error)
{
  return PV_CUBLAS (context, cublasLtMatrixLayoutCreate,
                    (layout, CUDA_R_32F, (guint64) n_columns, (guint64) n_rows, leading), error);
}

static gboolean
make_layouts (PvContext *context, Matmul *self, const PvGemm *g, GError **error)
{
  return make_layout (context, &self->a, g->transpose_a ? g->k : g->m, g->transpose_a ? g->m : g->k,
                      g->a.leading, error)
         && make_layout (context, &self->b, g->transpose_b ? g->n : g->k, g->transpose_b ? g->k : g->n,
                         g->b.leading, error)
         && make_layout (context, &self->out, g->m, g->n, g->out.leading, error);
}

/* The residual is no part of this: it is the matrix that every GEMM can add. */
static cublasLtEpilogue_t
translate_epilogue (PvEpilogue epilogue)
{
  if (epilogue & PV_EPILOGUE_RELU)
    return epilogue & PV_EPILOGUE_BIAS ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  return epilogue & PV_EPILOGUE_BIAS ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

static Matmul *
new_matmul (PvContext *context, const PvGpuCall *call, GError **error)
{
  g_autoptr (Matmul) self = g_new0 (Matmul, 1);
  const PvGemm *gemm = &call->args.p.gemm;
  cublasOperation_t op_a = pv_cublas_get_operation (gemm->transpose_a);
  cublasOperation_t op_b = pv_cublas_get_operation (gemm->transpose_b);
  cublasLtEpilogue_t epilogue = translate_epilogue (call->epilogue);

  if (PV_CUBLAS (context, cublasLtMatmulDescCreate,
                 (&self->operation, pv_cuda_get_compute_type (call), CUDA_R_32F), error)
      && SET_ATTRIBUTE (context, self, CUBLASLT_MATMUL_DESC_TRANSA, op_b, error)
      && SET_ATTRIBUTE (context, self, CUBLASLT_MATMUL_DESC_TRANSB, op_a, error)
      && SET_ATTRIBUTE (context, self, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue, error)
      && make_layouts (context, self, gemm, error))
    return g_steal_pointer (&self);
  return NULL;
}

/* The largest power of 2 that divides every address of the product. */
static guint32
find_alignment (const PvAddress *slots)
{
  guintptr bits = FULL_ALIGNMENT | (guintptr) pv_cuda_resolve (slots[PV_SLOT_OUT]);

  for (guint slot = PV_SLOT_A; slot <= PV_SLOT_BIAS; slot++)
    bits |= (guintptr) pv_cuda_resolve (slots[slot]);
  return (guint32) (bits & -bits);
}

static gboolean
state_limits (PvContext *context, cublasLtMatmulPreference_t preference, guint32 alignment, GError **error)
{
  static const cublasLtMatmulPreferenceAttributes_t alignments[] = {
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES,
  };
  guint64 workspace_size = PV_CUDA_WORKSPACE_SIZE;

  for (guint i = 0; i < G_N_ELEMENTS (alignments); i++)
    if (!PV_CUBLAS (context, cublasLtMatmulPreferenceSetAttribute,
                    (preference, alignments[i], &alignment, sizeof alignment), error))
      return FALSE;
  return PV_CUBLAS (
      context, cublasLtMatmulPreferenceSetAttribute,
      (preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_size, sizeof workspace_size), error);
}

static gboolean
choose_algorithm (PvContext *context, Matmul *self, guint32 alignment, GError **error)
{
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulHeuristicResult_t best;
  int n_found = 0;
  gboolean has_asked;

  if (!PV_CUBLAS (context, cublasLtMatmulPreferenceCreate, (&preference), error))
    return FALSE;
  has_asked = state_limits (context, preference, alignment, error)
              && PV_CUBLAS (context, cublasLtMatmulAlgoGetHeuristic,
                            (context->light_blas, self->operation, self->b, self->a, self->out, self->out,
                             preference, 1, &best, &n_found),
                            error);
  pv_cublas.cublasLtMatmulPreferenceDestroy (preference);
  if (!has_asked)
    return FALSE;
  if (n_found == 0)
    return pv_cublas_check (context, CUBLAS_STATUS_NOT_SUPPORTED, error);

  self->algorithm = best.algo;
  self->alignment = alignment;
  return TRUE;
}

gboolean
pv_cuda_run_with_epilogue (PvContext *context, PvGpuCall *call, const PvAddress *slots, GError **error)
{
  const void *bias = pv_cuda_resolve (slots[PV_SLOT_BIAS]);
  guint32 alignment = find_alignment (slots);
  float one = 1;
  float share_of_residual = call->epilogue & PV_EPILOGUE_RESIDUAL ? 1.0f : 0.0f;
  Matmul *self;

  if (!call->native)
    call->native = new_matmul (context, call, error);
  self = call->native;
  if (!self)
    return FALSE;
  if (call->epilogue & PV_EPILOGUE_BIAS
      && !SET_ATTRIBUTE (context, self, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias, error))
    return FALSE;

  /* An operand may have moved since the last launch. */
  if ((self->alignment == 0 || alignment < self->alignment)
      && !choose_algorithm (context, self, alignment, error))
    return FALSE;

  return PV_CUBLAS (context, cublasLtMatmul,
                    (context->light_blas, self->operation, &one, pv_cuda_resolve (slots[PV_SLOT_B]), self->b,
                     pv_cuda_resolve (slots[PV_SLOT_A]), self->a, &share_of_residual,
                     pv_cuda_resolve (slots[PV_SLOT_RESIDUAL]), self->out,
                     pv_cuda_resolve (slots[PV_SLOT_OUT]), self->out, &self->algorithm, context->workspace,
                     PV_CUDA_WORKSPACE_SIZE, context->compute),
                    error);
}

/* @block has room for two matrices. The first is filled with NaNs, and serves for every operand. */
static gboolean
rectify_nans (PvContext *context, gpointer block, float *result, GError **error)
{
  float nans[TRIAL_SIDE * TRIAL_SIDE];
  PvGemm gemm = { .batch = 1, .m = TRIAL_SIDE, .n = TRIAL_SIDE, .k = TRIAL_SIDE };
  PvGpuCall call = {
    .kernel = PV_LIBRARY_GEMM,
    .args.p = { .kind = PV_PRIMITIVE_GEMM, .dtype = PV_DTYPE_FLOAT32, .gemm = pv_gemm_make_dense (gemm) },
    .epilogue = PV_EPILOGUE_BIAS | PV_EPILOGUE_RELU,
  };
  PvAddress slots[PV_N_SLOTS];
  gboolean is_done;

  for (guint i = 0; i < G_N_ELEMENTS (nans); i++)
    nans[i] = NAN;
  for (guint i = 0; i < PV_N_SLOTS; i++)
    slots[i] = (PvAddress){ .block = block, .offset = i == PV_SLOT_OUT ? sizeof nans : 0 };

  is_done = pv_backend.write (context, slots[PV_SLOT_A], nans, sizeof nans, error)
            && pv_cuda_run_with_epilogue (context, &call, slots, error)
            && pv_backend.read (context, slots[PV_SLOT_OUT], result, sizeof *result, error);
  pv_gpu_discard_call (&call);
  return is_done;
}

/* NVIDIA defines the ReLU as max (x, 0), and does not say what that makes of a NaN. A 0 would hide a broken
 * model.
 */
static gboolean
try_relu (PvContext *context, GError **error)
{
  gsize size = 2 * sizeof (float) * TRIAL_SIDE * TRIAL_SIDE;
  gpointer block = pv_cuda_allocate (context, size, error);
  g_autoptr (GError) failure = NULL;
  float result = 0;

  if (!block)
    return FALSE;
  if (!rectify_nans (context, block, &result, &failure))
    pv_backend.finish (context, NULL);
  pv_cuda_release (context, block, size);
  if (failure && !g_error_matches (failure, PV_ERROR, PV_ERROR_UNSUPPORTED))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  context->has_tried_relu = TRUE;
  context->relu_keeps_nans = isnan (result) != 0;
  return TRUE;
}

gboolean
pv_cuda_offer_epilogues (PvContext *context, const PvPrimitive *primitive, PvEpilogue *epilogues,
                         GError **error)
{
  gboolean ends_in_relu =
      primitive->n_links > 0 && primitive->chain[primitive->n_links - 1].op == PV_SCALAR_RELU;

  if (ends_in_relu && !context->has_tried_relu && !try_relu (context, error))
    return FALSE;
  *epilogues = PV_EPILOGUE_RESIDUAL | PV_EPILOGUE_BIAS;
  if (context->relu_keeps_nans)
    *epilogues |= PV_EPILOGUE_RELU;
  return TRUE;
}

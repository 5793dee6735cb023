/* cuBLASLt: its descriptors, and a heuristic whose algorithm relies on all that it has been promised. */
#include <cublasLt.h>

#include "tests/kernels/cuda-double/pv-double-product.h"

#define DEFAULT_ALIGNMENT 256
#define N_ALIGNMENTS 4

struct PvDoubleLight
{
  int card;
};

struct PvDoubleOperation
{
  cublasComputeType_t precision;
  cublasOperation_t op_a;
  cublasOperation_t op_b;
  cublasLtEpilogue_t epilogue;
  const void *bias;
};

struct PvDoubleLayout
{
  PvDoubleMatrix matrix;
};

struct PvDoublePreference
{
  guint32 alignments[N_ALIGNMENTS];
  guint64 workspace_size;
};

/* Sets @handle to a copy of the @size bytes at @initial. */
static cublasStatus_t
create (gpointer handle, gconstpointer initial, gsize size)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;
  *(gpointer *) handle = g_memdup2 (initial, size);
  pv_double.n_handles++;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t
destroy (gpointer handle)
{
  PV_DOUBLE_LOCK ();

  g_free (handle);
  pv_double.n_handles--;
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t
set_field (gpointer field, gsize field_size, const void *value, size_t size)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;
  if (size != field_size)
    return CUBLAS_STATUS_INVALID_VALUE;
  memcpy (field, value, size);
  return CUBLAS_STATUS_SUCCESS;
}

#define SET_FIELD(field, value, size) set_field (&(field), sizeof (field), value, size)

cublasStatus_t
cublasLtCreate (cublasLtHandle_t *handle)
{
  struct PvDoubleLight initial = { .card = pv_double_get_card () };

  return create (handle, &initial, sizeof initial);
}

cublasStatus_t
cublasLtDestroy (cublasLtHandle_t handle)
{
  return destroy (handle);
}

cublasStatus_t
cublasLtMatmulDescCreate (cublasLtMatmulDesc_t *operation, cublasComputeType_t precision,
                          cudaDataType_t scale_type)
{
  struct PvDoubleOperation initial = { .precision = precision, .epilogue = CUBLASLT_EPILOGUE_DEFAULT };

  if (precision == CUBLAS_COMPUTE_64F || scale_type != CUDA_R_32F)
    return CUBLAS_STATUS_INVALID_VALUE;
  return create (operation, &initial, sizeof initial);
}

cublasStatus_t
cublasLtMatmulDescDestroy (cublasLtMatmulDesc_t operation)
{
  return destroy (operation);
}

cublasStatus_t
cublasLtMatmulDescSetAttribute (cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name,
                                const void *value, size_t size)
{
  switch (name)
    {
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return SET_FIELD (operation->op_a, value, size);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return SET_FIELD (operation->op_b, value, size);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return SET_FIELD (operation->epilogue, value, size);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return SET_FIELD (operation->bias, value, size);
    }
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t
cublasLtMatrixLayoutCreate (cublasLtMatrixLayout_t *layout, cudaDataType_t type, uint64_t n_rows,
                            uint64_t n_columns, int64_t leading)
{
  struct PvDoubleLayout initial = {
    .matrix = { .n_rows = (int) n_rows, .n_columns = (int) n_columns, .leading = (int) leading },
  };

  if (type != CUDA_R_32F)
    return CUBLAS_STATUS_INVALID_VALUE;
  return create (layout, &initial, sizeof initial);
}

cublasStatus_t
cublasLtMatrixLayoutDestroy (cublasLtMatrixLayout_t layout)
{
  return destroy (layout);
}

cublasStatus_t
cublasLtMatmulPreferenceCreate (cublasLtMatmulPreference_t *preference)
{
  struct PvDoublePreference initial = { .workspace_size = 0 };

  for (guint i = 0; i < N_ALIGNMENTS; i++)
    initial.alignments[i] = DEFAULT_ALIGNMENT;
  return create (preference, &initial, sizeof initial);
}

cublasStatus_t
cublasLtMatmulPreferenceDestroy (cublasLtMatmulPreference_t preference)
{
  return destroy (preference);
}

cublasStatus_t
cublasLtMatmulPreferenceSetAttribute (cublasLtMatmulPreference_t preference,
                                      cublasLtMatmulPreferenceAttributes_t name, const void *value,
                                      size_t size)
{
  if (name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return SET_FIELD (preference->workspace_size, value, size);
  return SET_FIELD (preference->alignments[name - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES], value, size);
}

cublasStatus_t
cublasLtMatmulAlgoGetHeuristic (cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                cublasLtMatrixLayout_t d, cublasLtMatmulPreference_t preference, int n_wanted,
                                cublasLtMatmulHeuristicResult_t *results, int *n_found)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;

  results->algo = (cublasLtMatmulAlgo_t){ .workspace_size = preference->workspace_size };
  for (guint i = 0; i < N_ALIGNMENTS; i++)
    results->algo.alignment = MAX (results->algo.alignment, preference->alignments[i]);
  *n_found = pv_double_has_quirk ("lacks-epilogues") ? 0 : 1;
  return CUBLAS_STATUS_SUCCESS;
}

static PvDoubleMatrix
place (cublasLtMatrixLayout_t layout, const void *address)
{
  PvDoubleMatrix matrix = layout->matrix;

  matrix.address = address;
  return matrix;
}

cublasStatus_t
cublasLtMatmul (cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha, const void *a,
                cublasLtMatrixLayout_t a_layout, const void *b, cublasLtMatrixLayout_t b_layout,
                const void *beta, const void *c, cublasLtMatrixLayout_t c_layout, void *d,
                cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t *algorithm, void *workspace,
                size_t workspace_size, cudaStream_t stream)
{
  PV_DOUBLE_LOCK ();
  PvDoubleProduct product = {
    .precision = operation->precision,
    .op_a = operation->op_a,
    .op_b = operation->op_b,
    .alpha = (double) *(const float *) alpha,
    .beta = (double) *(const float *) beta,
    .batch = 1,
    .a = place (a_layout, a),
    .b = place (b_layout, b),
    .d = place (d_layout, d),
    .card = handle->card,
    .bias = operation->epilogue & CUBLASLT_EPILOGUE_BIAS ? operation->bias : NULL,
    .has_relu = (operation->epilogue & CUBLASLT_EPILOGUE_RELU) != 0,
  };
  guintptr addresses = (guintptr) a | (guintptr) b | (guintptr) c | (guintptr) d | (guintptr) product.bias;

  if (addresses % algorithm->alignment != 0 || c_layout != d_layout)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  if (workspace_size < algorithm->workspace_size
      || !pv_double_translate (handle->card, workspace, workspace_size))
    return CUBLAS_STATUS_INVALID_VALUE;
  if (product.beta != 0 && c != d)
    product.c = c;
  return pv_double_enqueue_product (product, stream);
}

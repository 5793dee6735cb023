/* A product as cuBLAS and cuBLASLt see it, column-major: D = relu (alpha op(A) op(B) + beta C + bias). */
#pragma once

#include <cublas_v2.h>

#include "tests/kernels/cuda-double/pv-double-private.h"

/* As it is stored. */
typedef struct
{
  const void *address;
  int n_rows;
  int n_columns;
  int leading;
  long long stride;
} PvDoubleMatrix;

typedef struct
{
  cublasComputeType_t precision;
  cublasOperation_t op_a;
  cublasOperation_t op_b;
  double alpha;
  double beta;
  int batch;
  PvDoubleMatrix a;
  PvDoubleMatrix b;
  PvDoubleMatrix d;
  int card;

  /* These are for a single product of floats. */
  const void *c; /* it lies as @d does; NULL if it is @d */
  const void *bias;
  gboolean has_relu;
} PvDoubleProduct;

/* Checks @product as the libraries do, and puts it into @stream. Call it with the lock held. */
cublasStatus_t pv_double_enqueue_product (PvDoubleProduct product, cudaStream_t stream);

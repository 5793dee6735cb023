/* The CPU backend's primitives. */
#pragma once

#include "core/run/pv-backend.h"

void pv_cpu_unary (const PvUnary *unary, PvDType dtype, const void *x, void *out);
gboolean pv_cpu_binary (const PvBinary *binary, PvDType dtype, const void *a, const void *b, void *out,
                        GError **error);
void pv_cpu_reduce (const PvReduce *reduce, PvDType dtype, const void *x, void *out);
gboolean pv_cpu_gemm (const PvGemm *gemm, PvDType dtype, const void *a, const void *b, void *out,
                      GError **error);

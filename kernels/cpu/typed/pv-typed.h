/* The files of this folder are compiled once for each row of pv-runnable-types.h. The build defines SUFFIX
 * and what pv-scalar-math.h needs, and lets signed integers wrap round, as TensorFlow's do. */
#pragma once

#include <string.h>
#include <tgmath.h>

/* glibc has vector forms of these, but declares so only under -ffast-math, which would cost us NaNs. A scalar
 * op may use any other function too, and then calls it for each element. */
#if defined(PV_HAVE_VECTOR_MATH) && __has_attribute(simd)
#define HAS_VECTOR_FORM(name)                                      \
  __attribute__ ((simd ("notinbranch"))) __typeof__ (name) (name); \
  __attribute__ ((simd ("notinbranch"))) __typeof__ (name##f) (name##f)
HAS_VECTOR_FORM (cos);
HAS_VECTOR_FORM (erf);
HAS_VECTOR_FORM (erfc);
HAS_VECTOR_FORM (exp);
HAS_VECTOR_FORM (expm1);
HAS_VECTOR_FORM (log);
HAS_VECTOR_FORM (log1p);
HAS_VECTOR_FORM (pow);
HAS_VECTOR_FORM (sin);
HAS_VECTOR_FORM (tanh);
#endif

#include "core/program/pv-scalar-math.h"
#include "kernels/cpu/pv-cpu.h"

#define TYPED(name) G_PASTE (name##_, SUFFIX)

/* The members of PvLoops that only numbers have. */
gboolean TYPED (pv_run_chain) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer chain_rest);
void TYPED (pv_reduce) (const PvLaunch *launch);
gboolean TYPED (pv_pool) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_convolve) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);

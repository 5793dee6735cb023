/* The files of this folder are compiled once for each computed type. The build defines SUFFIX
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
HAS_VECTOR_FORM (acos);
HAS_VECTOR_FORM (acosh);
HAS_VECTOR_FORM (asin);
HAS_VECTOR_FORM (asinh);
HAS_VECTOR_FORM (atan);
HAS_VECTOR_FORM (atan2);
HAS_VECTOR_FORM (atanh);
HAS_VECTOR_FORM (cos);
HAS_VECTOR_FORM (cosh);
HAS_VECTOR_FORM (erf);
HAS_VECTOR_FORM (erfc);
HAS_VECTOR_FORM (exp);
HAS_VECTOR_FORM (expm1);
HAS_VECTOR_FORM (log);
HAS_VECTOR_FORM (log1p);
HAS_VECTOR_FORM (pow);
HAS_VECTOR_FORM (sin);
HAS_VECTOR_FORM (sinh);
HAS_VECTOR_FORM (tan);
HAS_VECTOR_FORM (tanh);
#endif

#include "kernels/cpu/typed/pv-typed-exp.h"

#undef exp
#define exp(x) _Generic((x), float : pv_exp_float32, default : (exp)) (x)

#include "core/program/pv-scalar-math.h"
#include "kernels/cpu/pv-cpu.h"

#define TYPED(name) G_PASTE (name##_, SUFFIX)

/* The members of PvLoops that other files than pv-typed-loops.c define. */
gboolean TYPED (pv_run_chain) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer chain_rest);
void TYPED (pv_reduce) (const PvLaunch *launch);
gboolean TYPED (pv_pool) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_convolve) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_scatter) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_scan) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_pool_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_image_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_filter_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_softmax) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);
gboolean TYPED (pv_normalise) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);

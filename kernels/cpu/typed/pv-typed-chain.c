/* Elementwise chains. Each link is a vector loop over a tile that stays in the first-level cache. */
#include "kernels/cpu/typed/pv-typed.h"

#define TILE 1024

/* glibc has vector forms of these, but declares so only under -ffast-math, which would cost us NaNs. */
#if defined(PV_HAVE_VECTOR_MATH) && __has_attribute(simd)
#define HAS_VECTOR_FORM(name)                                      \
  __attribute__ ((simd ("notinbranch"))) __typeof__ (name) (name); \
  __attribute__ ((simd ("notinbranch"))) __typeof__ (name##f) (name##f)
HAS_VECTOR_FORM (exp);
HAS_VECTOR_FORM (log);
HAS_VECTOR_FORM (tanh);
HAS_VECTOR_FORM (erf);
HAS_VECTOR_FORM (erfc);
HAS_VECTOR_FORM (pow);
#endif

/* @out may be an input, but never overlaps one in part. */
#define EACH(result)                                                     \
  _Pragma ("omp simd") for (gint64 i = 0; i < n; i++) out[i] = (result); \
  return

static inline void
apply_unary (const PvChainLink *link, gint64 n, const T x[], T out[])
{
  G_GNUC_UNUSED T slope = (T) link->slope;

  switch (link->op)
    {
    case PV_SCALAR_NEG:
      EACH (-x[i]);
    case PV_SCALAR_SQUARE:
      EACH (x[i] * x[i]);
    case PV_SCALAR_RELU:
      EACH (x[i] < 0 ? 0 : x[i]);
    case PV_SCALAR_RELU6:
      EACH (CLAMP (x[i], 0, 6));
#if IS_FLOAT
    case PV_SCALAR_ABS:
      EACH (fabs (x[i]));
    case PV_SCALAR_LEAKY_RELU:
      EACH (x[i] > 0 ? x[i] : x[i] * slope);
    case PV_SCALAR_FLOOR:
      EACH (floor (x[i]));
    case PV_SCALAR_SQRT:
      EACH (sqrt (x[i]));
    case PV_SCALAR_RSQRT:
      EACH (1 / sqrt (x[i]));
    case PV_SCALAR_EXP:
      EACH (exp (x[i]));
    case PV_SCALAR_LOG:
      EACH (log (x[i]));
    case PV_SCALAR_TANH:
      EACH (tanh (x[i]));
    case PV_SCALAR_SIGMOID:
      EACH (1 / (1 + exp (-x[i])));
    case PV_SCALAR_ERF:
      EACH (erf (x[i]));
    case PV_SCALAR_ERFC:
      EACH (erfc (x[i]));
#else
    case PV_SCALAR_ABS:
      EACH (ABS (x[i]));
#endif
    default:
      g_assert_not_reached ();
    }
}

#if IS_FLOAT
static inline T
wrap_remainder (T rest, T y)
{
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static inline void
divide_or_raise (PvScalarOp op, gint64 n, const T x[], const T y[], T out[])
{
  switch (op)
    {
    case PV_SCALAR_POW:
      EACH (pow (x[i], y[i]));
    case PV_SCALAR_DIV:
      EACH (x[i] / y[i]);
    case PV_SCALAR_FLOOR_DIV:
      EACH (floor (x[i] / y[i]));
    default:
      EACH (wrap_remainder (fmod (x[i], y[i]), y[i]));
    }
}
#else
static inline T
raise_integer (T base, T exponent)
{
  T power = 1;

  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2 == 1)
      power *= base;
  return power;
}

/* The processor traps on the lowest integer divided by -1. */
static inline T
divide (PvScalarOp op, T x, T y)
{
  T quotient = y == -1 ? -x : x / y, rest = x - quotient * y;
  gboolean rounds_down = op != PV_SCALAR_DIV && rest != 0 && (rest < 0) != (y < 0);

  return op == PV_SCALAR_FLOOR_MOD ? rest + (rounds_down ? y : 0) : quotient - rounds_down;
}

static inline void
divide_or_raise (PvScalarOp op, gint64 n, const T x[], const T y[], T out[])
{
  EACH (op == PV_SCALAR_POW ? raise_integer (x[i], y[i]) : divide (op, x[i], y[i]));
}
#endif

static inline void
apply_binary (PvScalarOp op, gint64 n, const T x[], const T y[], T out[])
{
  switch (op)
    {
    case PV_SCALAR_ADD:
      EACH (x[i] + y[i]);
    case PV_SCALAR_SUB:
      EACH (x[i] - y[i]);
    case PV_SCALAR_MUL:
      EACH (x[i] * y[i]);
    case PV_SCALAR_MAX:
      EACH (larger (x[i], y[i]));
    case PV_SCALAR_MIN:
      EACH (smaller (x[i], y[i]));
    case PV_SCALAR_SQUARED_DIFFERENCE:
      EACH ((x[i] - y[i]) * (x[i] - y[i]));
    default:
      divide_or_raise (op, n, x, y, out);
    }
}

static inline gboolean
has_results (PvScalarOp op, gint64 n, const T y[])
{
  for (gint64 i = 0; !IS_FLOAT && op >= PV_SCALAR_POW && i < n; i++)
    if (op == PV_SCALAR_POW ? y[i] < 0 : y[i] == 0)
      return FALSE;
  return TRUE;
}

/* The @n elements of an operand that the output reads from @start on: where they lie, or else put into
 * @scratch. */
static inline const T *
read_broadcast (const T data[], PvBroadcast broadcast, gint64 start, gint64 n, T scratch[])
{
  gint64 inner = broadcast.length == 1 ? G_MAXINT64 : broadcast.inner;
  gint64 at = start / inner % broadcast.length, run;

  if (inner == 1 && at + n <= broadcast.length)
    return &data[at];

  for (gint64 done = 0, left = inner - start % inner; done < n; done += run, left = inner)
    {
      T value = data[at];

      run = MIN (inner == 1 ? broadcast.length - at : left, n - done);
      if (inner == 1)
        memcpy (&scratch[done], &data[at], (gsize) run * sizeof (T));
      else
        for (gint64 i = 0; i < run; i++)
          scratch[done + i] = value;
      at = inner == 1 || at + 1 == broadcast.length ? 0 : at + 1;
    }
  return scratch;
}

PV_VECTORISED static gboolean
run_chain (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer data)
{
  const PvPrimitive *p = launch->primitive;
  _Alignas(64) T first[TILE], other[TILE];

  for (; start < end; start += TILE)
    {
      PvChainRest rest = data ? *(const PvChainRest *) data : (PvChainRest){ 0, 1 };
      gint64 n = MIN (end - start, TILE);
      T *out = (T *) PV_OUT (launch) + start;
      const T *x = data ? out : read_broadcast (PV_IN (launch, 0), p->map, start, n, first);

      for (const PvChainLink *link = &p->chain[rest.link]; link < &p->chain[p->n_links]; link++, x = out)
        {
          const T *y = pv_scalar_op_is_binary (link->op)
                           ? read_broadcast (PV_IN (launch, rest.operand++), link->broadcast, start, n, other)
                           : NULL;

          if (!y)
            apply_unary (link, n, x, out);
          else if (has_results (link->op, n, link->is_swapped ? x : y))
            apply_binary (link->op, n, link->is_swapped ? y : x, link->is_swapped ? x : y, out);
          else
            return FALSE;
        }
    }
  return TRUE;
}

const PvLoops TYPED (pv_loops) = { run_chain, TYPED (pv_reduce), TYPED (pv_pool), TYPED (pv_convolve) };

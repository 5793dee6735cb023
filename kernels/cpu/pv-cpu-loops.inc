/* The loops for elements of type T. The build lets signed integers wrap round, as TensorFlow's do.
 * Every comparison passes a NaN on: fmax and fmin would hide a broken model. */

#define EACH(result)                    \
  for (gint64 i = 0; i < p->count; i++) \
    {                                   \
      T x = in[i];                      \
      out[i] = (result);                \
    }                                   \
  return

static void
TYPED (unary) (const PvUnary *p, const T in[], T out[])
{
  switch (p->op)
    {
    case PV_UNARY_NEG:
      EACH (-x);
    case PV_UNARY_SQUARE:
      EACH (x * x);
    case PV_UNARY_RELU:
      EACH (x < 0 ? 0 : x);
    case PV_UNARY_RELU6:
      EACH (CLAMP (x, 0, 6));
#if IS_FLOAT
    case PV_UNARY_LEAKY_RELU:
      EACH (x > 0 ? x : x * (T) p->slope);
    case PV_UNARY_SQRT:
      EACH (sqrt (x));
    case PV_UNARY_RSQRT:
      EACH (1 / sqrt (x));
    case PV_UNARY_EXP:
      EACH (exp (x));
    case PV_UNARY_LOG:
      EACH (log (x));
    case PV_UNARY_TANH:
      EACH (tanh (x));
    case PV_UNARY_SIGMOID:
      EACH (1 / (1 + exp (-x)));
    case PV_UNARY_ERF:
      EACH (erf (x));
    case PV_UNARY_ERFC:
      EACH (erfc (x));
#endif
    default:
      g_assert_not_reached ();
    }
}

#undef EACH
#define EACH(result)                              \
  for (gint64 i = 0; i < n; i++)                  \
    {                                             \
      T x = a[i * stride_a], y = b[i * stride_b]; \
      out[i] = (result);                          \
    }                                             \
  return TRUE

/* FALSE if @op has no result for some pair. @out may be @a. */
static gboolean
TYPED (combine) (PvBinaryOp op, gint64 n, const T a[], gint64 stride_a, const T b[], gint64 stride_b, T out[])
{
  switch (op)
    {
    case PV_BINARY_ADD:
      EACH (x + y);
    case PV_BINARY_SUB:
      EACH (x - y);
    case PV_BINARY_MUL:
      EACH (x * y);
    case PV_BINARY_MAX:
      EACH (x > y || x != x ? x : y);
    case PV_BINARY_MIN:
      EACH (x < y || x != x ? x : y);
    case PV_BINARY_SQUARED_DIFFERENCE:
      EACH ((x - y) * (x - y));
#if IS_FLOAT
    case PV_BINARY_DIV:
      EACH (x / y);
    case PV_BINARY_POW:
      EACH (pow (x, y));
#else
    case PV_BINARY_POW:
      for (gint64 i = 0; i < n; i++)
        if (b[i * stride_b] < 0)
          return FALSE;
      EACH ((T) raise_integer ((guint64) x, (guint64) y));
#endif
    default:
      g_assert_not_reached ();
    }
}

/* Fills the part of @out that has the index @at over the axes before @axis. */
static gboolean
TYPED (binary) (const PvBinary *p, int axis, const T a[], const T b[], T out[], gint64 at)
{
  gint64 n = p->shape.dim[axis], stride_a = p->stride[0][axis], stride_b = p->stride[1][axis];

  if (axis + 1 == p->shape.rank)
    return TYPED (combine) (p->op, n, a, stride_a, b, stride_b, &out[at * n]);
  for (gint64 i = 0; i < n; i++)
    if (!TYPED (binary) (p, axis + 1, &a[i * stride_a], &b[i * stride_b], out, at * n + i))
      return FALSE;
  return TRUE;
}

static void
TYPED (reduce) (const PvReduce *p, const T x[], T out[])
{
  for (gint64 row = 0; row < p->outer; row++, out += p->inner)
    {
      for (gint64 i = 0; i < p->inner; i++)
        out[i] = p->op == PV_BINARY_MAX ? LOWEST : 0;
      for (gint64 k = 0; k < p->length; k++, x += p->inner)
        TYPED (combine) (p->op, p->inner, out, 1, x, 1, out);
    }
}

#undef EACH
#undef LOWEST
#undef IS_FLOAT
#undef TYPED
#undef T

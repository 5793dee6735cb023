/* The cases of the conformance suite. Sizes are odd, so that no kernel gets by on whole vectors, blocks or
 * tiles. */
#include "core/run/pv-conformance.h"

#include <float.h>

/* The elements of a plain vector, 7 * 11 * 13, and of a long one. Broadcasts use their factors. */
#define VECTOR ((gint64) 1001)
#define LONG_VECTOR (37 * VECTOR)

/* The side of a large matrix. */
#define LARGE ((gint64) 1024)

/* A longer product of floats overflows at a point that depends on its order. */
#define LONGEST_FLOAT_PRODUCT 9

#define LEAKY_SLOPE 0.25f

#define AS_DTYPE(ID, ...) PV_DTYPE_##ID,

static const PvDType runnable_types[] = { PV_COMPUTED_TYPES (AS_DTYPE) PV_NARROW_TYPES (AS_DTYPE) };

typedef struct
{
  GArray *cases;
  PvDType dtype;
} Lister;

/* The elements of a primitive's output and of its own operands. An operand that it lacks has none. */
typedef struct
{
  gint64 out;
  gint64 first;
  gint64 second;
  gint64 third;
} Counts;

/* The result is valid until the next case is added. */
G_GNUC_PRINTF (4, 5)
static PvConformanceCase *
add (Lister *self, PvPrimitive primitive, Counts counts, const char *format, ...)
{
  PvConformanceCase one = { .primitive = primitive, .out_count = counts.out };
  g_autofree char *what = NULL;
  va_list args;

  if (counts.first > 0)
    one.in_counts[one.n_in++] = counts.first;
  if (counts.second > 0)
    one.in_counts[one.n_in++] = counts.second;
  if (counts.third > 0)
    one.in_counts[one.n_in++] = counts.third;

  va_start (args, format);
  what = g_strdup_vprintf (format, args);
  va_end (args);
  one.name = g_strconcat (pv_dtype_get_name (self->dtype), "/", what, NULL);
  one.primitive.dtype = self->dtype;
  one.primitive.count = counts.out;
  g_array_append_val (self->cases, one);
  return &g_array_index (self->cases, PvConformanceCase, self->cases->len - 1);
}

static void
add_link (PvConformanceCase *one, PvChainLink link)
{
  if (link.op == PV_SCALAR_LEAKY_RELU || link.op == PV_SCALAR_ELU)
    link.slope = LEAKY_SLOPE;
  one->primitive.chain[one->primitive.n_links++] = link;
  if (pv_scalar_op_is_binary (link.op))
    one->in_counts[one->n_in++] = pv_broadcast_locate (link.broadcast, one->out_count - 1) + 1;
}

/* A bias, a sum with a whole tensor, an activation, and what no library would take on. */
static void
add_epilogue (PvConformanceCase *one, gint64 channels)
{
  PvBroadcast by_channel = { .inner = 1, .length = channels };
  PvBroadcast by_pixel = { .inner = channels, .length = one->out_count / channels };
  PvBroadcast dense = { .inner = 1, .length = one->out_count };

  add_link (one, (PvChainLink){ .op = PV_SCALAR_ADD, .broadcast = by_channel });
  add_link (one, (PvChainLink){ .op = PV_SCALAR_ADD, .is_swapped = TRUE, .broadcast = dense });
  add_link (one, (PvChainLink){ .op = PV_SCALAR_RELU });
  add_link (one, (PvChainLink){ .op = PV_SCALAR_SUB, .is_swapped = TRUE, .broadcast = by_pixel });
}

static void
add_scalar_op (Lister *self, PvScalarOp op, gboolean must_fail)
{
  PvBroadcast dense = { .inner = 1, .length = VECTOR };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = dense };
  PvConformanceCase *one = add (self, map, (Counts){ .out = VECTOR, .first = VECTOR }, "map/%s%s",
                                pv_scalar_op_get_info (op)->name, must_fail ? "-fails" : "");

  add_link (one, (PvChainLink){ .op = op, .broadcast = dense });
  one->has_odd_values = TRUE;
  one->must_fail = must_fail;
}

static void
add_longest_chain (Lister *self)
{
  static const PvBroadcast broadcasts[] = {
    { .inner = 1, .length = 1 },           { .inner = 1, .length = 7 },
    { .inner = 7, .length = 11 },          { .inner = 77, .length = 13 },
    { .inner = 1, .length = VECTOR },      { .inner = VECTOR, .length = 37 },
    { .inner = 1, .length = LONG_VECTOR }, { .inner = 1, .length = 7, .period = 77 },
  };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = { .inner = 7, .length = 143 } };
  Counts counts = { .out = LONG_VECTOR, .first = map.map.length };
  PvConformanceCase *one = add (self, map, counts, "map/longest-chain");

  for (guint i = 0; i < PV_MAX_LINKS; i++)
    add_link (one, (PvChainLink){ .op = i % 3 == 0 ? PV_SCALAR_MAX : PV_SCALAR_SUB,
                                  .is_swapped = i % 2 == 1,
                                  .broadcast = broadcasts[i % G_N_ELEMENTS (broadcasts)] });
}

static void
add_chain_in_place (Lister *self)
{
  PvBroadcast dense = { .inner = 1, .length = LONG_VECTOR };
  PvConformanceCase *one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_MAP, .map = dense },
                                (Counts){ .out = LONG_VECTOR, .first = LONG_VECTOR }, "map/in-place");

  add_link (one, (PvChainLink){ .op = PV_SCALAR_NEG });
  add_link (one, (PvChainLink){ .op = PV_SCALAR_ADD, .broadcast = dense });
  one->is_in_place = TRUE;
}

static void
list_maps (Lister *self)
{
  for (PvScalarOp op = 0; pv_scalar_op_get_info (op); op++)
    {
      if (!pv_scalar_op_takes (op, self->dtype))
        continue;
      add_scalar_op (self, op, FALSE);
      if (pv_scalar_op_can_fail (op, self->dtype))
        add_scalar_op (self, op, TRUE);
    }
  add_longest_chain (self);
  add_chain_in_place (self);
}

static void
list_copies (Lister *self)
{
  static const struct
  {
    const char *name;
    PvStridedCopy copy;
  } copies[] = {
    { .name = "whole",
      .copy = { .shape = { .rank = 1, .dim = { VECTOR } },
                .from = { .stride = { 1 } },
                .to = { .stride = { 1 } } } },
    { .name = "fill",
      .copy = { .shape = { .rank = 1, .dim = { VECTOR } },
                .from = { .offset = 5, .stride = { 0 } },
                .to = { .stride = { 1 } } } },
    { .name = "transpose",
      .copy = { .shape = { .rank = 3, .dim = { 13, 7, 11 } },
                .from = { .stride = { 1, 143, 13 } },
                .to = { .stride = { 77, 11, 1 } } } },
    { .name = "reverse-into-part",
      .copy = { .shape = { .rank = 2, .dim = { 5, 9 } },
                .from = { .offset = VECTOR - 1, .stride = { -100, -3 } },
                .to = { .offset = 17, .stride = { 77, 2 } } } },
    { .name = "eight-axes",
      .copy = { .shape = { .rank = 8, .dim = { 2, 2, 2, 2, 2, 2, 2, 3 } },
                .from = { .offset = 1, .stride = { 1, 2, 4, 8, 16, 32, 64, 0 } },
                .to = { .stride = { 192, 96, 48, 24, 12, 6, 3, 1 } } } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      PvPrimitive copy = { .kind = PV_PRIMITIVE_COPY, .copy = copies[i].copy };
      Counts counts = { .out = pv_shape_count (&copy.copy.shape), .first = VECTOR };
      PvConformanceCase *one = add (self, copy, counts, "copy/%s", copies[i].name);

      /* A copy may fill only a part of its output. */
      one->out_count = VECTOR;
    }
}

static void
list_casts (Lister *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (runnable_types); i++)
    {
      PvPrimitive cast = { .kind = PV_PRIMITIVE_CAST, .cast = runnable_types[i] };
      Counts counts = { .out = VECTOR, .first = VECTOR };
      PvConformanceCase *one;

      if (cast.cast == self->dtype || !pv_is_direct_cast (self->dtype, cast.cast))
        continue;
      one = add (self, cast, counts, "cast/%s", pv_dtype_get_name (cast.cast));
      one->has_odd_values = TRUE;
    }
}

static void
list_gathers (Lister *self)
{
  PvGather p = { .batch = 2, .outer = 3, .length = 5, .n_indices = 7, .inner = 11 };
  PvPrimitive gather = { .kind = PV_PRIMITIVE_GATHER, .gather = p };
  Counts counts = { .out = p.batch * p.outer * p.n_indices * p.inner,
                    .first = p.batch * p.outer * p.length * p.inner,
                    .second = p.batch * p.n_indices };
  PvConformanceCase *failing;

  add (self, gather, counts, "gather/batched");
  failing = add (self, gather, counts, "gather/bad-index");
  failing->must_fail = TRUE;
}

static void
list_select (Lister *self)
{
  PvSelect p = { .broadcasts = { { .inner = 1, .length = VECTOR },
                                 { .inner = 7, .length = 11 },
                                 { .inner = 1, .length = 7, .period = 77 } } };
  Counts counts = { .out = VECTOR, .first = VECTOR, .second = 11, .third = 91 };

  add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_SELECT, .select = p }, counts, "select");
}

static void
list_scatters (Lister *self)
{
  static const PvScalarOp ops[] = { PV_SCALAR_REPLACE, PV_SCALAR_ADD, PV_SCALAR_MAX };
  PvGather p = { .batch = 2, .outer = 3, .length = 5, .n_indices = 7, .inner = 11 };
  PvPrimitive scatter = { .kind = PV_PRIMITIVE_SCATTER, .scatter.indexing = p };
  Counts counts = { .out = p.batch * p.outer * p.length * p.inner,
                    .first = p.batch * p.outer * p.length * p.inner,
                    .second = p.batch * p.n_indices,
                    .third = p.batch * p.outer * p.n_indices * p.inner };

  for (guint i = 0; i < G_N_ELEMENTS (ops); i++)
    {
      scatter.scatter.op = ops[i];
      add (self, scatter, counts, "scatter/%s", pv_scalar_op_get_info (ops[i])->name);
    }
  add (self, scatter, counts, "scatter/in-place")->is_in_place = TRUE;
  add (self, scatter, counts, "scatter/bad-index")->must_fail = TRUE;
  scatter.scatter.skips_negative = TRUE;
  add (self, scatter, counts, "scatter/skipping");
}

static void
list_scans (Lister *self)
{
  PvPrimitive scan = { .kind = PV_PRIMITIVE_SCAN,
                       .scan.reduce = { .reducer = PV_REDUCER_SUM, .outer = 11, .length = 7, .inner = 13 } };
  Counts counts = { .out = VECTOR, .first = VECTOR };

  add (self, scan, counts, "scan/sum");
  scan.scan.reduce.reducer = PV_REDUCER_PRODUCT;
  scan.scan.is_exclusive = TRUE;
  scan.scan.is_reversed = TRUE;
  add (self, scan, counts, "scan/product-exclusive-reversed");
}

static gboolean
has_one_right_answer (const PvReduce *p, PvDType dtype)
{
  if (p->reducer == PV_REDUCER_MEAN)
    return pv_dtype_is_float (dtype);
  if (p->reducer == PV_REDUCER_PRODUCT && pv_dtype_is_float (dtype))
    return p->length <= LONGEST_FLOAT_PRODUCT;
  return TRUE;
}

static void
list_reductions (Lister *self)
{
  static const struct
  {
    const char *name;
    PvReducer reducer;
    gboolean compares;
  } reducers[] = {
    { .name = "sum", .reducer = PV_REDUCER_SUM },
    { .name = "mean", .reducer = PV_REDUCER_MEAN },
    { .name = "product", .reducer = PV_REDUCER_PRODUCT },
    { .name = "max", .reducer = PV_REDUCER_MAX, .compares = TRUE },
    { .name = "min", .reducer = PV_REDUCER_MIN, .compares = TRUE },
    { .name = "arg-max", .reducer = PV_REDUCER_ARG_MAX, .compares = TRUE },
    { .name = "arg-min", .reducer = PV_REDUCER_ARG_MIN, .compares = TRUE },
  };
  static const PvReduce shapes[] = { { .outer = 5, .length = 7, .inner = 1 },
                                     { .outer = 3, .length = 1001, .inner = 1 },
                                     { .outer = 3, .length = 77, .inner = 5 },
                                     { .outer = 1, .length = 100003, .inner = 1 },
                                     { .outer = 1, .length = 3, .inner = 301 } };

  for (guint k = 0; k < G_N_ELEMENTS (reducers); k++)
    for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
      {
        PvReduce p = shapes[i];
        Counts counts = { .out = p.outer * p.inner, .first = p.outer * p.length * p.inner };
        PvConformanceCase *one;

        p.reducer = reducers[k].reducer;
        if (!has_one_right_answer (&p, self->dtype))
          continue;
        one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_REDUCE, .reduce = p }, counts,
                   "reduce/%s-%ldx%ldx%ld", reducers[k].name, p.outer, p.length, p.inner);
        one->has_odd_values = reducers[k].compares && p.outer > 1;
      }
}

/* The letter by which BLAS says whether an operand is transposed. */
static char
get_transposition_letter (gboolean is_transposed)
{
  return is_transposed ? 't' : 'n';
}

static gint64
count_elements (const PvGemm *g, PvMatrices matrices, gint64 n_rows)
{
  return pv_matrices_locate (matrices, g->batch, g->n_groups * g->batch - 1) + n_rows * matrices.leading;
}

static PvConformanceCase *
add_product (Lister *self, const char *name, PvGemm g)
{
  Counts counts = { .out = g.n_groups * g.batch * g.m * g.n,
                    .first = count_elements (&g, g.a, g.transpose_a ? g.k : g.m),
                    .second = count_elements (&g, g.b, g.transpose_b ? g.n : g.k) };

  return add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = g }, counts, "gemm/%s-%c%c", name,
              get_transposition_letter (g.transpose_a), get_transposition_letter (g.transpose_b));
}

/* Adds a product of the sizes of @g with each operand as it is and transposed. In @g, a stride of 1 stands
 * for a whole matrix. The case with neither transposed gets a chain. */
static void
add_transpositions (Lister *self, const char *name, PvGemm g)
{
  for (g.transpose_b = FALSE; g.transpose_b <= TRUE; g.transpose_b++)
    for (g.transpose_a = FALSE; g.transpose_a <= TRUE; g.transpose_a++)
      {
        PvGemm dense = pv_gemm_make_dense (g);
        PvConformanceCase *one;

        dense.a.stride *= g.a.stride;
        dense.b.stride *= g.b.stride;
        one = add_product (self, name, dense);
        if (!g.transpose_a && !g.transpose_b)
          add_epilogue (one, g.n);
      }
}

/* Three heads of a few sequences, side by side in each row, and the operands with something else beside them.
 */
static void
list_heads (Lister *self)
{
  PvMatrices heads = { .offset = 3, .leading = 43, .stride = 13, .group_stride = (gint64) 43 * 13 };
  PvGemm g = { .n_groups = 2, .batch = 3, .m = 7, .n = 11, .k = 13, .a = heads, .b = heads };

  g.out = (PvMatrices){ .leading = g.batch * g.n, .stride = g.n, .group_stride = g.batch * g.m * g.n };
  add_epilogue (add_product (self, "heads", g), g.batch * g.n);
  g.transpose_b = TRUE;
  g.n_groups = 5;
  add_product (self, "heads", g);
}

/* The CPU packs constant weights, and takes a few rows and columns of the result at a time. */
static void
list_products_with_weights (Lister *self)
{
  static const PvGemm sizes[] = { { .m = 2, .n = 5, .k = 3 },
                                  { .m = 37, .n = 53, .k = 29 },
                                  { .m = 23, .n = 1000, .k = 67 },
                                  { .m = 1001, .n = 40, .k = 131 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autofree char *name = g_strdup_printf ("weights-%ldx%ld", sizes[i].m, sizes[i].n);
      PvGemm g = sizes[i];
      PvConformanceCase *one;

      g.batch = 1;
      g.transpose_b = i % 2 == 0;
      one = add_product (self, name, pv_gemm_make_dense (g));
      one->has_constant_weights = TRUE;
      add_epilogue (one, g.n);
    }
}

/* Libraries have other code for large matrices of whole tiles, which they use where they lie. */
static void
list_large_products (Lister *self)
{
  PvGemm g = pv_gemm_make_dense ((PvGemm){ .batch = 2, .m = LARGE, .n = LARGE, .k = LARGE });

  add_product (self, "large", g);
  g.transpose_a = TRUE;
  add_product (self, "large", g);
}

static void
list_products (Lister *self)
{
  static const struct
  {
    const char *name;
    PvGemm gemm;
  } products[] = {
    { .name = "plain", .gemm = { .batch = 1, .m = 37, .n = 53, .k = 29 } },
    { .name = "one-row", .gemm = { .batch = 1, .m = 1, .n = 131, .k = 67 } },
    { .name = "one-column", .gemm = { .batch = 1, .m = 67, .n = 1, .k = 131 } },
    { .name = "batched", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 1, .b.stride = 1 } },
    { .name = "shared-a", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 0, .b.stride = 1 } },
    { .name = "shared-b", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .a.stride = 1, .b.stride = 0 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (products); i++)
    add_transpositions (self, products[i].name, products[i].gemm);
  list_heads (self);
  list_products_with_weights (self);
  if (self->dtype == PV_DTYPE_FLOAT32)
    list_large_products (self);
}

/* On some GPUs, CLBlast takes its code for large matrices only beyond 1984 cubed. Both sides of the result
 * are just over a whole number of any tile. */
static void
list_huge_product (Lister *self)
{
  add_product (self, "huge", pv_gemm_make_dense ((PvGemm){ .batch = 1, .m = 2051, .n = 2053, .k = 2049 }));
}

static Counts
count_conv (const PvConv *p)
{
  const PvWindowing *w = &p->window;

  return (Counts){ .out = w->batch * w->rows.out * w->columns.out * p->out_channels,
                   .first = w->batch * w->rows.in * w->columns.in * w->channels,
                   .second = w->rows.taps * w->columns.taps * w->channels / p->groups * p->out_channels };
}

static PvConformanceCase *
add_pool (Lister *self, const PvWindowing *w, PvReducer reducer, const char *reducer_name, const char *name)
{
  PvPrimitive pool = { .kind = PV_PRIMITIVE_POOL, .pool = { .window = *w, .reducer = reducer } };
  Counts counts = { .out = w->batch * w->rows.out * w->columns.out * w->channels,
                    .first = w->batch * w->rows.in * w->columns.in * w->channels };

  return add (self, pool, counts, "pool/%s-%s", reducer_name, name);
}

static void
add_gradients (Lister *self, const PvConv *p, const char *name)
{
  Counts forward = count_conv (p);
  gint64 n_pooled = forward.out / p->out_channels * p->window.channels;
  PvPrimitive conv = { .kind = PV_PRIMITIVE_IMAGE_GRADIENT, .conv = *p };
  PvPrimitive pool = { .kind = PV_PRIMITIVE_POOL_GRADIENT,
                       .pool = { .window = p->window, .reducer = PV_REDUCER_MAX } };

  add (self, conv, (Counts){ .out = forward.first, .first = forward.out, .second = forward.second },
       "image-gradient/%s", name);
  conv.kind = PV_PRIMITIVE_FILTER_GRADIENT;
  add (self, conv, (Counts){ .out = forward.second, .first = forward.first, .second = forward.out },
       "filter-gradient/%s", name);

  add (self, pool, (Counts){ .out = forward.first, .first = n_pooled, .second = forward.first },
       "pool-gradient/max-%s", name);
  pool.pool.reducer = PV_REDUCER_MEAN;
  add (self, pool, (Counts){ .out = forward.first, .first = n_pooled }, "pool-gradient/mean-%s", name);
}

static void
list_windows (Lister *self)
{
  static const struct
  {
    const char *name;
    PvConv conv;
  } windows[] = {
    { .name = "pointwise",
      .conv = { .window = { .batch = 2,
                            .channels = 19,
                            .rows = { .in = 7, .out = 7, .taps = 1, .stride = 1, .dilation = 1 },
                            .columns = { .in = 5, .out = 5, .taps = 1, .stride = 1, .dilation = 1 } },
                .out_channels = 23,
                .groups = 1 } },
    { .name = "padded",
      .conv = { .window = { .batch = 2,
                            .channels = 5,
                            .rows = { .in = 9,
                                      .out = 9,
                                      .taps = 3,
                                      .stride = 1,
                                      .dilation = 1,
                                      .padding = 1 },
                            .columns = { .in = 7,
                                         .out = 7,
                                         .taps = 3,
                                         .stride = 1,
                                         .dilation = 1,
                                         .padding = 1 } },
                .out_channels = 17,
                .groups = 1 } },
    { .name = "strided",
      .conv = { .window = { .batch = 1,
                            .channels = 3,
                            .rows = { .in = 13,
                                      .out = 7,
                                      .taps = 5,
                                      .stride = 2,
                                      .dilation = 1,
                                      .padding = 2 },
                            .columns = { .in = 11, .out = 4, .taps = 2, .stride = 3, .dilation = 1 } },
                .out_channels = 7,
                .groups = 1 } },
    { .name = "dilated",
      .conv = { .window = { .batch = 1,
                            .channels = 3,
                            .rows = { .in = 11,
                                      .out = 9,
                                      .taps = 3,
                                      .stride = 1,
                                      .dilation = 2,
                                      .padding = 1 },
                            .columns = { .in = 9, .out = 3, .taps = 2, .stride = 2, .dilation = 3 } },
                .out_channels = 5,
                .groups = 1 } },
    { .name = "beyond-the-image",
      .conv = { .window = { .batch = 1,
                            .channels = 3,
                            .rows = { .in = 3,
                                      .out = 8,
                                      .taps = 2,
                                      .stride = 1,
                                      .dilation = 1,
                                      .padding = 3 },
                            .columns = { .in = 3,
                                         .out = 5,
                                         .taps = 1,
                                         .stride = 1,
                                         .dilation = 1,
                                         .padding = 1 } },
                .out_channels = 5,
                .groups = 1 } },
    { .name = "grouped",
      .conv = { .window = { .batch = 2,
                            .channels = 6,
                            .rows = { .in = 5,
                                      .out = 5,
                                      .taps = 3,
                                      .stride = 1,
                                      .dilation = 1,
                                      .padding = 1 },
                            .columns = { .in = 7,
                                         .out = 4,
                                         .taps = 3,
                                         .stride = 2,
                                         .dilation = 1,
                                         .padding = 1 } },
                .out_channels = 15,
                .groups = 3 } },
    { .name = "depthwise",
      .conv = { .window = { .batch = 2,
                            .channels = 19,
                            .rows = { .in = 9,
                                      .out = 5,
                                      .taps = 3,
                                      .stride = 2,
                                      .dilation = 1,
                                      .padding = 1 },
                            .columns = { .in = 7,
                                         .out = 7,
                                         .taps = 3,
                                         .stride = 1,
                                         .dilation = 1,
                                         .padding = 1 } },
                .out_channels = 19,
                .groups = 19 } },
    { .name = "depthwise-twice",
      .conv = { .window = { .batch = 1,
                            .channels = 5,
                            .rows = { .in = 5, .out = 3, .taps = 3, .stride = 1, .dilation = 1 },
                            .columns = { .in = 7, .out = 6, .taps = 2, .stride = 1, .dilation = 1 } },
                .out_channels = 10,
                .groups = 5 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (windows); i++)
    {
      const char *name = windows[i].name;
      const PvConv *p = &windows[i].conv;
      PvPrimitive conv = { .kind = PV_PRIMITIVE_CONV, .conv = *p };
      PvConformanceCase *one;

      add (self, conv, count_conv (p), "conv/%s", name);
      one = add (self, conv, count_conv (p), "conv/%s-fused", name);
      add_epilogue (one, p->out_channels);
      one = add (self, conv, count_conv (p), "conv/%s-constant", name);
      one->has_constant_weights = TRUE;
      add_epilogue (one, p->out_channels);

      one = add_pool (self, &p->window, PV_REDUCER_MAX, "max", name);
      one->has_odd_values = TRUE;
      if (!pv_dtype_is_float (self->dtype))
        continue;
      add_gradients (self, p, name);
      if (i % 2 == 0)
        add_pool (self, &p->window, PV_REDUCER_SUM, "sum", name);
      else
        add_pool (self, &p->window, PV_REDUCER_MEAN, "mean", name);
    }
}

/* With whole vectors of channels and a constant filter, the CPU has kernels of its own. */
static void
list_wide_convolutions (Lister *self)
{
  PvWindowAxis rows = { .in = 13, .out = 13, .taps = 3, .stride = 1, .dilation = 1, .padding = 1 };
  PvWindowAxis columns = { .in = 12, .out = 10, .taps = 3, .stride = 1, .dilation = 1 };
  PvWindowAxis sparse = { .in = 12, .out = 5, .taps = 5, .stride = 2, .dilation = 2, .padding = 3 };
  const struct
  {
    const char *name;
    PvConv conv;
  } windows[] = {
    { "wide",
      { { .batch = 2, .channels = 32, .rows = rows, .columns = columns }, .out_channels = 48, .groups = 1 } },
    { "wide-depthwise",
      { { .batch = 2, .channels = 48, .rows = rows, .columns = columns },
        .out_channels = 48,
        .groups = 48 } },
    { "wide-sparse-depthwise",
      { { .batch = 1, .channels = 48, .rows = rows, .columns = sparse }, .out_channels = 48, .groups = 48 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (windows); i++)
    {
      const PvConv *p = &windows[i].conv;
      PvConformanceCase *one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = *p },
                                    count_conv (p), "conv/%s", windows[i].name);

      one->has_constant_weights = TRUE;
      one->scale = p->groups == 1 ? (double) p->window.channels : 0;
      add_epilogue (one, p->out_channels);
    }
}

static void
list_rows (Lister *self)
{
  static const gint64 lengths[] = { 1, 7, VECTOR };

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      PvPrimitive rows = { .kind = PV_PRIMITIVE_SOFTMAX, .rows = { .length = lengths[i], .epsilon = 0.25f } };
      Counts counts = { .out = LONG_VECTOR, .first = LONG_VECTOR };
      PvConformanceCase *one;

      add (self, rows, counts, "softmax/%ld", lengths[i])->is_in_place = TRUE;
      add (self, rows, counts, "softmax/odd-values-%ld", lengths[i])->has_odd_values = TRUE;
      rows.kind = PV_PRIMITIVE_NORMALISE;
      add (self, rows, counts, "normalise/%ld", lengths[i])->is_in_place = TRUE;
      rows.rows.is_centred = TRUE;
      one = add (self, rows, counts, "normalise/centred-%ld", lengths[i]);
      one->scale = 2;
      add_epilogue (one, lengths[i]);
    }
}

/* A library's own activation may turn a NaN into a number. */
static void
list_nans_through_activations (Lister *self)
{
  static const PvScalarOp activations[] = { PV_SCALAR_RELU, PV_SCALAR_RELU6 };
  PvWindowAxis axis = { .in = 9, .out = 7, .taps = 3, .stride = 1, .dilation = 1 };
  PvConv p = { .window = { .batch = 2, .channels = 5, .rows = axis, .columns = axis },
               .out_channels = 17,
               .groups = 1 };
  PvPrimitive conv = { .kind = PV_PRIMITIVE_CONV, .conv = p };

  for (guint i = 0; i < G_N_ELEMENTS (activations); i++)
    {
      PvScalarOp op = activations[i];
      PvConformanceCase *one =
          add (self, conv, count_conv (&p), "conv/nans-through-%s", pv_scalar_op_get_info (op)->name);

      add_link (one, (PvChainLink){ .op = op });
      one->has_nans = TRUE;
      one = add (self, conv, count_conv (&p), "conv/constant-nans-through-%s",
                 pv_scalar_op_get_info (op)->name);
      add_link (one, (PvChainLink){ .op = op });
      one->has_nans = TRUE;
      one->has_constant_weights = TRUE;
    }
}

static void
list_random (Lister *self)
{
  int n_bits = self->dtype == PV_DTYPE_FLOAT64 ? DBL_MANT_DIG - 1 : FLT_MANT_DIG - 1;
  PvPrimitive random = { .kind = PV_PRIMITIVE_RANDOM,
                         .random = { .distribution = PV_DISTRIBUTION_UNIFORM, .n_bits = n_bits } };
  Counts counts = { .out = VECTOR, .first = sizeof (PvRandomState) / sizeof (gint64) };

  add (self, random, counts, "random/uniform");
  if (!pv_dtype_is_float (self->dtype))
    return;
  random.random.distribution = PV_DISTRIBUTION_NORMAL;
  add (self, random, counts, "random/normal");
  random.random.distribution = PV_DISTRIBUTION_TRUNCATED_NORMAL;
  add (self, random, counts, "random/truncated-normal");
}

static void
clear_case (gpointer data)
{
  g_free (((PvConformanceCase *) data)->name);
}

GArray *
pv_conformance_list_cases (gboolean for_gpu)
{
  Lister self = { .cases = g_array_new (FALSE, FALSE, sizeof (PvConformanceCase)) };

  g_array_set_clear_func (self.cases, clear_case);
  for (guint i = 0; i < G_N_ELEMENTS (runnable_types); i++)
    {
      self.dtype = runnable_types[i];
      list_copies (&self);
      list_casts (&self);
      list_gathers (&self);
      list_select (&self);
      if (!pv_dtype_is_in (self.dtype, PV_NUMBERS))
        continue;
      list_maps (&self);
      list_scatters (&self);
      list_random (&self);
      list_reductions (&self);
      list_scans (&self);
      list_products (&self);
      list_windows (&self);
      if (!pv_dtype_is_float (self.dtype))
        continue;
      list_nans_through_activations (&self);
      list_wide_convolutions (&self);
      list_rows (&self);
      if (for_gpu)
        list_huge_product (&self);
    }
  return self.cases;
}

/* Sizes are odd, so that no kernel gets by on whole vectors, blocks or tiles. */
#include "core/run/pv-conformance.h"

#define LARGE ((gint64) 1024)

#define AS_DTYPE(ID, suffix, Element, size, Computed, class) PV_DTYPE_##ID,

static const PvDType runnable_types[] = { PV_RUNNABLE_TYPES (AS_DTYPE) };

typedef struct
{
  GArray *cases;
  PvDType dtype;
} Lister;

G_GNUC_PRINTF (6, 7)
static PvConformanceCase *
add (Lister *self, PvPrimitive primitive, gint64 count, gint64 first_count, gint64 second_count,
     const char *format, ...)
{
  PvConformanceCase one = { .primitive = primitive,
                            .in_counts = { first_count, second_count },
                            .n_in = (guint) (first_count > 0) + (second_count > 0),
                            .out_count = count };
  g_autofree char *what = NULL;
  va_list args;

  va_start (args, format);
  what = g_strdup_vprintf (format, args);
  va_end (args);
  one.name = g_strconcat (pv_dtype_get_name (self->dtype), "/", what, NULL);
  one.primitive.dtype = self->dtype;
  one.primitive.count = count;
  g_array_append_val (self->cases, one);
  return &g_array_index (self->cases, PvConformanceCase, self->cases->len - 1);
}

static void
add_link (PvConformanceCase *one, PvScalarOp op, gboolean is_swapped, PvBroadcast broadcast)
{
  one->primitive.chain[one->primitive.n_links++] =
      (PvChainLink){ .op = op,
                     .is_swapped = is_swapped,
                     .broadcast = broadcast,
                     .slope = op == PV_SCALAR_LEAKY_RELU ? 0.25f : 0 };
  if (pv_scalar_op_is_binary (op))
    one->in_counts[one->n_in++] = broadcast.length;
}

/* A bias, a sum with a whole tensor, an activation, and what no library would take on. */
static void
add_epilogue (PvConformanceCase *one, gint64 channels)
{
  add_link (one, PV_SCALAR_ADD, FALSE, (PvBroadcast){ .inner = 1, .length = channels });
  add_link (one, PV_SCALAR_ADD, TRUE, (PvBroadcast){ .inner = 1, .length = one->out_count });
  add_link (one, PV_SCALAR_RELU, FALSE, (PvBroadcast){ 0 });
  add_link (one, PV_SCALAR_SUB, TRUE,
            (PvBroadcast){ .inner = channels, .length = one->out_count / channels });
}

static void
add_scalar_op (Lister *self, PvScalarOp op, gboolean must_fail)
{
  PvBroadcast dense = { .inner = 1, .length = 1001 };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = dense };
  PvConformanceCase *one = add (self, map, dense.length, dense.length, 0, "map/%s%s",
                                pv_scalar_op_get_info (op)->name, must_fail ? "-fails" : "");

  add_link (one, op, FALSE, dense);
  one->has_odd_values = TRUE;
  one->must_fail = must_fail;
}

static void
list_maps (Lister *self)
{

  static const PvBroadcast broadcasts[] = { { .inner = 1, .length = 1 },    { .inner = 1, .length = 7 },
                                            { .inner = 7, .length = 11 },   { .inner = 77, .length = 13 },
                                            { .inner = 1, .length = 1001 }, { .inner = 1001, .length = 37 },
                                            { .inner = 1, .length = 37037 } };
  PvConformanceCase *one;

  for (PvScalarOp op = 0; pv_scalar_op_get_info (op); op++)
    {
      if (!pv_scalar_op_takes (op, self->dtype))
        continue;
      add_scalar_op (self, op, FALSE);
      if (pv_scalar_op_can_fail (op, self->dtype))
        add_scalar_op (self, op, TRUE);
    }

  one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_MAP, .map = { .inner = 7, .length = 143 } }, 37037,
             143, 0, "map/longest-chain");
  for (guint i = 0; i < PV_MAX_LINKS; i++)
    add_link (one, i % 3 ? PV_SCALAR_SUB : PV_SCALAR_MAX, i % 2 == 1,
              broadcasts[i % G_N_ELEMENTS (broadcasts)]);
}

static void
list_moves (Lister *self)
{
  static const struct
  {
    const char *name;
    PvStridedCopy copy;
  } copies[] = {
    { .name = "whole",
      .copy = { .shape = { .rank = 1, .dim = { 1001 } },
                .from = { .stride = { 1 } },
                .to = { .stride = { 1 } } } },
    { .name = "fill",
      .copy = { .shape = { .rank = 1, .dim = { 1001 } },
                .from = { .offset = 5, .stride = { 0 } },
                .to = { .stride = { 1 } } } },
    { .name = "transpose",
      .copy = { .shape = { .rank = 3, .dim = { 13, 7, 11 } },
                .from = { .stride = { 1, 143, 13 } },
                .to = { .stride = { 77, 11, 1 } } } },
    { .name = "reverse-into-part",
      .copy = { .shape = { .rank = 2, .dim = { 5, 9 } },
                .from = { .offset = 1000, .stride = { -100, -3 } },
                .to = { .offset = 17, .stride = { 77, 2 } } } },
    { .name = "eight-axes",
      .copy = { .shape = { .rank = 8, .dim = { 2, 2, 2, 2, 2, 2, 2, 3 } },
                .from = { .offset = 1, .stride = { 1, 2, 4, 8, 16, 32, 64, 0 } },
                .to = { .stride = { 192, 96, 48, 24, 12, 6, 3, 1 } } } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_COPY, .copy = copies[i].copy },
         pv_shape_count (&copies[i].copy.shape), 1001, 0, "copy/%s", copies[i].name)
        ->out_count = 1001;
  for (guint i = 0; i < G_N_ELEMENTS (runnable_types); i++)
    if (runnable_types[i] != self->dtype)
      add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CAST, .cast = runnable_types[i] }, 1001, 1001, 0,
           "cast/%s", pv_dtype_get_name (runnable_types[i]))
          ->has_odd_values = TRUE;
  for (int fails = 0; fails < 2; fails++)
    add (self,
         (PvPrimitive){ .kind = PV_PRIMITIVE_GATHER,
                        .gather = { .batch = 2, .outer = 3, .length = 5, .n_indices = 7, .inner = 11 } },
         462, 330, 14, "gather/%s", fails ? "bad-index" : "batched")
        ->must_fail = fails;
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
        PvReducer reducer = reducers[k].reducer;
        PvReduce p = {
          .reducer = reducer, .outer = shapes[i].outer, .length = shapes[i].length, .inner = shapes[i].inner
        };

        /* A long product of floats overflows at a point that depends on its order. */
        if (pv_dtype_is_float (self->dtype) ? reducer != PV_REDUCER_PRODUCT || p.length < 10
                                            : reducer != PV_REDUCER_MEAN)
          add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_REDUCE, .reduce = p }, p.outer * p.inner,
               p.outer * p.length * p.inner, 0, "reduce/%s-%ldx%ldx%ld", reducers[k].name, p.outer, p.length,
               p.inner)
              ->has_odd_values = reducers[k].compares && p.outer > 1;
      }
}

static void
list_products (Lister *self)
{
  static const struct
  {
    const char *name;
    PvGemm gemm; /* a stride of 1 stands for a whole matrix */
  } products[] = {
    { .name = "plain", .gemm = { .batch = 1, .m = 37, .n = 53, .k = 29 } },
    { .name = "one-row", .gemm = { .batch = 1, .m = 1, .n = 131, .k = 67 } },
    { .name = "one-column", .gemm = { .batch = 1, .m = 67, .n = 1, .k = 131 } },
    { .name = "batched", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .stride_a = 1, .stride_b = 1 } },
    { .name = "shared-a", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .stride_a = 0, .stride_b = 1 } },
    { .name = "shared-b", .gemm = { .batch = 3, .m = 7, .n = 11, .k = 13, .stride_a = 1, .stride_b = 0 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (products) * 4; i++)
    {
      PvGemm g = products[i / 4].gemm;
      PvConformanceCase *one;

      g.transpose_a = (i & 1) != 0;
      g.transpose_b = (i & 2) != 0;
      g.stride_a *= g.m * g.k;
      g.stride_b *= g.k * g.n;
      one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = g }, g.batch * g.m * g.n,
                 g.m * g.k + (g.batch - 1) * g.stride_a, g.k * g.n + (g.batch - 1) * g.stride_b,
                 "gemm/%s-%c%c", products[i / 4].name, g.transpose_a ? 't' : 'n', g.transpose_b ? 't' : 'n');
      if (i % 4 == 0)
        add_epilogue (one, g.n);
    }

  /* Libraries have other code for large matrices of whole tiles, which they use where they lie. */
  for (int flipped = 0; self->dtype == PV_DTYPE_FLOAT32 && flipped < 2; flipped++)
    add (self,
         (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM,
                        .gemm = { .batch = 2,
                                  .m = LARGE,
                                  .n = LARGE,
                                  .k = LARGE,
                                  .stride_a = LARGE * LARGE,
                                  .stride_b = LARGE * LARGE,
                                  .transpose_a = flipped,
                                  .transpose_b = FALSE } },
         2 * LARGE * LARGE, 2 * LARGE * LARGE, 2 * LARGE * LARGE, "gemm/large-%cn", flipped ? 't' : 'n');
}

/* On some GPUs, CLBlast takes its code for large matrices only beyond 1984 cubed. Both sides of the result
 * are just over a whole number of any tile. */
static void
list_huge_product (Lister *self)
{
  PvGemm g = { .batch = 1, .m = 2051, .n = 2053, .k = 2049 };

  add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = g }, g.m * g.n, g.m * g.k, g.k * g.n,
       "gemm/huge-nn");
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
      PvConv p = windows[i].conv;
      const PvWindowing *w = &p.window;
      gint64 n_pixels = w->batch * w->rows.out * w->columns.out;
      gint64 n_in = w->batch * w->rows.in * w->columns.in * w->channels;
      gint64 n_weights = w->rows.taps * w->columns.taps * w->channels / p.groups * p.out_channels;

      add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = p }, n_pixels * p.out_channels, n_in,
           n_weights, "conv/%s", windows[i].name);
      add_epilogue (add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = p },
                         n_pixels * p.out_channels, n_in, n_weights, "conv/%s-fused", windows[i].name),
                    p.out_channels);
      add (self,
           (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = { .window = *w, .reducer = PV_REDUCER_MAX } },
           n_pixels * w->channels, n_in, 0, "pool/max-%s", windows[i].name)
          ->has_odd_values = TRUE;
      if (pv_dtype_is_float (self->dtype))
        add (self,
             (PvPrimitive){ .kind = PV_PRIMITIVE_POOL,
                            .pool = { .window = *w, .reducer = i % 2 ? PV_REDUCER_MEAN : PV_REDUCER_SUM } },
             n_pixels * w->channels, n_in, 0, "pool/%s-%s", i % 2 ? "mean" : "sum", windows[i].name);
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
  gint64 n_out = p.window.batch * axis.out * axis.out * p.out_channels;
  gint64 n_in = p.window.batch * axis.in * axis.in * p.window.channels;
  gint64 n_weights = axis.taps * axis.taps * p.window.channels * p.out_channels;

  for (guint i = 0; i < G_N_ELEMENTS (activations); i++)
    {
      PvScalarOp op = activations[i];
      PvConformanceCase *one = add (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = p }, n_out, n_in,
                                    n_weights, "conv/nans-through-%s", pv_scalar_op_get_info (op)->name);

      add_link (one, op, FALSE, (PvBroadcast){ 0 });
      one->has_nans = TRUE;
    }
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
      list_moves (&self);
      if (!pv_dtype_is_in (self.dtype, PV_NUMBERS))
        continue;
      list_maps (&self);
      list_reductions (&self);
      list_products (&self);
      list_windows (&self);
      if (!pv_dtype_is_float (self.dtype))
        continue;
      list_nans_through_activations (&self);
      if (for_gpu)
        list_huge_product (&self);
      add (&self,
           (PvPrimitive){ .kind = PV_PRIMITIVE_RANDOM,
                          .random = { .key = 0x123456789ABCDEF, .stream = 0xFEDCBA987654321 } },
           1001, 0, 0, "random");
    }
  return self.cases;
}

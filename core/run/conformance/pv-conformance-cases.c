/* The cases of the conformance suite, but for products and windows. */
#include "core/run/conformance/pv-conformance-lister.h"

#include <float.h>

/* The elements of a plain vector, 7 * 11 * 13, and of a long one. Broadcasts use their factors. */
#define VECTOR ((gint64) 1001)
#define LONG_VECTOR (37 * VECTOR)

/* A longer product of floats overflows at a point that depends on its order. */
#define LONGEST_FLOAT_PRODUCT 9

#define LEAKY_SLOPE 0.25f

#define AS_DTYPE(ID, ...) PV_DTYPE_##ID,

static const PvDType runnable_types[] = { PV_COMPUTED_TYPES (AS_DTYPE) PV_NARROW_TYPES (AS_DTYPE) };

PvConformanceCase *
pv_add_case (PvCaseLister *self, PvPrimitive primitive, PvCaseCounts counts, const char *format, ...)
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

void
pv_case_add_link (PvConformanceCase *one, PvChainLink link)
{
  if (link.op == PV_SCALAR_LEAKY_RELU || link.op == PV_SCALAR_ELU)
    link.slope = LEAKY_SLOPE;
  one->primitive.chain[one->primitive.n_links++] = link;
  if (pv_scalar_op_is_binary (link.op))
    one->in_counts[one->n_in++] = pv_broadcast_locate (link.broadcast, one->out_count - 1) + 1;
}

void
pv_case_add_usual_chain (PvConformanceCase *one, gint64 channels, guint n_links)
{
  PvChainLink links[] = {
    { .op = PV_SCALAR_ADD, .broadcast = { .inner = 1, .length = channels } },
    { .op = PV_SCALAR_ADD, .is_swapped = TRUE, .broadcast = { .inner = 1, .length = one->out_count } },
    { .op = PV_SCALAR_RELU },
  };

  for (guint i = 0; i < MIN (n_links, G_N_ELEMENTS (links)); i++)
    pv_case_add_link (one, links[i]);
}

void
pv_case_add_epilogue (PvConformanceCase *one, gint64 channels)
{
  PvBroadcast by_pixel = { .inner = channels, .length = one->out_count / channels };

  pv_case_add_usual_chain (one, channels, PV_MAX_LINKS);
  pv_case_add_link (one, (PvChainLink){ .op = PV_SCALAR_SUB, .is_swapped = TRUE, .broadcast = by_pixel });
}

static void
add_scalar_op (PvCaseLister *self, PvScalarOp op, gboolean must_fail)
{
  PvBroadcast dense = { .inner = 1, .length = VECTOR };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = dense };
  PvConformanceCase *one =
      pv_add_case (self, map, (PvCaseCounts){ .out = VECTOR, .first = VECTOR }, "map/%s%s",
                   pv_scalar_op_get_info (op)->name, must_fail ? "-fails" : "");

  pv_case_add_link (one, (PvChainLink){ .op = op, .broadcast = dense });
  one->has_odd_values = TRUE;
  one->must_fail = must_fail;
}

static void
add_longest_chain (PvCaseLister *self)
{
  static const PvBroadcast broadcasts[] = {
    { .inner = 1, .length = 1 },           { .inner = 1, .length = 7 },
    { .inner = 7, .length = 11 },          { .inner = 77, .length = 13 },
    { .inner = 1, .length = VECTOR },      { .inner = VECTOR, .length = 37 },
    { .inner = 1, .length = LONG_VECTOR }, { .inner = 1, .length = 7, .period = 77 },
  };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = { .inner = 7, .length = 143 } };
  PvCaseCounts counts = { .out = LONG_VECTOR, .first = map.map.length };
  PvConformanceCase *one = pv_add_case (self, map, counts, "map/longest-chain");

  for (guint i = 0; i < PV_MAX_LINKS; i++)
    pv_case_add_link (one, (PvChainLink){ .op = i % 3 == 0 ? PV_SCALAR_MAX : PV_SCALAR_SUB,
                                          .is_swapped = i % 2 == 1,
                                          .broadcast = broadcasts[i % G_N_ELEMENTS (broadcasts)] });
}

/* Each way in which a whole vector of the output can read an operand. */
static void
add_whole_chain (PvCaseLister *self)
{
  static const PvBroadcast broadcasts[] = {
    { .inner = 1, .length = 12 },
    { .inner = 12, .length = 5 },
    { .inner = 1, .length = 12, .period = 60 },
    { .inner = 1, .length = 1, .period = 60 },
    { .inner = 1, .length = 2, .period = 6 },
  };
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .map = broadcasts[1] };
  PvConformanceCase *one =
      pv_add_case (self, map, (PvCaseCounts){ .out = 420, .first = map.map.length }, "map/whole");

  for (guint i = 0; i < G_N_ELEMENTS (broadcasts); i++)
    pv_case_add_link (one,
                      (PvChainLink){ .op = PV_SCALAR_SUB, .is_swapped = TRUE, .broadcast = broadcasts[i] });
}

void
pv_misalign_last_case (PvCaseLister *self)
{
  PvConformanceCase one = g_array_index (self->cases, PvConformanceCase, self->cases->len - 1);

  one.name = g_strconcat (one.name, "-misaligned", NULL);
  one.is_misaligned = TRUE;
  g_array_append_val (self->cases, one);
}

static void
add_chain_in_place (PvCaseLister *self)
{
  PvBroadcast dense = { .inner = 1, .length = LONG_VECTOR };
  PvConformanceCase *one =
      pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_MAP, .map = dense },
                   (PvCaseCounts){ .out = LONG_VECTOR, .first = LONG_VECTOR }, "map/in-place");

  pv_case_add_link (one, (PvChainLink){ .op = PV_SCALAR_NEG });
  pv_case_add_link (one, (PvChainLink){ .op = PV_SCALAR_ADD, .broadcast = dense });
  one->is_in_place = TRUE;
}

static void
list_maps (PvCaseLister *self)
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
  add_whole_chain (self);
  pv_misalign_last_case (self);
  add_chain_in_place (self);
}

static void
list_copies (PvCaseLister *self)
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
    { .name = "transpose-tiles",
      .copy = { .shape = { .rank = 3, .dim = { 35, 2, 13 } },
                .from = { .offset = 3, .stride = { 1, 490, 37 } },
                .to = { .offset = 5, .stride = { 28, 14, 1 } } } },
    { .name = "reverse-into-part",
      .copy = { .shape = { .rank = 2, .dim = { 5, 9 } },
                .from = { .offset = VECTOR - 1, .stride = { -100, -3 } },
                .to = { .offset = 17, .stride = { 77, 2 } } } },
    { .name = "eight-axes",
      .copy = { .shape = { .rank = 8, .dim = { 2, 2, 2, 2, 2, 2, 2, 3 } },
                .from = { .offset = 1, .stride = { 1, 2, 4, 8, 16, 32, 64, 0 } },
                .to = { .stride = { 192, 96, 48, 24, 12, 6, 3, 1 } } } },
    { .name = "whole-rows",
      .copy = { .shape = { .rank = 2, .dim = { 9, 48 } },
                .from = { .offset = 896, .stride = { -96, 1 } },
                .to = { .offset = 16, .stride = { 64, 1 } } } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      PvPrimitive copy = { .kind = PV_PRIMITIVE_COPY, .copy = copies[i].copy };
      PvCaseCounts counts = { .out = pv_shape_count (&copy.copy.shape), .first = VECTOR };
      PvConformanceCase *one = pv_add_case (self, copy, counts, "copy/%s", copies[i].name);

      /* A copy may fill only a part of its output. */
      one->out_count = VECTOR;
    }
  pv_misalign_last_case (self);
}

static void
add_large_transposition (PvCaseLister *self)
{
  PvStridedCopy copy = {
    .shape = { .rank = 3, .dim = { 7, 37, 143 } },
    .from = { .stride = { LONG_VECTOR / 7, 1, 37 } },
    .to = { .stride = { LONG_VECTOR / 7, 143, 1 } },
  };

  pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_COPY, .copy = copy },
               (PvCaseCounts){ .out = LONG_VECTOR, .first = LONG_VECTOR }, "copy/transpose-large");
}

static void
list_casts (PvCaseLister *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (runnable_types); i++)
    {
      PvPrimitive cast = { .kind = PV_PRIMITIVE_CAST, .cast = runnable_types[i] };
      PvCaseCounts counts = { .out = VECTOR, .first = VECTOR };
      PvConformanceCase *one;

      if (cast.cast == self->dtype || !pv_is_direct_cast (self->dtype, cast.cast))
        continue;
      one = pv_add_case (self, cast, counts, "cast/%s", pv_dtype_get_name (cast.cast));
      one->has_odd_values = TRUE;
    }
}

static void
list_gathers (PvCaseLister *self)
{
  PvGather p = { .batch = 2, .outer = 3, .length = 5, .n_indices = 7, .inner = 11 };
  PvPrimitive gather = { .kind = PV_PRIMITIVE_GATHER, .gather = p };
  PvCaseCounts counts = { .out = p.batch * p.outer * p.n_indices * p.inner,
                          .first = p.batch * p.outer * p.length * p.inner,
                          .second = p.batch * p.n_indices };
  PvConformanceCase *failing;

  pv_add_case (self, gather, counts, "gather/batched");
  failing = pv_add_case (self, gather, counts, "gather/bad-index");
  failing->must_fail = TRUE;

  gather.gather.inner = 48;
  counts.out = counts.out / p.inner * gather.gather.inner;
  counts.first = counts.first / p.inner * gather.gather.inner;
  pv_add_case (self, gather, counts, "gather/whole-rows");
}

static void
list_select (PvCaseLister *self)
{
  PvSelect p = { .broadcasts = { { .inner = 1, .length = VECTOR },
                                 { .inner = 7, .length = 11 },
                                 { .inner = 1, .length = 7, .period = 77 } } };
  PvCaseCounts counts = { .out = VECTOR, .first = VECTOR, .second = 11, .third = 91 };

  pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_SELECT, .select = p }, counts, "select");
}

static void
list_scatters (PvCaseLister *self)
{
  static const PvScalarOp ops[] = { PV_SCALAR_REPLACE, PV_SCALAR_ADD, PV_SCALAR_MAX };
  PvGather p = { .batch = 2, .outer = 3, .length = 5, .n_indices = 7, .inner = 11 };
  PvPrimitive scatter = { .kind = PV_PRIMITIVE_SCATTER, .scatter.indexing = p };
  PvCaseCounts counts = { .out = p.batch * p.outer * p.length * p.inner,
                          .first = p.batch * p.outer * p.length * p.inner,
                          .second = p.batch * p.n_indices,
                          .third = p.batch * p.outer * p.n_indices * p.inner };

  for (guint i = 0; i < G_N_ELEMENTS (ops); i++)
    {
      scatter.scatter.op = ops[i];
      pv_add_case (self, scatter, counts, "scatter/%s", pv_scalar_op_get_info (ops[i])->name);
    }
  pv_add_case (self, scatter, counts, "scatter/in-place")->is_in_place = TRUE;
  pv_add_case (self, scatter, counts, "scatter/bad-index")->must_fail = TRUE;
  scatter.scatter.skips_negative = TRUE;
  pv_add_case (self, scatter, counts, "scatter/skipping");
}

static void
list_scans (PvCaseLister *self)
{
  PvPrimitive scan = { .kind = PV_PRIMITIVE_SCAN,
                       .scan.reduce = { .reducer = PV_REDUCER_SUM, .outer = 11, .length = 7, .inner = 13 } };
  PvCaseCounts counts = { .out = VECTOR, .first = VECTOR };

  pv_add_case (self, scan, counts, "scan/sum");
  scan.scan.reduce.reducer = PV_REDUCER_PRODUCT;
  scan.scan.is_exclusive = TRUE;
  scan.scan.is_reversed = TRUE;
  pv_add_case (self, scan, counts, "scan/product-exclusive-reversed");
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
list_reductions (PvCaseLister *self)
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
  static const PvReduce shapes[] = {
    { .outer = 5, .length = 7, .inner = 1 },    { .outer = 3, .length = 1001, .inner = 1 },
    { .outer = 3, .length = 77, .inner = 5 },   { .outer = 1, .length = 100003, .inner = 1 },
    { .outer = 1, .length = 3, .inner = 301 },  { .outer = 2, .length = 4099, .inner = 19 },
    { .outer = 1001, .length = 36, .inner = 1 }
  };

  for (guint k = 0; k < G_N_ELEMENTS (reducers); k++)
    for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
      {
        PvReduce p = shapes[i];
        PvCaseCounts counts = { .out = p.outer * p.inner, .first = p.outer * p.length * p.inner };
        PvConformanceCase *one;

        p.reducer = reducers[k].reducer;
        if (!has_one_right_answer (&p, self->dtype))
          continue;
        one = pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_REDUCE, .reduce = p }, counts,
                           "reduce/%s-%ldx%ldx%ld", reducers[k].name, p.outer, p.length, p.inner);
        one->has_odd_values = reducers[k].compares && p.outer > 1;
      }
}

static void
list_rows (PvCaseLister *self)
{
  static const gint64 lengths[] = { 1, 7, VECTOR, 128, PV_LONGEST_ROW };

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      PvPrimitive rows = { .kind = PV_PRIMITIVE_SOFTMAX, .rows = { .length = lengths[i], .epsilon = 0.25f } };
      gint64 count = LONG_VECTOR - LONG_VECTOR % lengths[i];
      PvCaseCounts counts = { .out = count, .first = count };
      PvConformanceCase *one;

      pv_add_case (self, rows, counts, "softmax/%ld", lengths[i])->is_in_place = TRUE;
      pv_add_case (self, rows, counts, "softmax/odd-values-%ld", lengths[i])->has_odd_values = TRUE;
      rows.kind = PV_PRIMITIVE_NORMALISE;
      pv_add_case (self, rows, counts, "normalise/%ld", lengths[i])->is_in_place = TRUE;
      rows.rows.is_centred = TRUE;
      one = pv_add_case (self, rows, counts, "normalise/centred-%ld", lengths[i]);
      one->scale = 2;
      pv_case_add_epilogue (one, lengths[i]);
      one = pv_add_case (self, rows, counts, "normalise/tanh-%ld", lengths[i]);
      one->scale = 2;
      pv_case_add_usual_chain (one, lengths[i], 1);
      pv_case_add_link (one, (PvChainLink){ .op = PV_SCALAR_TANH });
    }
}

static void
list_random (PvCaseLister *self)
{
  int n_bits = self->dtype == PV_DTYPE_FLOAT64 ? DBL_MANT_DIG - 1 : FLT_MANT_DIG - 1;
  PvPrimitive random = { .kind = PV_PRIMITIVE_RANDOM,
                         .random = { .distribution = PV_DISTRIBUTION_UNIFORM, .n_bits = n_bits } };
  PvCaseCounts counts = { .out = VECTOR, .first = sizeof (PvRandomState) / sizeof (gint64) };

  pv_add_case (self, random, counts, "random/uniform");
  if (!pv_dtype_is_float (self->dtype))
    return;
  random.random.distribution = PV_DISTRIBUTION_NORMAL;
  pv_add_case (self, random, counts, "random/normal");
  random.random.distribution = PV_DISTRIBUTION_TRUNCATED_NORMAL;
  pv_add_case (self, random, counts, "random/truncated-normal");
}

static void
clear_case (gpointer data)
{
  g_free (((PvConformanceCase *) data)->name);
}

GArray *
pv_conformance_list_cases (gboolean for_gpu)
{
  PvCaseLister self = { .cases = g_array_new (FALSE, FALSE, sizeof (PvConformanceCase)),
                        .is_for_gpu = for_gpu };

  g_array_set_clear_func (self.cases, clear_case);
  for (guint i = 0; i < G_N_ELEMENTS (runnable_types); i++)
    {
      self.dtype = runnable_types[i];
      list_copies (&self);
      add_large_transposition (&self);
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
      pv_list_product_cases (&self);
      pv_list_window_cases (&self);
      if (pv_dtype_is_float (self.dtype))
        list_rows (&self);
    }
  return self.cases;
}

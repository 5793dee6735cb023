/* The cases of convolutions, pools and their gradients. */
#include "core/run/conformance/pv-conformance-lister.h"

static PvCaseCounts
count_conv (const PvConv *p)
{
  const PvWindowing *w = &p->window;

  return (PvCaseCounts){ .out = w->batch * w->rows.out * w->columns.out * p->out_channels,
                         .first = w->batch * w->rows.in * w->columns.in * w->channels,
                         .second =
                             w->rows.taps * w->columns.taps * w->channels / p->groups * p->out_channels };
}

static PvConformanceCase *
add_pool (PvCaseLister *self, const PvWindowing *w, PvReducer reducer, const char *reducer_name,
          const char *name)
{
  PvPrimitive pool = { .kind = PV_PRIMITIVE_POOL, .pool = { .window = *w, .reducer = reducer } };
  PvCaseCounts counts = { .out = w->batch * w->rows.out * w->columns.out * w->channels,
                          .first = w->batch * w->rows.in * w->columns.in * w->channels };

  return pv_add_case (self, pool, counts, "pool/%s-%s", reducer_name, name);
}

static void
add_gradients (PvCaseLister *self, const PvConv *p, const char *name)
{
  PvCaseCounts forward = count_conv (p);
  gint64 n_pooled = forward.out / p->out_channels * p->window.channels;
  PvPrimitive conv = { .kind = PV_PRIMITIVE_IMAGE_GRADIENT, .conv = *p };
  PvPrimitive pool = { .kind = PV_PRIMITIVE_POOL_GRADIENT,
                       .pool = { .window = p->window, .reducer = PV_REDUCER_MAX } };

  pv_add_case (self, conv,
               (PvCaseCounts){ .out = forward.first, .first = forward.out, .second = forward.second },
               "image-gradient/%s", name);
  conv.kind = PV_PRIMITIVE_FILTER_GRADIENT;
  pv_add_case (self, conv,
               (PvCaseCounts){ .out = forward.second, .first = forward.first, .second = forward.out },
               "filter-gradient/%s", name);

  pv_add_case (self, pool, (PvCaseCounts){ .out = forward.first, .first = n_pooled, .second = forward.first },
               "pool-gradient/max-%s", name);
  pool.pool.reducer = PV_REDUCER_MEAN;
  pv_add_case (self, pool, (PvCaseCounts){ .out = forward.first, .first = n_pooled }, "pool-gradient/mean-%s",
               name);
}

static void
list_windows (PvCaseLister *self)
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

      pv_add_case (self, conv, count_conv (p), "conv/%s", name);
      one = pv_add_case (self, conv, count_conv (p), "conv/%s-fused", name);
      pv_case_add_epilogue (one, p->out_channels);
      one = pv_add_case (self, conv, count_conv (p), "conv/%s-constant", name);
      one->has_constant_weights = TRUE;
      pv_case_add_epilogue (one, p->out_channels);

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
list_wide_convolutions (PvCaseLister *self)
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
      PvConformanceCase *one = pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = *p },
                                            count_conv (p), "conv/%s", windows[i].name);

      one->has_constant_weights = TRUE;
      one->scale = p->groups == 1 ? (double) p->window.channels : 0;
      pv_case_add_epilogue (one, p->out_channels);
    }
}

/* A library's own activation may turn a NaN into a number. */
static void
list_nans_through_activations (PvCaseLister *self)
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
          pv_add_case (self, conv, count_conv (&p), "conv/nans-through-%s", pv_scalar_op_get_info (op)->name);

      pv_case_add_link (one, (PvChainLink){ .op = op });
      one->has_nans = TRUE;
      one = pv_add_case (self, conv, count_conv (&p), "conv/constant-nans-through-%s",
                         pv_scalar_op_get_info (op)->name);
      pv_case_add_link (one, (PvChainLink){ .op = op });
      one->has_nans = TRUE;
      one->has_constant_weights = TRUE;
    }
}

/* A GPU unfolds this in several parts, with more items than it has threads. */
static void
list_huge_convolution (PvCaseLister *self)
{
  PvWindowAxis axis = { .in = 61, .out = 61, .taps = 5, .stride = 1, .dilation = 1, .padding = 2 };
  PvConv p = { .window = { .batch = 6, .channels = 32, .rows = axis, .columns = axis },
               .out_channels = 7,
               .groups = 1 };
  PvConformanceCase *one =
      pv_add_case (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = p }, count_conv (&p), "conv/huge");

  pv_case_add_usual_chain (one, p.out_channels, PV_MAX_LINKS);
}

void
pv_list_window_cases (PvCaseLister *self)
{
  list_windows (self);
  if (!pv_dtype_is_float (self->dtype))
    return;
  list_nans_through_activations (self);
  list_wide_convolutions (self);
  if (self->is_for_gpu && self->dtype == PV_DTYPE_FLOAT32)
    list_huge_convolution (self);
}

#include "kernels/cpu/pv-cpu-dnnl.h"

/* What the last position reaches beyond the image. */
static dnnl_dim_t
get_end_padding (const PvWindowAxis *axis)
{
  gint64 last_tap = (axis->out - 1) * axis->stride + (axis->taps - 1) * axis->dilation - axis->padding;

  return MAX (last_tap + 1 - axis->in, 0);
}

/* A window in oneDNN's terms. */
typedef struct
{
  dnnl_dims_t strides;
  dnnl_dims_t gaps;
  dnnl_dims_t before;
  dnnl_dims_t after;
} Geometry;

#if DNNL_VERSION_MAJOR >= 3

static dnnl_primitive_desc_t
describe (dnnl_engine_t engine, PvPrimitiveKind kind, const Geometry *g, const PvDnnlConvLayouts *layouts,
          const_dnnl_primitive_desc_t forward, const_dnnl_primitive_attr_t attributes)
{
  dnnl_primitive_desc_t description = NULL;

  if (kind == PV_PRIMITIVE_IMAGE_GRADIENT)
    dnnl_convolution_backward_data_primitive_desc_create (
        &description, engine, dnnl_convolution_direct, layouts->image, layouts->weights, layouts->result,
        g->strides, g->gaps, g->before, g->after, forward, attributes);
  else if (kind == PV_PRIMITIVE_FILTER_GRADIENT)
    dnnl_convolution_backward_weights_primitive_desc_create (
        &description, engine, dnnl_convolution_direct, layouts->image, layouts->weights, NULL,
        layouts->result, g->strides, g->gaps, g->before, g->after, forward, attributes);
  else
    dnnl_convolution_forward_primitive_desc_create (&description, engine, dnnl_forward_inference,
                                                    dnnl_convolution_direct, layouts->image, layouts->weights,
                                                    layouts->bias, layouts->result, g->strides, g->gaps,
                                                    g->before, g->after, attributes);
  return description;
}

#else

static dnnl_primitive_desc_t
describe (dnnl_engine_t engine, PvPrimitiveKind kind, const Geometry *g, const PvDnnlConvLayouts *layouts,
          const_dnnl_primitive_desc_t forward, const_dnnl_primitive_attr_t attributes)
{
  dnnl_primitive_desc_t description = NULL;
  dnnl_convolution_desc_t conv;
  dnnl_status_t status;

  if (kind == PV_PRIMITIVE_IMAGE_GRADIENT)
    status = dnnl_dilated_convolution_backward_data_desc_init (&conv, dnnl_convolution_direct, layouts->image,
                                                               layouts->weights, layouts->result, g->strides,
                                                               g->gaps, g->before, g->after);
  else if (kind == PV_PRIMITIVE_FILTER_GRADIENT)
    status = dnnl_dilated_convolution_backward_weights_desc_init (
        &conv, dnnl_convolution_direct, layouts->image, layouts->weights, NULL, layouts->result, g->strides,
        g->gaps, g->before, g->after);
  else
    status = dnnl_dilated_convolution_forward_desc_init (
        &conv, dnnl_forward_inference, dnnl_convolution_direct, layouts->image, layouts->weights,
        layouts->bias, layouts->result, g->strides, g->gaps, g->before, g->after);
  if (status == dnnl_success)
    dnnl_primitive_desc_create (&description, &conv, attributes, engine, forward);
  return description;
}

#endif

dnnl_primitive_desc_t
pv_dnnl_describe_conv (dnnl_engine_t engine, PvPrimitiveKind kind, const PvWindowing *window,
                       const PvDnnlConvLayouts *layouts, const_dnnl_primitive_attr_t attributes)
{
  const PvWindowAxis *rows = &window->rows;
  const PvWindowAxis *columns = &window->columns;
  Geometry geometry = {
    .strides = { rows->stride, columns->stride },
    .gaps = { rows->dilation - 1, columns->dilation - 1 },
    .before = { rows->padding, columns->padding },
    .after = { get_end_padding (rows), get_end_padding (columns) },
  };
  dnnl_primitive_desc_t forward = describe (engine, PV_PRIMITIVE_CONV, &geometry, layouts, NULL, attributes);
  dnnl_primitive_desc_t backward;

  if (kind == PV_PRIMITIVE_CONV || !forward)
    return forward;
  backward = describe (engine, kind, &geometry, layouts, forward, attributes);
  dnnl_primitive_desc_destroy (forward);
  return backward;
}

#if DNNL_VERSION_MAJOR >= 3

PvDnnlLayout *
pv_dnnl_layout_new (int rank, const dnnl_dim_t *dims, dnnl_format_tag_t tag)
{
  PvDnnlLayout *self = NULL;

  dnnl_memory_desc_create_with_tag (&self, rank, dims, dnnl_f32, tag);
  return self;
}

void
pv_dnnl_layout_free (PvDnnlLayout *self)
{
  dnnl_memory_desc_destroy (self);
}

void
pv_dnnl_append_activation (dnnl_post_ops_t post_ops, dnnl_alg_kind_t kind, float alpha, float beta)
{
  dnnl_post_ops_append_eltwise (post_ops, kind, alpha, beta);
}

#else

PvDnnlLayout *
pv_dnnl_layout_new (int rank, const dnnl_dim_t *dims, dnnl_format_tag_t tag)
{
  PvDnnlLayout layout;

  if (dnnl_memory_desc_init_by_tag (&layout, rank, dims, dnnl_f32, tag) != dnnl_success)
    return NULL;
  return g_memdup2 (&layout, sizeof layout);
}

void
pv_dnnl_layout_free (PvDnnlLayout *self)
{
  g_free (self);
}

void
pv_dnnl_append_activation (dnnl_post_ops_t post_ops, dnnl_alg_kind_t kind, float alpha, float beta)
{
  dnnl_post_ops_append_eltwise (post_ops, 1, kind, alpha, beta);
}

#endif

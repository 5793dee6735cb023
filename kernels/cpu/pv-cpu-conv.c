/* Convolutions of float32 on oneDNN, which also does as much of the chain as it is quick at. */
#include "kernels/cpu/pv-cpu-conv.h"

#include <fenv.h>

/* The most multiplications between two looks at whether the launch has been stopped, if the batch can be cut
 * up. */
#define LARGEST_CALL 0x1p33

#define IMAGE_RANK 4
#define FILTER_RANK 4
#define RELU6_LIMIT 6

/* The operands of a launch. It has the third if its chain starts with a bias. */
enum
{
  IMAGE,
  FILTER,
  BIAS,
};

PvDnnlLayout *
pv_dnnl_lay_out_images (gint64 n_images, gint64 channels, gint64 rows, gint64 columns)
{
  dnnl_dims_t dims = { n_images, channels, rows, columns };

  return pv_dnnl_layout_new (IMAGE_RANK, dims, dnnl_nhwc);
}

PvDnnlLayout *
pv_dnnl_lay_out_filter (const PvConv *p, gboolean is_packed)
{
  dnnl_dims_t dims = { p->groups, p->out_channels / p->groups, p->window.channels / p->groups,
                       p->window.rows.taps, p->window.columns.taps };

  /* Only a grouped filter has the first dimension. */
  if (p->groups > 1)
    return pv_dnnl_layout_new (1 + FILTER_RANK, dims, is_packed ? dnnl_format_tag_any : dnnl_hwigo);
  return pv_dnnl_layout_new (FILTER_RANK, dims + 1, is_packed ? dnnl_format_tag_any : dnnl_hwio);
}

/* has_met_nan() can ask only OpenMP's threads, and some builds of oneDNN work on others, such as TBB's. */
static gboolean
can_notice_nans (void)
{
  unsigned runtime = dnnl_version ()->cpu_runtime;

  return runtime == DNNL_RUNTIME_OMP || runtime == DNNL_RUNTIME_SEQ;
}

/* Stops at the first link that is neither an activation nor the sum with a whole tensor. */
static void
take_links (PvDnnlCall *call, dnnl_engine_t engine, const PvLaunch *launch, const PvDnnlLayout *result,
            dnnl_post_ops_t post_ops)
{
  const PvPrimitive *p = launch->primitive;

  for (; call->rest.link < p->n_links; call->rest.link++)
    {
      const PvChainLink *link = &p->chain[call->rest.link];
      gboolean hides_nans = !pv_scalar_op_is_binary (link->op);

      if (hides_nans && !can_notice_nans ())
        return;
      if (link->op == PV_SCALAR_RELU || link->op == PV_SCALAR_LEAKY_RELU)
        pv_dnnl_append_activation (post_ops, dnnl_eltwise_relu, link->slope, 0);
      else if (link->op == PV_SCALAR_RELU6)
        pv_dnnl_append_activation (post_ops, dnnl_eltwise_clip, 0, RELU6_LIMIT);
      else if (link->op == PV_SCALAR_ADD && pv_broadcast_is_dense (link->broadcast, p->count))
        {
          int role = DNNL_ARG_ATTR_MULTIPLE_POST_OP (dnnl_post_ops_len (post_ops)) | DNNL_ARG_SRC_1;

          pv_dnnl_call_add_arg (call, engine, role, result, call->rest.operand,
                                p->count / p->conv.window.batch);
          call->rest.operand++;
          dnnl_post_ops_append_binary (post_ops, dnnl_binary_add, result);
        }
      else
        return;
      call->hides_nans |= hides_nans;
    }
}

static gboolean
starts_with_bias (const PvPrimitive *p)
{
  if (p->n_links == 0 || p->chain[0].op != PV_SCALAR_ADD)
    return FALSE;
  return pv_broadcast_is_by_channel (p->chain[0].broadcast, p->conv.out_channels);
}

/* Adds every argument but the weights, whose layout is oneDNN's choice unless it has made that already. */
static dnnl_primitive_desc_t
describe_call (const PvDnnlJob *self, PvDnnlCall *call, dnnl_engine_t engine, const PvLaunch *launch,
               gboolean fuses)
{
  const PvPrimitive *p = launch->primitive;
  const PvWindowing *w = &p->conv.window;
  g_autoptr (PvDnnlLayout) image =
      pv_dnnl_lay_out_images (self->n_images, w->channels, w->rows.in, w->columns.in);
  g_autoptr (PvDnnlLayout) result =
      pv_dnnl_lay_out_images (self->n_images, p->conv.out_channels, w->rows.out, w->columns.out);
  g_autoptr (PvDnnlLayout) any = pv_dnnl_lay_out_filter (&p->conv, TRUE);
  g_autoptr (PvDnnlLayout) bias = NULL;
  PvDnnlConvLayouts layouts = { .image = image, .weights = any, .result = result };
  dnnl_primitive_desc_t description;
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t post_ops;

  if (self->packed_layout)
    layouts.weights = self->packed_layout;
  pv_dnnl_call_add_arg (call, engine, DNNL_ARG_SRC, image, IMAGE, w->rows.in * w->columns.in * w->channels);
  pv_dnnl_call_add_arg (call, engine, DNNL_ARG_DST, result, PV_DNNL_OUT, p->count / w->batch);
  call->rest = PV_WHOLE_CHAIN;
  if (starts_with_bias (p))
    {
      bias = pv_dnnl_layout_new (1, &p->conv.out_channels, dnnl_a);
      layouts.bias = bias;
      pv_dnnl_call_add_arg (call, engine, DNNL_ARG_BIAS, bias, BIAS, 0);
      call->rest = (PvChainRest){ .link = 1, .operand = BIAS + 1 };
    }

  dnnl_post_ops_create (&post_ops);
  if (fuses)
    take_links (call, engine, launch, result, post_ops);
  dnnl_primitive_attr_create (&attributes);
  dnnl_primitive_attr_set_post_ops (attributes, post_ops);
  dnnl_primitive_attr_set_scratchpad_mode (attributes, dnnl_scratchpad_mode_user);
  description = pv_dnnl_describe_conv (engine, PV_PRIMITIVE_CONV, w, &layouts, attributes);
  dnnl_primitive_attr_destroy (attributes);
  dnnl_post_ops_destroy (post_ops);
  return description;
}

gint64
pv_conv_count_images_per_call (const PvPrimitive *p)
{
  gint64 batch = p->conv.window.batch;
  gint64 depth = p->conv.window.channels / p->conv.groups;
  gint64 n_out = p->conv.window.rows.out * p->conv.window.columns.out * p->conv.out_channels;
  double work = (double) n_out * (double) pv_windowing_count_taps (&p->conv.window) * (double) depth;
  gint64 n_images = CLAMP ((gint64) (LARGEST_CALL / work), 1, batch);

  while (batch % n_images != 0)
    n_images--;
  return n_images;
}

/* oneDNN's kernels assume that every window touches the image, and that steps are small. */
static gboolean
axis_suits_onednn (const PvWindowAxis *axis)
{
  gint64 end_of_first = (axis->taps - 1) * axis->dilation - axis->padding;
  gint64 start_of_last = (axis->out - 1) * axis->stride - axis->padding;

  if (end_of_first < 0 || start_of_last >= axis->in)
    return FALSE;
  return axis->dilation <= axis->in && axis->stride <= G_MAXINT16;
}

gboolean
pv_conv_suits_onednn (const PvPrimitive *p)
{
  const PvWindowing *w = &p->conv.window;
  gint64 n_in = w->rows.in * w->columns.in * w->channels;
  gint64 n_out = w->rows.out * w->columns.out * p->conv.out_channels;

  if (p->dtype != PV_DTYPE_FLOAT32 || !axis_suits_onednn (&w->rows) || !axis_suits_onednn (&w->columns))
    return FALSE;

  /* Its kernels count the bytes of one image in an int. */
  return MAX (n_in, n_out) < G_MAXINT32 / (gint64) sizeof (float);
}

/* oneDNN's activations turn a NaN into a number, with an instruction that raises this flag when it does so.
 */
static gboolean
has_met_nan (void)
{
  int is_raised = 0;

#pragma omp parallel reduction(| : is_raised)
  if (fetestexcept (FE_INVALID))
    is_raised = feclearexcept (FE_INVALID) == 0;
  return is_raised;
}

static gboolean
finish_chain (const PvLaunch *launch, const PvChainRest *rest)
{
  const PvPrimitive *p = launch->primitive;
  guint n_left = p->n_links - rest->link;

  if (n_left == 0)
    return TRUE;
  return pv_cpu_share (launch, p->count, n_left, pv_cpu_get_loops (p->dtype)->run_chain, rest);
}

gboolean
pv_cpu_conv (const PvLaunch *launch)
{
  const PvPrimitive *p = launch->primitive;
  gint64 n_pixels = p->count / p->conv.out_channels;
  gint64 depth = p->conv.window.channels / p->conv.groups;
  gint64 cost = pv_windowing_count_taps (&p->conv.window) * depth * p->conv.out_channels;

  if (!pv_cpu_share (launch, n_pixels, cost, pv_cpu_get_loops (p->dtype)->convolve, NULL))
    return FALSE;
  return finish_chain (launch, &PV_WHOLE_CHAIN);
}

/* Leaves the activations to our own loops, which let a NaN through. */
static gboolean
convolve_keeping_nans (PvContext *context, const PvLaunch *launch, GError **error)
{
  dnnl_engine_t engine = pv_dnnl_get_engine (context);
  PvDnnlJob *self = launch->prepared;

  if (self->plain.n_args == 0)
    {
      pv_dnnl_call_add_arg (&self->plain, engine, DNNL_ARG_WEIGHTS, self->packed_layout, PV_DNNL_PACKED, 0);
      pv_dnnl_call_compile (&self->plain, engine, describe_call (self, &self->plain, engine, launch, FALSE));
    }
  if (!pv_dnnl_call_for_batch (context, launch, &self->plain, error))
    return FALSE;
  return finish_chain (launch, &self->plain.rest);
}

static gboolean
convolve_on_onednn (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvDnnlJob *self = launch->prepared;

  if (!launch->absorbed && !pv_dnnl_call_make (context, launch, &self->pack, 0, error))
    return FALSE;
  if (!pv_dnnl_call_for_batch (context, launch, &self->main, error))
    return FALSE;
  if (self->main.hides_nans && has_met_nan ())
    return convolve_keeping_nans (context, launch, error);
  return finish_chain (launch, &self->main.rest);
}

gboolean
pv_cpu_conv_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  g_autoptr (PvDnnlLayout) raw = NULL;
  dnnl_engine_t engine;
  PvDnnlJob *self;

  if (!pv_conv_suits_onednn (launch->primitive))
    return TRUE;

  self = g_new0 (PvDnnlJob, 1);
  self->parent = (PvCpuJob){ .run = convolve_on_onednn, .free = pv_dnnl_job_free };
  self->n_images = pv_conv_count_images_per_call (launch->primitive);
  self->batch = launch->primitive->conv.window.batch;
  launch->prepared = self;
  engine = pv_dnnl_get_engine (context);
  if (!pv_dnnl_call_compile (&self->main, engine, describe_call (self, &self->main, engine, launch, TRUE)))
    {
      pv_dnnl_job_free (launch);
      return TRUE;
    }
  raw = pv_dnnl_lay_out_filter (&launch->primitive->conv, FALSE);
  return pv_dnnl_prepare_weights (context, launch, raw, FILTER, error);
}

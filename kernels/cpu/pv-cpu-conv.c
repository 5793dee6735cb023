/* Convolutions of float32 on oneDNN, which also does as much of the chain as it is quick at. */
#include <fenv.h>

#include "kernels/cpu/pv-cpu-dnnl.h"
#include "kernels/cpu/pv-cpu.h"

/* The most multiplications between looks at the flag, if the batch can be cut up. */
#define LARGEST_CALL 0x1p33

#define MAX_ARGS (5 + PV_MAX_LINKS)
#define FILTER 1
#define BIAS 2

typedef struct PvConvEngine
{
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  gpointer scratch; /* shared by the device's convolutions */
  gsize scratch_size;
} Engine;

/* A primitive of oneDNN, with a memory object for each argument. Those are pointed at the data on each call.
 */
typedef struct
{
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t args[MAX_ARGS];
  struct
  {
    char *data; /* NULL for the scratch */
    gsize per_image;
  } sources[MAX_ARGS];
  int n_args;
  gsize scratch_size;
  PvChainRest rest; /* what it leaves undone */
  gboolean hides_nans;
} Call;

typedef struct
{
  gint64 n_images; /* in one call */
  const PvDnnlLayout *packed_layout;
  gpointer packed;
  Call pack;
  Call fused;
  Call plain; /* made only if a NaN turns up */
} Conv;

static Engine *
get_engine (PvContext *context)
{
  Engine *self = context->conv_engine;

  if (self)
    return self;
  context->conv_engine = self = g_new0 (Engine, 1);
  if (dnnl_engine_create (&self->engine, dnnl_cpu, 0) == dnnl_success)
    dnnl_stream_create (&self->stream, self->engine, dnnl_stream_default_flags);
  return self;
}

void
pv_cpu_conv_close (PvContext *context)
{
  g_autofree Engine *self = context->conv_engine;

  if (self && self->scratch)
    pv_cpu_release (self->scratch, self->scratch_size);
  if (self)
    {
      dnnl_stream_destroy (self->stream);
      dnnl_engine_destroy (self->engine);
    }
}

static void
add_arg (Call *call, const Engine *engine, int role, const PvDnnlLayout *layout, gpointer data,
         gint64 per_image)
{
  call->args[call->n_args].arg = role;
  call->sources[call->n_args].data = data;
  call->sources[call->n_args].per_image = (gsize) per_image * sizeof (float);
  dnnl_memory_create (&call->args[call->n_args++].memory, layout, engine->engine, DNNL_MEMORY_NONE);
}

/* Takes @description. */
static gboolean
compile_call (Call *call, const Engine *engine, dnnl_primitive_desc_t description)
{
  const PvDnnlLayout *scratch =
      description ? dnnl_primitive_desc_query_md (description, dnnl_query_scratchpad_md, 0) : NULL;

  call->scratch_size = scratch ? dnnl_memory_desc_get_size (scratch) : 0;
  if (call->scratch_size > 0)
    add_arg (call, engine, DNNL_ARG_SCRATCHPAD, scratch, NULL, 0);
  if (description)
    dnnl_primitive_create (&call->primitive, description);
  dnnl_primitive_desc_destroy (description);
  return call->primitive != NULL;
}

static void
clear_call (Call *call)
{
  for (int i = 0; i < call->n_args; i++)
    dnnl_memory_destroy (call->args[i].memory);
  dnnl_primitive_destroy (call->primitive);
  *call = (Call){ 0 };
}

static gboolean
make_call (PvContext *context, const Call *call, gint64 first_image, GError **error)
{
  Engine *engine = context->conv_engine;

  if (engine->scratch_size < call->scratch_size)
    {
      gpointer larger = pv_cpu_allocate (call->scratch_size, error);

      if (!larger)
        return FALSE;
      if (engine->scratch)
        pv_cpu_release (engine->scratch, engine->scratch_size);
      engine->scratch = larger;
      engine->scratch_size = call->scratch_size;
    }
  for (int i = 0; i < call->n_args; i++)
    dnnl_memory_set_data_handle (
        call->args[i].memory, call->sources[i].data
                                  ? call->sources[i].data + (gsize) first_image * call->sources[i].per_image
                                  : engine->scratch);
  return (call->primitive
          && dnnl_primitive_execute (call->primitive, engine->stream, call->n_args, call->args)
                 == dnnl_success)
         || pv_fail (error, PV_ERROR_RUN, _ ("oneDNN failed in a convolution"));
}

static PvDnnlLayout *
lay_out_filter (const PvConv *p, gboolean is_packed)
{
  dnnl_dims_t dims = { p->groups, p->out_channels / p->groups, p->window.channels / p->groups,
                       p->window.rows.taps, p->window.columns.taps };

  if (p->groups > 1)
    return pv_dnnl_layout_new (5, dims, is_packed ? dnnl_format_tag_any : dnnl_hwigo);
  return pv_dnnl_layout_new (4, dims + 1, is_packed ? dnnl_format_tag_any : dnnl_hwio);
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
take_links (Call *call, const Engine *engine, const PvLaunch *launch, const PvDnnlLayout *result,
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
        pv_dnnl_append_activation (post_ops, dnnl_eltwise_clip, 0, 6);
      else if (link->op == PV_SCALAR_ADD && pv_broadcast_is_dense (link->broadcast, p->count))
        {
          add_arg (call, engine,
                   DNNL_ARG_ATTR_MULTIPLE_POST_OP (dnnl_post_ops_len (post_ops)) | DNNL_ARG_SRC_1, result,
                   PV_IN (launch, call->rest.operand++), p->count / p->conv.window.batch);
          dnnl_post_ops_append_binary (post_ops, dnnl_binary_add, result);
        }
      else
        return;
      call->hides_nans |= hides_nans;
    }
}

/* Adds every argument but the weights, whose layout is oneDNN's choice unless it has made that already. */
static dnnl_primitive_desc_t
describe_call (const Conv *self, Call *call, const Engine *engine, const PvLaunch *launch, gboolean fuses)
{
  const PvPrimitive *p = launch->primitive;
  const PvWindowing *w = &p->conv.window;
  gboolean has_bias = p->n_links > 0 && p->chain[0].op == PV_SCALAR_ADD
                      && pv_broadcast_is_by_channel (p->chain[0].broadcast, p->conv.out_channels);
  g_autoptr (PvDnnlLayout) image = pv_dnnl_layout_new (
      4, (dnnl_dims_t){ self->n_images, w->channels, w->rows.in, w->columns.in }, dnnl_nhwc);
  g_autoptr (PvDnnlLayout) result = pv_dnnl_layout_new (
      4, (dnnl_dims_t){ self->n_images, p->conv.out_channels, w->rows.out, w->columns.out }, dnnl_nhwc);
  g_autoptr (PvDnnlLayout) bias = has_bias ? pv_dnnl_layout_new (1, &p->conv.out_channels, dnnl_a) : NULL;
  g_autoptr (PvDnnlLayout) any = lay_out_filter (&p->conv, TRUE);
  dnnl_primitive_desc_t description;
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t post_ops;

  add_arg (call, engine, DNNL_ARG_SRC, image, PV_IN (launch, 0), w->rows.in * w->columns.in * w->channels);
  add_arg (call, engine, DNNL_ARG_DST, result, PV_OUT (launch), p->count / w->batch);
  if (has_bias)
    add_arg (call, engine, DNNL_ARG_BIAS, bias, PV_IN (launch, BIAS), 0);
  call->rest = has_bias ? (PvChainRest){ .link = 1, .operand = BIAS + 1 }
                        : (PvChainRest){ .link = 0, .operand = BIAS };

  dnnl_post_ops_create (&post_ops);
  if (fuses)
    take_links (call, engine, launch, result, post_ops);
  dnnl_primitive_attr_create (&attributes);
  dnnl_primitive_attr_set_post_ops (attributes, post_ops);
  dnnl_primitive_attr_set_scratchpad_mode (attributes, dnnl_scratchpad_mode_user);
  description =
      pv_dnnl_describe_conv (engine->engine, w,
                             &(PvDnnlConvLayouts){ .image = image,
                                                   .weights = self->packed_layout ? self->packed_layout : any,
                                                   .bias = bias,
                                                   .result = result },
                             attributes);
  dnnl_primitive_attr_destroy (attributes);
  dnnl_post_ops_destroy (post_ops);
  return description;
}

static gboolean
prepare_packing (Conv *self, PvContext *context, PvLaunch *launch, GError **error)
{
  const Engine *engine = context->conv_engine;
  g_autoptr (PvDnnlLayout) raw = lay_out_filter (&launch->primitive->conv, FALSE);
  dnnl_primitive_desc_t description = NULL;
  gsize size = dnnl_memory_desc_get_size (self->packed_layout);

  self->packed = pv_cpu_allocate (size, error);
  if (!self->packed)
    return FALSE;
  launch->prepared_size = size;
  add_arg (&self->fused, engine, DNNL_ARG_WEIGHTS, self->packed_layout, self->packed, 0);

  add_arg (&self->pack, engine, DNNL_ARG_FROM, raw, PV_IN (launch, FILTER), 0);
  add_arg (&self->pack, engine, DNNL_ARG_TO, self->packed_layout, self->packed, 0);
  dnnl_reorder_primitive_desc_create (&description, raw, engine->engine, self->packed_layout, engine->engine,
                                      NULL);
  compile_call (&self->pack, engine, description);

  launch->absorbed = launch->constants & 1u << FILTER;
  return !launch->absorbed || make_call (context, &self->pack, 0, error);
}

static gint64
count_images_per_call (const PvPrimitive *p)
{
  gint64 batch = p->conv.window.batch;
  gint64 depth = p->conv.window.channels / p->conv.groups;
  double work = (double) p->count * (double) pv_windowing_count_taps (&p->conv.window) * (double) depth;
  gint64 n_images = CLAMP ((gint64) (LARGEST_CALL / work * (double) batch), 1, batch);

  while (batch % n_images != 0)
    n_images--;
  return n_images;
}

/* Its kernels assume that every window touches the image, and count bytes in an int. */
static gboolean
suits_onednn (const PvPrimitive *p)
{
  const PvWindowAxis *axes[] = { &p->conv.window.rows, &p->conv.window.columns };

  for (guint i = 0; i < G_N_ELEMENTS (axes); i++)
    if (axes[i]->padding > (axes[i]->taps - 1) * axes[i]->dilation
        || (axes[i]->out - 1) * axes[i]->stride - axes[i]->padding >= axes[i]->in
        || axes[i]->dilation > axes[i]->in || axes[i]->stride > G_MAXINT16)
      return FALSE;
  return p->dtype == PV_DTYPE_FLOAT32
         && MAX (p->count / p->conv.window.batch, axes[0]->in * axes[1]->in * p->conv.window.channels)
                < G_MAXINT32 / 4;
}

gboolean
pv_cpu_conv_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  const_dnnl_primitive_desc_t kept;
  Conv *self;

  if (!suits_onednn (launch->primitive))
    return TRUE;

  launch->prepared = self = g_new0 (Conv, 1);
  self->n_images = count_images_per_call (launch->primitive);
  if (!compile_call (&self->fused, get_engine (context),
                     describe_call (self, &self->fused, get_engine (context), launch, TRUE)))
    {
      pv_cpu_conv_discard (context, launch);
      return TRUE;
    }
  dnnl_primitive_get_primitive_desc (self->fused.primitive, &kept);
  self->packed_layout = dnnl_primitive_desc_query_md (kept, dnnl_query_weights_md, 0);
  return prepare_packing (self, context, launch, error);
}

void
pv_cpu_conv_discard (PvContext *context, PvLaunch *launch)
{
  g_autofree Conv *self = g_steal_pointer (&launch->prepared);

  clear_call (&self->plain);
  clear_call (&self->pack);
  clear_call (&self->fused);
  if (self->packed)
    pv_cpu_release (self->packed, launch->prepared_size);
}

static gboolean
convolve_batch (PvContext *context, const PvLaunch *launch, const Call *call, GError **error)
{
  const Conv *self = launch->prepared;

  for (gint64 i = 0; i < launch->primitive->conv.window.batch && !g_atomic_int_get (launch->stopped);
       i += self->n_images)
    if (!make_call (context, call, i, error))
      return FALSE;
  return TRUE;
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

  return rest->link == p->n_links
         || pv_cpu_share (launch, p->count, p->n_links - rest->link, pv_cpu_get_loops (p->dtype)->run_chain,
                          rest);
}

gboolean
pv_cpu_conv (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvConv *p = &launch->primitive->conv;
  Conv *self = launch->prepared;

  if (!self)
    return pv_cpu_share (launch, launch->primitive->count / p->out_channels,
                         pv_windowing_count_taps (&p->window) * (p->window.channels / p->groups)
                             * p->out_channels,
                         pv_cpu_get_loops (launch->primitive->dtype)->convolve, NULL)
           && finish_chain (launch, &(PvChainRest){ .link = 0, .operand = BIAS });

  if ((!launch->absorbed && !make_call (context, &self->pack, 0, error))
      || !convolve_batch (context, launch, &self->fused, error))
    return FALSE;
  if (!self->fused.hides_nans || !has_met_nan ())
    return finish_chain (launch, &self->fused.rest);

  if (self->plain.n_args == 0)
    {
      add_arg (&self->plain, context->conv_engine, DNNL_ARG_WEIGHTS, self->packed_layout, self->packed, 0);
      compile_call (&self->plain, context->conv_engine,
                    describe_call (self, &self->plain, context->conv_engine, launch, FALSE));
    }
  return convolve_batch (context, launch, &self->plain, error) && finish_chain (launch, &self->plain.rest);
}

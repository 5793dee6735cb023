/* Convolutions of float32 on oneDNN, which also does as much of the chain as it is quick at. */
#include <fenv.h>

#include "kernels/cpu/pv-cpu-dnnl.h"
#include "kernels/cpu/pv-cpu.h"

/* The most multiplications between two looks at whether the launch has been stopped, if the batch can be cut
 * up. */
#define LARGEST_CALL 0x1p33

/* The image, the weights, the bias, the result, the scratch, and an operand for each link. */
#define MAX_ARGS (5 + PV_MAX_LINKS)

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

typedef struct PvConvEngine
{
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  gpointer scratch; /* shared by the device's convolutions */
  gsize scratch_size;
} Engine;

/* Where the data of an argument lies. */
typedef struct
{
  char *data;      /* NULL for the scratch */
  gsize per_image; /* in bytes; 0 if all images share the data */
} Source;

/* A primitive of oneDNN, with a memory object for each argument. Those are pointed at the data on each call.
 */
typedef struct
{
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t args[MAX_ARGS];
  Source sources[MAX_ARGS];
  int n_args;
  gsize scratch_size;
  PvChainRest rest;    /* what it leaves undone */
  gboolean hides_nans; /* it has an activation that turns a NaN into a number */
} Call;

typedef struct
{
  gint64 n_images; /* in one call */
  const PvDnnlLayout *packed_layout;
  gpointer packed;
  Call pack;  /* copies the filter into @packed */
  Call fused; /* the convolution, with the links that oneDNN takes */
  Call plain; /* made only if a NaN turns up */
} Conv;

static Engine *
get_engine (PvContext *context)
{
  Engine *self = context->conv_engine;

  if (self)
    return self;
  self = g_new0 (Engine, 1);
  context->conv_engine = self;
  if (dnnl_engine_create (&self->engine, dnnl_cpu, 0) == dnnl_success)
    dnnl_stream_create (&self->stream, self->engine, dnnl_stream_default_flags);
  return self;
}

void
pv_cpu_conv_close (PvContext *context)
{
  g_autofree Engine *self = context->conv_engine;

  if (!self)
    return;
  if (self->scratch)
    pv_cpu_release (self->scratch, self->scratch_size);
  dnnl_stream_destroy (self->stream);
  dnnl_engine_destroy (self->engine);
}

static void
add_arg (Call *call, const Engine *engine, int role, const PvDnnlLayout *layout, gpointer data,
         gint64 per_image)
{
  dnnl_exec_arg_t *arg = &call->args[call->n_args];

  arg->arg = role;
  dnnl_memory_create (&arg->memory, layout, engine->engine, DNNL_MEMORY_NONE);
  call->sources[call->n_args] = (Source){ .data = data, .per_image = (gsize) per_image * sizeof (float) };
  call->n_args++;
}

/* Takes @description, and fails if that is NULL. */
static gboolean
compile_call (Call *call, const Engine *engine, dnnl_primitive_desc_t description)
{
  const PvDnnlLayout *scratch;

  if (!description)
    return FALSE;

  scratch = dnnl_primitive_desc_query_md (description, dnnl_query_scratchpad_md, 0);
  call->scratch_size = scratch ? dnnl_memory_desc_get_size (scratch) : 0;
  if (call->scratch_size > 0)
    add_arg (call, engine, DNNL_ARG_SCRATCHPAD, scratch, NULL, 0);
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
grow_scratch (Engine *engine, gsize size, GError **error)
{
  gpointer larger;

  if (size <= engine->scratch_size)
    return TRUE;
  larger = pv_cpu_allocate (size, error);
  if (!larger)
    return FALSE;
  if (engine->scratch)
    pv_cpu_release (engine->scratch, engine->scratch_size);
  engine->scratch = larger;
  engine->scratch_size = size;
  return TRUE;
}

static gpointer
locate_source (const Engine *engine, const Source *source, gint64 image)
{
  if (!source->data)
    return engine->scratch;
  return source->data + (gsize) image * source->per_image;
}

static gboolean
make_call (PvContext *context, const Call *call, gint64 first_image, GError **error)
{
  Engine *engine = context->conv_engine;

  if (!grow_scratch (engine, call->scratch_size, error))
    return FALSE;
  for (int i = 0; i < call->n_args; i++)
    dnnl_memory_set_data_handle (call->args[i].memory,
                                 locate_source (engine, &call->sources[i], first_image));
  if (!call->primitive
      || dnnl_primitive_execute (call->primitive, engine->stream, call->n_args, call->args) != dnnl_success)
    return pv_fail (error, PV_ERROR_RUN, _ ("oneDNN failed in a convolution"));
  return TRUE;
}

static PvDnnlLayout *
lay_out_images (gint64 n_images, gint64 channels, gint64 rows, gint64 columns)
{
  dnnl_dims_t dims = { n_images, channels, rows, columns };

  return pv_dnnl_layout_new (IMAGE_RANK, dims, dnnl_nhwc);
}

/* The filter as it lies in its operand, or if @is_packed, in whichever layout oneDNN prefers. */
static PvDnnlLayout *
lay_out_filter (const PvConv *p, gboolean is_packed)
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
        pv_dnnl_append_activation (post_ops, dnnl_eltwise_clip, 0, RELU6_LIMIT);
      else if (link->op == PV_SCALAR_ADD && pv_broadcast_is_dense (link->broadcast, p->count))
        {
          int role = DNNL_ARG_ATTR_MULTIPLE_POST_OP (dnnl_post_ops_len (post_ops)) | DNNL_ARG_SRC_1;

          add_arg (call, engine, role, result, PV_IN (launch, call->rest.operand),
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
describe_call (const Conv *self, Call *call, const Engine *engine, const PvLaunch *launch, gboolean fuses)
{
  const PvPrimitive *p = launch->primitive;
  const PvWindowing *w = &p->conv.window;
  g_autoptr (PvDnnlLayout) image = lay_out_images (self->n_images, w->channels, w->rows.in, w->columns.in);
  g_autoptr (PvDnnlLayout) result =
      lay_out_images (self->n_images, p->conv.out_channels, w->rows.out, w->columns.out);
  g_autoptr (PvDnnlLayout) any = lay_out_filter (&p->conv, TRUE);
  g_autoptr (PvDnnlLayout) bias = NULL;
  PvDnnlConvLayouts layouts = { .image = image, .weights = any, .result = result };
  dnnl_primitive_desc_t description;
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t post_ops;

  if (self->packed_layout)
    layouts.weights = self->packed_layout;
  add_arg (call, engine, DNNL_ARG_SRC, image, PV_IN (launch, IMAGE),
           w->rows.in * w->columns.in * w->channels);
  add_arg (call, engine, DNNL_ARG_DST, result, PV_OUT (launch), p->count / w->batch);
  call->rest = PV_WHOLE_CHAIN;
  if (starts_with_bias (p))
    {
      bias = pv_dnnl_layout_new (1, &p->conv.out_channels, dnnl_a);
      layouts.bias = bias;
      add_arg (call, engine, DNNL_ARG_BIAS, bias, PV_IN (launch, BIAS), 0);
      call->rest = (PvChainRest){ .link = 1, .operand = BIAS + 1 };
    }

  dnnl_post_ops_create (&post_ops);
  if (fuses)
    take_links (call, engine, launch, result, post_ops);
  dnnl_primitive_attr_create (&attributes);
  dnnl_primitive_attr_set_post_ops (attributes, post_ops);
  dnnl_primitive_attr_set_scratchpad_mode (attributes, dnnl_scratchpad_mode_user);
  description = pv_dnnl_describe_conv (engine->engine, w, &layouts, attributes);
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

  /* A constant filter is packed once, now. Any other is packed on each launch. */
  launch->absorbed = launch->constants & (1u << FILTER);
  if (!launch->absorbed)
    return TRUE;
  return make_call (context, &self->pack, 0, error);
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

static gboolean
suits_onednn (const PvPrimitive *p)
{
  const PvWindowing *w = &p->conv.window;
  gint64 n_in = w->rows.in * w->columns.in * w->channels;
  gint64 n_out = p->count / w->batch;

  if (p->dtype != PV_DTYPE_FLOAT32 || !axis_suits_onednn (&w->rows) || !axis_suits_onednn (&w->columns))
    return FALSE;

  /* Its kernels count the bytes of one image in an int. */
  return MAX (n_in, n_out) < G_MAXINT32 / (gint64) sizeof (float);
}

gboolean
pv_cpu_conv_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  const_dnnl_primitive_desc_t kept;
  dnnl_primitive_desc_t description;
  const Engine *engine;
  Conv *self;

  if (!suits_onednn (launch->primitive))
    return TRUE;

  self = g_new0 (Conv, 1);
  self->n_images = count_images_per_call (launch->primitive);
  launch->prepared = self;
  engine = get_engine (context);
  description = describe_call (self, &self->fused, engine, launch, TRUE);
  if (!compile_call (&self->fused, engine, description))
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
  gint64 batch = launch->primitive->conv.window.batch;

  for (gint64 i = 0; i < batch && !g_atomic_int_get (launch->stopped); i += self->n_images)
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
  guint n_left = p->n_links - rest->link;

  if (n_left == 0)
    return TRUE;
  return pv_cpu_share (launch, p->count, n_left, pv_cpu_get_loops (p->dtype)->run_chain, rest);
}

static gboolean
convolve_with_own_loops (const PvLaunch *launch)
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
  const Engine *engine = context->conv_engine;
  Conv *self = launch->prepared;

  if (self->plain.n_args == 0)
    {
      add_arg (&self->plain, engine, DNNL_ARG_WEIGHTS, self->packed_layout, self->packed, 0);
      compile_call (&self->plain, engine, describe_call (self, &self->plain, engine, launch, FALSE));
    }
  if (!convolve_batch (context, launch, &self->plain, error))
    return FALSE;
  return finish_chain (launch, &self->plain.rest);
}

gboolean
pv_cpu_conv (PvContext *context, const PvLaunch *launch, GError **error)
{
  const Conv *self = launch->prepared;

  if (!self)
    return convolve_with_own_loops (launch);

  if (!launch->absorbed && !make_call (context, &self->pack, 0, error))
    return FALSE;
  if (!convolve_batch (context, launch, &self->fused, error))
    return FALSE;
  if (self->fused.hides_nans && has_met_nan ())
    return convolve_keeping_nans (context, launch, error);
  return finish_chain (launch, &self->fused.rest);
}

#include "kernels/cpu/pv-cpu-call.h"

typedef struct PvDnnlEngine
{
  dnnl_engine_t engine;
  dnnl_stream_t stream;
} Engine;

dnnl_engine_t
pv_dnnl_get_engine (PvContext *context)
{
  if (!context->engine)
    {
      context->engine = g_new0 (Engine, 1);
      if (dnnl_engine_create (&context->engine->engine, dnnl_cpu, 0) == dnnl_success)
        dnnl_stream_create (&context->engine->stream, context->engine->engine, dnnl_stream_default_flags);
    }
  return context->engine->engine;
}

void
pv_cpu_close_engine (PvContext *context)
{
  g_autofree Engine *self = context->engine;

  if (!self)
    return;
  dnnl_stream_destroy (self->stream);
  dnnl_engine_destroy (self->engine);
}

void
pv_dnnl_call_add_arg (PvDnnlCall *self, dnnl_engine_t engine, int role, const PvDnnlLayout *layout,
                      guint area, gint64 per_image)
{
  dnnl_exec_arg_t *arg = &self->args[self->n_args];

  arg->arg = role;
  dnnl_memory_create (&arg->memory, layout, engine, DNNL_MEMORY_NONE);
  self->sources[self->n_args] =
      (PvDnnlSource){ .area = area, .per_image = (gsize) per_image * sizeof (float) };
  self->n_args++;
}

gboolean
pv_dnnl_call_compile (PvDnnlCall *self, dnnl_engine_t engine, dnnl_primitive_desc_t description)
{
  const PvDnnlLayout *scratch;

  if (!description)
    return FALSE;

  scratch = dnnl_primitive_desc_query_md (description, dnnl_query_scratchpad_md, 0);
  self->scratch_size = scratch ? dnnl_memory_desc_get_size (scratch) : 0;
  if (self->scratch_size > 0)
    pv_dnnl_call_add_arg (self, engine, DNNL_ARG_SCRATCHPAD, scratch, PV_DNNL_SCRATCH, 0);
  dnnl_primitive_create (&self->primitive, description);
  dnnl_primitive_desc_destroy (description);
  return self->primitive != NULL;
}

static void
clear_call (PvDnnlCall *call)
{
  for (int i = 0; i < call->n_args; i++)
    dnnl_memory_destroy (call->args[i].memory);
  dnnl_primitive_destroy (call->primitive);
}

void
pv_dnnl_job_free (PvLaunch *launch)
{
  g_autofree PvDnnlJob *job = g_steal_pointer (&launch->prepared);

  clear_call (&job->plain);
  clear_call (&job->pack);
  clear_call (&job->main);
  if (job->packed)
    pv_cpu_release (job->packed, launch->prepared_size);
}

static char *
locate_area (const PvContext *context, const PvLaunch *launch, guint area)
{
  const PvDnnlJob *job = launch->prepared;

  if (area == PV_DNNL_SCRATCH)
    return context->scratch;
  if (area == PV_DNNL_PACKED)
    return job->packed;
  return area == PV_DNNL_OUT ? PV_OUT (launch) : PV_IN (launch, area);
}

gboolean
pv_dnnl_call_make (PvContext *context, const PvLaunch *launch, const PvDnnlCall *call, gint64 first_image,
                   GError **error)
{
  Engine *engine = context->engine;

  if (!pv_cpu_grow_scratch (context, call->scratch_size, error))
    return FALSE;
  for (int i = 0; i < call->n_args; i++)
    dnnl_memory_set_data_handle (call->args[i].memory,
                                 locate_area (context, launch, call->sources[i].area)
                                     + (gsize) first_image * call->sources[i].per_image);
  if (!call->primitive
      || dnnl_primitive_execute (call->primitive, engine->stream, call->n_args, call->args) != dnnl_success)
    return pv_fail (error, PV_ERROR_RUN, _ ("oneDNN failed"));
  return TRUE;
}

gboolean
pv_dnnl_call_for_batch (PvContext *context, const PvLaunch *launch, const PvDnnlCall *call, GError **error)
{
  const PvDnnlJob *job = launch->prepared;

  for (gint64 i = 0; i < job->batch && !g_atomic_int_get (launch->stopped); i += job->n_images)
    if (!pv_dnnl_call_make (context, launch, call, i, error))
      return FALSE;
  return TRUE;
}

static void
compile_reorder (PvDnnlCall *call, dnnl_engine_t engine, const PvDnnlLayout *from, guint source,
                 const PvDnnlLayout *to, guint target)
{
  dnnl_primitive_desc_t description = NULL;

  pv_dnnl_call_add_arg (call, engine, DNNL_ARG_FROM, from, source, 0);
  pv_dnnl_call_add_arg (call, engine, DNNL_ARG_TO, to, target, 0);
  dnnl_reorder_primitive_desc_create (&description, from, engine, to, engine, NULL);
  pv_dnnl_call_compile (call, engine, description);
}

gboolean
pv_dnnl_prepare_weights (PvContext *context, PvLaunch *launch, const PvDnnlLayout *raw, guint area,
                         GError **error)
{
  dnnl_engine_t engine = pv_dnnl_get_engine (context);
  gboolean is_gradient = area == PV_DNNL_OUT;
  PvDnnlJob *job = launch->prepared;
  const_dnnl_primitive_desc_t description;

  dnnl_primitive_get_primitive_desc (job->main.primitive, &description);
  job->packed_layout = dnnl_primitive_desc_query_md (
      description, is_gradient ? dnnl_query_diff_weights_md : dnnl_query_weights_md, 0);
  job->packed = pv_cpu_allocate (dnnl_memory_desc_get_size (job->packed_layout), error);
  if (!job->packed)
    return FALSE;
  launch->prepared_size = dnnl_memory_desc_get_size (job->packed_layout);
  pv_dnnl_call_add_arg (&job->main, engine, is_gradient ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
                        job->packed_layout, PV_DNNL_PACKED, 0);
  if (is_gradient)
    {
      compile_reorder (&job->pack, engine, job->packed_layout, PV_DNNL_PACKED, raw, area);
      return TRUE;
    }

  compile_reorder (&job->pack, engine, raw, area, job->packed_layout, PV_DNNL_PACKED);
  launch->absorbed = launch->constants & (1u << area);
  return !launch->absorbed || pv_dnnl_call_make (context, launch, &job->pack, 0, error);
}

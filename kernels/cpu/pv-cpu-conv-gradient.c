/* The gradients of a convolution, for its image and for its filter. Those of float32 are oneDNN's. */
#include "kernels/cpu/pv-cpu-conv.h"

static dnnl_primitive_desc_t
describe_call (PvDnnlJob *job, dnnl_engine_t engine, const PvPrimitive *p)
{
  const PvWindowing *w = &p->conv.window;
  g_autoptr (PvDnnlLayout) image =
      pv_dnnl_lay_out_images (job->n_images, w->channels, w->rows.in, w->columns.in);
  g_autoptr (PvDnnlLayout) result =
      pv_dnnl_lay_out_images (job->n_images, p->conv.out_channels, w->rows.out, w->columns.out);
  g_autoptr (PvDnnlLayout) any = pv_dnnl_lay_out_filter (&p->conv, TRUE);
  PvDnnlConvLayouts layouts = { .image = image, .weights = any, .result = result };
  dnnl_primitive_desc_t description;
  dnnl_primitive_attr_t attributes;

  if (p->kind == PV_PRIMITIVE_IMAGE_GRADIENT)
    {
      pv_dnnl_call_add_arg (&job->main, engine, DNNL_ARG_DIFF_DST, result, 0,
                            w->rows.out * w->columns.out * p->conv.out_channels);
      pv_dnnl_call_add_arg (&job->main, engine, DNNL_ARG_DIFF_SRC, image, PV_DNNL_OUT, p->count / w->batch);
    }
  else
    {
      pv_dnnl_call_add_arg (&job->main, engine, DNNL_ARG_SRC, image, 0, 0);
      pv_dnnl_call_add_arg (&job->main, engine, DNNL_ARG_DIFF_DST, result, 1, 0);
    }

  dnnl_primitive_attr_create (&attributes);
  dnnl_primitive_attr_set_scratchpad_mode (attributes, dnnl_scratchpad_mode_user);
  description = pv_dnnl_describe_conv (engine, p->kind, w, &layouts, attributes);
  dnnl_primitive_attr_destroy (attributes);
  return description;
}

gboolean
pv_cpu_conv_gradient (const PvLaunch *launch)
{
  const PvPrimitive *p = launch->primitive;
  const PvWindowing *w = &p->conv.window;
  const PvLoops *loops = pv_cpu_get_loops (p->dtype);
  gint64 per_tap_and_image =
      w->rows.out * w->columns.out * (w->channels / p->conv.groups) * p->conv.out_channels;

  if (p->kind == PV_PRIMITIVE_IMAGE_GRADIENT)
    return pv_cpu_share (launch, w->batch, per_tap_and_image * pv_windowing_count_taps (w),
                         loops->image_gradient, NULL);
  return pv_cpu_share (launch, w->rows.taps * w->columns.taps, per_tap_and_image * w->batch,
                       loops->filter_gradient, NULL);
}

static gboolean
run_on_onednn (PvContext *context, const PvLaunch *launch, GError **error)
{
  gboolean is_of_image = launch->primitive->kind == PV_PRIMITIVE_IMAGE_GRADIENT;
  const PvDnnlJob *job = launch->prepared;

  if (is_of_image && !launch->absorbed && !pv_dnnl_call_make (context, launch, &job->pack, 0, error))
    return FALSE;
  if (!pv_dnnl_call_for_batch (context, launch, &job->main, error))
    return FALSE;
  return is_of_image || pv_dnnl_call_make (context, launch, &job->pack, 0, error);
}

gboolean
pv_cpu_conv_gradient_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;
  gboolean is_of_image = p->kind == PV_PRIMITIVE_IMAGE_GRADIENT;
  g_autoptr (PvDnnlLayout) raw = NULL;
  dnnl_engine_t engine;
  PvDnnlJob *job;

  if (!pv_conv_suits_onednn (p))
    return TRUE;

  /* The gradient of a filter is a sum over the whole batch. */
  job = g_new0 (PvDnnlJob, 1);
  job->parent = (PvCpuJob){ .run = run_on_onednn, .free = pv_dnnl_job_free };
  job->batch = p->conv.window.batch;
  job->n_images = is_of_image ? pv_conv_count_images_per_call (p) : job->batch;
  launch->prepared = job;
  engine = pv_dnnl_get_engine (context);
  if (!pv_dnnl_call_compile (&job->main, engine, describe_call (job, engine, p)))
    {
      pv_dnnl_job_free (launch);
      return TRUE;
    }
  raw = pv_dnnl_lay_out_filter (&p->conv, FALSE);
  return pv_dnnl_prepare_weights (context, launch, raw, is_of_image ? 1 : PV_DNNL_OUT, error);
}

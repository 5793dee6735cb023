/* Calls of oneDNN's primitives on the operands of a launch. */
#pragma once

#include "kernels/cpu/pv-cpu-dnnl.h"
#include "kernels/cpu/pv-cpu.h"

/* The image, the weights, the bias, the result, the scratch, and an operand for each link. */
#define PV_DNNL_MAX_ARGS (5 + PV_MAX_LINKS)

/* Where an argument can lie, beside the operands of its launch, which have their own numbers. */
enum
{
  PV_DNNL_OUT = PV_MAX_OPERANDS,
  PV_DNNL_PACKED,
  PV_DNNL_SCRATCH,
};

typedef struct
{
  guint area;
  gsize per_image; /* in bytes; 0 if all images share the data */
} PvDnnlSource;

/* A primitive of oneDNN, with a memory object for each argument. Those are pointed at the data on each call.
 */
typedef struct
{
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t args[PV_DNNL_MAX_ARGS];
  PvDnnlSource sources[PV_DNNL_MAX_ARGS];
  int n_args;
  gsize scratch_size;
  PvChainRest rest;    /* what it leaves undone */
  gboolean hides_nans; /* it has an activation that turns a NaN into a number */
} PvDnnlCall;

/* What PvLaunch.prepared points to. */
typedef struct
{
  PvCpuJob parent;
  gint64 batch;
  gint64 n_images; /* in one call */
  const PvDnnlLayout *packed_layout;
  gpointer packed;  /* the weights, or their gradient, as oneDNN wants them */
  PvDnnlCall pack;  /* copies those into @packed, or out of it */
  PvDnnlCall main;  /* with the links that oneDNN takes */
  PvDnnlCall plain; /* without them; made only if a NaN turns up */
} PvDnnlJob;

/* PvCpuJob.free for a PvDnnlJob. */
void pv_dnnl_job_free (PvLaunch *launch);

/* Borrows the engine of @context, which is made on first use. */
dnnl_engine_t pv_dnnl_get_engine (PvContext *context);

/* Gives @self an argument in that @role, which lies in @area, and takes @per_image floats for each image. */
void pv_dnnl_call_add_arg (PvDnnlCall *self, dnnl_engine_t engine, int role, const PvDnnlLayout *layout,
                           guint area, gint64 per_image);

/* Takes @description, and returns FALSE if that is NULL. */
gboolean pv_dnnl_call_compile (PvDnnlCall *self, dnnl_engine_t engine, dnnl_primitive_desc_t description);

/* Makes one @call of the job of @launch, on the images from @first_image on. */
gboolean pv_dnnl_call_make (PvContext *context, const PvLaunch *launch, const PvDnnlCall *call,
                            gint64 first_image, GError **error);

/* Makes @call as often as it takes for the whole batch, unless the launch is stopped. */
gboolean pv_dnnl_call_for_batch (PvContext *context, const PvLaunch *launch, const PvDnnlCall *call,
                                 GError **error);

/* Gives the main call of the job, which has been compiled, its weights. They lie in @area with the @raw
 * layout. PV_DNNL_OUT stands for a gradient, which is to be unpacked there. Constant weights are packed now.
 */
gboolean pv_dnnl_prepare_weights (PvContext *context, PvLaunch *launch, const PvDnnlLayout *raw, guint area,
                                  GError **error);

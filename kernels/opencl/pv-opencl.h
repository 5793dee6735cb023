/* What the files of the OpenCL backend share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "kernels/gpu/pv-gpu.h"

/* It lasts as long as the process, because CLBlast and we keep compiled programs by their cl_context. */
typedef struct
{
  cl_device_id id;
  cl_ulong largest_buffer;
  guint block_size; /* the threads in each work-group */
  gboolean has_doubles;
  gboolean divides_exactly; /* if it is asked to; FloorDiv depends on that */

  GMutex lock; /* guards what follows */
  cl_context context;
  cl_program programs[PV_N_DTYPES];
} PvOpenclDevice;

/* One queue, in order: OpenCL does not let two queues change one buffer at the same time. */
struct PvContext
{
  PvGpu gpu;
  PvOpenclDevice *device;
  cl_command_queue queue;
  GPtrArray *stamps; /* cl_event */
  cl_mem stamp_pad;  /* the buffer that a stamp writes to */
};

/* The source of the kernels, which the build puts together. */
extern const char pv_opencl_source[];

/* pv-opencl-devices.c */

/* Fails unless @status, which the function named @call returned, is a success. It also takes the statuses of
 * CLBlast, which are OpenCL's and some more. */
gboolean pv_opencl_check (cl_int status, const char *call, GError **error);

/* Calls @function with @arguments, which are in parentheses, and checks its status. */
#define PV_OPENCL(function, arguments, error) pv_opencl_check (function arguments, #function, error)

/* PvBackend.discover for OpenCL. */
gboolean pv_opencl_discover (PvDiscovery *discovery, GError **error);

/* The device at @index of the discovery, with its cl_context made; NULL on failure. It is never freed. Any
 * thread. */
PvOpenclDevice *pv_opencl_get_device (guint index, GError **error);

/* The kernels for @dtype, which @device owns; NULL on failure. The first call compiles them. Any thread. */
cl_program pv_opencl_get_program (PvOpenclDevice *device, PvDType dtype, GError **error);

/* pv-opencl-calls.c */

/* Refuses a @primitive whose type the device lacks, and else puts a text on compiling into @activity. */
gboolean pv_opencl_start_preparing (PvContext *context, const PvPrimitive *primitive, const char **activity,
                                    GError **error);

/* pv-opencl-tuning.c */

/* Sees to it that CLBlast multiplies @dtype rightly, and refuses a type that it lacks. One thread at a time.
 */
gboolean pv_opencl_mend_tuning (PvContext *context, PvDType dtype, GError **error);

/* The queue, buffers and copies. */
#include "kernels/opencl/pv-opencl.h"

static void
release_event (gpointer event)
{
  clReleaseEvent (event);
}

static PvContext *
opencl_open (guint index, GError **error)
{
  PvOpenclDevice *device = pv_opencl_get_device (index, error);
  PvContext *context;
  cl_command_queue queue;
  cl_int status;

  if (!device)
    return NULL;
  queue = clCreateCommandQueue (device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
  if (!pv_opencl_check (status, "clCreateCommandQueue", error))
    return NULL;

  context = g_new0 (PvContext, 1);
  context->gpu.block_size = device->block_size;
  context->gpu.takes_groups = TRUE;
  context->device = device;
  context->queue = queue;
  context->stamps = g_ptr_array_new_with_free_func (release_event);
  return context;
}

static void
opencl_close (PvContext *context)
{
  pv_gpu_clear (context);
  g_ptr_array_unref (context->stamps);
  if (context->stamp_pad)
    clReleaseMemObject (context->stamp_pad);
  clReleaseCommandQueue (context->queue);
  g_free (context);
}

/* The largest buffer is often only a quarter of the device's memory. */
static void
refuse_size (const PvOpenclDevice *device, gsize size, GError **error)
{
  g_autofree char *amount = g_format_size (size);
  g_autofree char *limit = g_format_size (device->largest_buffer);

  g_set_error (error, PV_ERROR, PV_ERROR_RUN,
               _ ("out of memory for %s: this driver gives at most %s in one piece"), amount, limit);
}

static gpointer
opencl_allocate (PvContext *context, gsize size, GError **error)
{
  cl_int status;
  cl_mem buffer = clCreateBuffer (context->device->context, CL_MEM_READ_WRITE, size, NULL, &status);

  if (status == CL_INVALID_BUFFER_SIZE)
    refuse_size (context->device, size, error);
  else if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    pv_set_out_of_memory (error, size);
  else
    pv_opencl_check (status, "clCreateBuffer", error);
  return buffer;
}

static void
opencl_release (PvContext *context, gpointer block, gsize size)
{
  clReleaseMemObject (block);
}

static gpointer
opencl_allocate_on_host (guint index, gsize size, GError **error)
{
  gpointer block = g_try_malloc (size);

  if (!block)
    pv_set_out_of_memory (error, size);
  return block;
}

static void
opencl_release_on_host (guint index, gpointer block, gsize size)
{
  g_free (block);
}

/* A blocking write promises only that the data has been taken, but all that follows on the queue sees it. */
static gboolean
opencl_write (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error)
{
  return PV_OPENCL (clEnqueueWriteBuffer,
                    (context->queue, to.block, CL_TRUE, to.offset, size, data, 0, NULL, NULL), error);
}

static gboolean
opencl_read (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error)
{
  return PV_OPENCL (clEnqueueReadBuffer,
                    (context->queue, from.block, CL_TRUE, from.offset, size, data, 0, NULL, NULL), error);
}

static gboolean
opencl_finish (PvContext *context, GError **error)
{
  return PV_OPENCL (clFinish, (context->queue), error);
}

/* A real command, since several drivers give a marker no time, or a wrong one. */
static gboolean
opencl_stamp (PvContext *context, guint number, GError **error)
{
  cl_event event;

  g_ptr_array_set_size (context->stamps, (int) number);
  if (!context->stamp_pad)
    context->stamp_pad = opencl_allocate (context, sizeof number, error);
  if (!context->stamp_pad)
    return FALSE;
  if (!PV_OPENCL (
          clEnqueueFillBuffer,
          (context->queue, context->stamp_pad, &number, sizeof number, 0, sizeof number, 0, NULL, &event),
          error))
    return FALSE;
  g_ptr_array_add (context->stamps, event);
  return TRUE;
}

static gboolean
read_end_time (cl_event event, cl_ulong *time, GError **error)
{
  return PV_OPENCL (clGetEventProfilingInfo, (event, CL_PROFILING_COMMAND_END, sizeof *time, time, NULL),
                    error);
}

static gboolean
opencl_read_stamp (PvContext *context, guint number, gint64 *nanoseconds, GError **error)
{
  cl_ulong first;
  cl_ulong time;

  if (!read_end_time (context->stamps->pdata[0], &first, error)
      || !read_end_time (context->stamps->pdata[number], &time, error))
    return FALSE;
  *nanoseconds = (gint64) (time - first);
  return TRUE;
}

const PvBackend pv_backend = {
  .version = PV_BACKEND_VERSION,
  .discover = pv_opencl_discover,
  .open = opencl_open,
  .close = opencl_close,
  .allocate = opencl_allocate,
  .release = opencl_release,
  .allocate_on_host = opencl_allocate_on_host,
  .release_on_host = opencl_release_on_host,
  .write = opencl_write,
  .read = opencl_read,
  .prepare = pv_gpu_prepare,
  .launch = pv_gpu_launch,
  .discard = pv_gpu_discard,
  .finish = opencl_finish,
  .stamp = opencl_stamp,
  .read_stamp = opencl_read_stamp,
};

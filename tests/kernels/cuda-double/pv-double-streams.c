/* A stream puts its work off for as long as CUDA would let it, so a missing wait always shows. */
#include "kernels/cuda/pv-cuda-params.h"
#include "tests/kernels/cuda-double/pv-double-private.h"

#define MAX_THREADS_IN_BLOCK 1024

struct PvDoubleStream
{
  int card;
  GQueue work;
  guint64 n_done;
};

/* How far a stream has to have got. */
typedef struct
{
  cudaStream_t stream;
  guint64 n_done;
} Point;

struct PvDoubleEvent
{
  int card;
  gboolean is_timed;
  Point recorded;
  gint64 time;
};

typedef struct
{
  void (*run) (gpointer data);
  gpointer data;
} Work;

typedef struct
{
  void (*kernel) (const PvCudaParams *params, gint64 thread);
  int card;
  gint64 n_threads;
  PvCudaParams params;
} Launch;

static GList *streams;

static void
run_up_to (gpointer data)
{
  const Point *point = data;

  while (point->stream && point->stream->n_done < point->n_done && point->stream->work.length > 0)
    {
      g_autofree Work *work = g_queue_pop_head (&point->stream->work);

      work->run (work->data);
      g_free (work->data);
      point->stream->n_done++;
    }
}

void
pv_double_drain_card (int card)
{
  for (const GList *item = streams; item; item = item->next)
    if (((cudaStream_t) item->data)->card == card)
      run_up_to (&(Point){ .stream = item->data, .n_done = G_MAXUINT64 });
}

/* The default stream is refused too: it would order itself against every other. */
cudaError_t
pv_double_enqueue (cudaStream_t stream, void (*work) (gpointer data), gpointer data)
{
  if (!g_list_find (streams, stream) || stream->card != pv_double_get_card ())
    {
      g_free (data);
      return cudaErrorInvalidResourceHandle;
    }
  g_queue_push_tail (&stream->work, g_memdup2 (&(Work){ .run = work, .data = data }, sizeof (Work)));
  return cudaSuccess;
}

cudaError_t
cudaStreamCreateWithFlags (cudaStream_t *stream, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  *stream = g_new0 (struct PvDoubleStream, 1);
  (*stream)->card = pv_double_get_card ();
  streams = g_list_prepend (streams, *stream);
  pv_double.n_handles++;
  return cudaSuccess;
}

cudaError_t
cudaStreamDestroy (cudaStream_t stream)
{
  PV_DOUBLE_LOCK ();

  pv_double_drain_card (stream->card);
  streams = g_list_remove (streams, stream);
  g_free (stream);
  pv_double.n_handles--;
  return cudaSuccess;
}

/* Even when it is to fail, the work is over afterwards: a real failure here comes from that work. */
cudaError_t
cudaStreamSynchronize (cudaStream_t stream)
{
  PV_DOUBLE_LOCK ();

  run_up_to (&(Point){ .stream = stream, .n_done = G_MAXUINT64 });
  return pv_double_enter ();
}

cudaError_t
cudaStreamWaitEvent (cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  if (pv_double.drops_waits)
    return cudaSuccess;
  return pv_double_enqueue (stream, run_up_to, g_memdup2 (&event->recorded, sizeof (Point)));
}

cudaError_t
cudaEventCreateWithFlags (cudaEvent_t *event, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  *event = g_new0 (struct PvDoubleEvent, 1);
  (*event)->card = pv_double_get_card ();
  (*event)->is_timed = !(flags & cudaEventDisableTiming);
  pv_double.n_handles++;
  return cudaSuccess;
}

cudaError_t
cudaEventDestroy (cudaEvent_t event)
{
  PV_DOUBLE_LOCK ();

  pv_double_drain_card (event->card);
  g_free (event);
  pv_double.n_handles--;
  return cudaSuccess;
}

static void
note_time (gpointer event)
{
  (*(cudaEvent_t *) event)->time = g_get_monotonic_time ();
}

cudaError_t
cudaEventRecord (cudaEvent_t event, cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();

  if (event->card != stream->card)
    return cudaErrorInvalidResourceHandle;
  event->recorded = (Point){ .stream = stream, .n_done = stream->n_done + stream->work.length + 1 };
  return pv_double_enqueue (stream, note_time, g_memdup2 (&event, sizeof (cudaEvent_t)));
}

cudaError_t
cudaEventElapsedTime (float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
  PV_DOUBLE_ENTER ();

  if (!start->is_timed || !end->is_timed || !start->recorded.stream || !end->recorded.stream)
    return cudaErrorInvalidResourceHandle;
  if (start->recorded.stream->n_done < start->recorded.n_done
      || end->recorded.stream->n_done < end->recorded.n_done)
    return cudaErrorNotReady;
  *milliseconds = (float) (end->time - start->time) / G_TIME_SPAN_MILLISECOND;
  return cudaSuccess;
}

/* A slot that is none of the card's becomes NULL, so a kernel that uses it crashes. */
static void
run_kernel (gpointer data)
{
  Launch *launch = data;

  for (guint i = 0; i < PV_N_SLOTS; i++)
    launch->params.slots[i] = pv_double_translate (launch->card, launch->params.slots[i], 1);

  /* Backwards, since a kernel must not count on any order. */
  for (gint64 thread = launch->n_threads; thread-- > 0;)
    launch->kernel (&launch->params, thread);
}

/* Whether the launch is along one axis, in blocks of the size that the kernels are compiled for. */
static gboolean
is_valid_configuration (dim3 grid, dim3 block)
{
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1)
    return FALSE;
  if (grid.x == 0 || grid.x > G_MAXINT32)
    return FALSE;
  return block.x <= MAX_THREADS_IN_BLOCK && block.x == PV_CUDA_BLOCK_SIZE;
}

cudaError_t
cudaLaunchKernel (const void *kernel, dim3 grid, dim3 block, void **parameters, size_t shared,
                  cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();
  Launch launch = { .kernel = NULL,
                    .card = pv_double_get_card (),
                    .n_threads = (gint64) grid.x * block.x,
                    .params = *(const PvCudaParams *) parameters[0] };

  if (!kernel || !is_valid_configuration (grid, block))
    return cudaErrorInvalidConfiguration;
  if (pv_double_is_old (launch.card))
    return cudaErrorNoKernelImageForDevice;
  pv_double.n_launches++;
  launch.kernel = *(void (*const *) (const PvCudaParams *, gint64)) kernel;
  return pv_double_enqueue (stream, run_kernel, g_memdup2 (&launch, sizeof launch));
}

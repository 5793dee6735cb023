/* A stream puts its work off for as long as CUDA would let it, so a missing wait always shows. */
#include "tests/kernels/cuda-double/pv-double-private.h"

struct PvDoubleStream
{
  int card;
  GQueue work;
  guint64 n_done;
  GArray *captured; /* Work; NULL unless the stream is being captured */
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
  PvDoubleWorkFunc run;
  GBytes *data;
} Work;

struct PvDoubleGraph
{
  GArray *work;
};

struct PvDoubleGraphExec
{
  GArray *work;
};

static GList *streams;

static void
run_up_to (gconstpointer data)
{
  const Point *point = data;

  while (point->stream && point->stream->n_done < point->n_done && point->stream->work.length > 0)
    {
      g_autofree Work *work = g_queue_pop_head (&point->stream->work);

      work->run (g_bytes_get_data (work->data, NULL));
      g_bytes_unref (work->data);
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
pv_double_enqueue (cudaStream_t stream, PvDoubleWorkFunc func, gconstpointer data, gsize size)
{
  Work work = { .run = func };

  if (!g_list_find (streams, stream) || stream->card != pv_double_get_card ())
    return cudaErrorInvalidResourceHandle;

  work.data = g_bytes_new (data, size);
  if (stream->captured)
    g_array_append_val (stream->captured, work);
  else
    g_queue_push_tail (&stream->work, g_memdup2 (&work, sizeof work));
  return cudaSuccess;
}

gboolean
pv_double_is_capturing (cudaStream_t stream)
{
  return stream->captured != NULL;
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

  if (stream->captured)
    return cudaErrorStreamCaptureUnsupported;
  run_up_to (&(Point){ .stream = stream, .n_done = G_MAXUINT64 });
  return pv_double_enter ();
}

cudaError_t
cudaStreamWaitEvent (cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  if (pv_double.drops_waits)
    return cudaSuccess;
  return pv_double_enqueue (stream, run_up_to, &event->recorded, sizeof (Point));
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
note_time (gconstpointer event)
{
  (*(const cudaEvent_t *) event)->time = g_get_monotonic_time ();
}

cudaError_t
cudaEventRecord (cudaEvent_t event, cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();

  if (event->card != stream->card)
    return cudaErrorInvalidResourceHandle;
  if (stream->captured)
    return cudaErrorStreamCaptureUnsupported;
  event->recorded = (Point){ .stream = stream, .n_done = stream->n_done + stream->work.length + 1 };
  return pv_double_enqueue (stream, note_time, &event, sizeof (cudaEvent_t));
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

static void
clear_work (gpointer work)
{
  g_bytes_unref (((Work *) work)->data);
}

cudaError_t
cudaStreamBeginCapture (cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
  PV_DOUBLE_ENTER ();

  if (stream->captured)
    return cudaErrorInvalidValue;
  stream->captured = g_array_new (FALSE, FALSE, sizeof (Work));
  g_array_set_clear_func (stream->captured, clear_work);
  return cudaSuccess;
}

/* The capture is over even when this fails. */
cudaError_t
cudaStreamEndCapture (cudaStream_t stream, cudaGraph_t *graph)
{
  g_autoptr (GArray) captured = g_steal_pointer (&stream->captured);
  PV_DOUBLE_ENTER ();

  if (!captured)
    return cudaErrorInvalidValue;
  *graph = g_new (struct PvDoubleGraph, 1);
  (*graph)->work = g_steal_pointer (&captured);
  pv_double.n_handles++;
  return cudaSuccess;
}

cudaError_t
cudaGraphDestroy (cudaGraph_t graph)
{
  PV_DOUBLE_LOCK ();

  g_array_unref (graph->work);
  g_free (graph);
  pv_double.n_handles--;
  return cudaSuccess;
}

cudaError_t
cudaGraphInstantiateWithFlags (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags)
{
  PV_DOUBLE_ENTER ();

  *executable = g_new (struct PvDoubleGraphExec, 1);
  (*executable)->work = g_array_ref (graph->work);
  pv_double.n_handles++;
  pv_double.n_graphs++;
  return cudaSuccess;
}

cudaError_t
cudaGraphExecDestroy (cudaGraphExec_t executable)
{
  PV_DOUBLE_LOCK ();

  g_array_unref (executable->work);
  g_free (executable);
  pv_double.n_handles--;
  return cudaSuccess;
}

cudaError_t
cudaGraphLaunch (cudaGraphExec_t executable, cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();
  cudaError_t status = cudaSuccess;

  pv_double.n_graph_launches++;
  for (guint i = 0; i < executable->work->len && status == cudaSuccess; i++)
    {
      const Work *work = &g_array_index (executable->work, Work, i);

      if (!pv_double_has_quirk ("replays-nothing"))
        status = pv_double_enqueue (stream, work->run, g_bytes_get_data (work->data, NULL),
                                    g_bytes_get_size (work->data));
    }
  return status;
}

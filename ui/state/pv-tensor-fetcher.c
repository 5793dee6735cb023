#include "ui/state/pv-tensor-fetcher.h"

#include "ui/state/pv-signal.h"

struct _PvTensorFetcher
{
  GObject parent_instance;

  PvStudy *study;
  guint64 seed;
  GHashTable *results; /* tensor id to PvTensor */
  GHashTable *outputs; /* likewise, of @node alone, so that memory stays bounded */
  guint node;
  GCancellable *peeking; /* each is NULL unless it is under way */
  GCancellable *copying;
};

enum
{
  ARRIVED,
  COPIED,
  FAILED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvTensorFetcher, pv_tensor_fetcher, G_TYPE_OBJECT)

static gpointer
get_key (PvTensorFetcher *self, PvEndpoint tensor)
{
  return GUINT_TO_POINTER (pv_typing_get_tensor_id (self->study->typing, tensor));
}

static void
abandon (GCancellable **work)
{
  g_cancellable_cancel (*work);
  g_clear_object (work);
}

static void
replay_in_thread (GTask *task, gpointer source, gpointer fetches, GCancellable *cancellable)
{
  const PvTensorFetcher *self = source;
  GError *error = NULL;
  GPtrArray *tensors = pv_replay (self->study, self->seed, fetches, cancellable, &error);

  if (tensors)
    g_task_return_pointer (task, tensors, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

static void
replayed_cb (GObject *source, GAsyncResult *result, gpointer work)
{
  PvTensorFetcher *self = PV_TENSOR_FETCHER (source);
  const GArray *fetches = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) tensors = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *line = NULL;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_clear_object ((GCancellable **) work);
  if (error)
    g_signal_emit (self, signals[FAILED], 0, error->message);

  if (work == &self->peeking)
    {
      for (guint i = 0; tensors && i < tensors->len; i++)
        g_hash_table_insert (self->outputs, get_key (self, g_array_index (fetches, PvFetch, i).tensor),
                             pv_tensor_ref (tensors->pdata[i]));
      g_signal_emit (self, signals[ARRIVED], 0);
    }
  else if (tensors)
    {
      line = pv_replay_describe_copy (self->study, &g_array_index (fetches, PvFetch, 0), tensors->pdata[0]);
      g_signal_emit (self, signals[COPIED], 0, line, g_array_index (fetches, PvFetch, 0).tensor.node);
    }
}

static void
start_replay (PvTensorFetcher *self, GArray *fetches, GCancellable **work)
{
  g_autoptr (GTask) task = NULL;

  abandon (work);
  *work = g_cancellable_new ();
  task = g_task_new (self, *work, replayed_cb, work);
  g_task_set_task_data (task, g_array_ref (fetches), (GDestroyNotify) g_array_unref);
  g_task_run_in_thread (task, replay_in_thread);
}

PvTensor *
pv_tensor_fetcher_get (PvTensorFetcher *self, PvEndpoint tensor)
{
  PvTensor *result = g_hash_table_lookup (self->results, get_key (self, tensor));

  return result ? result : g_hash_table_lookup (self->outputs, get_key (self, tensor));
}

gboolean
pv_tensor_fetcher_request (PvTensorFetcher *self, guint node, guint n_outputs)
{
  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));

  if (node == self->node)
    return self->peeking != NULL;

  self->node = node;
  abandon (&self->peeking);
  g_hash_table_remove_all (self->outputs);
  for (PvEndpoint tensor = { node, 0 }; tensor.port < (int) n_outputs; tensor.port++)
    if (!pv_tensor_fetcher_get (self, tensor) && pv_replay_can_fetch (self->study, tensor))
      g_array_append_vals (fetches, &(PvFetch){ tensor, self->study->placement->devices[node] }, 1);
  if (fetches->len > 0)
    start_replay (self, fetches, &self->peeking);
  return fetches->len > 0;
}

void
pv_tensor_fetcher_copy_to_cpu (PvTensorFetcher *self, PvEndpoint tensor)
{
  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));

  g_array_append_vals (fetches, &(PvFetch){ tensor, pv_replay_find_cpu (self->study) }, 1);
  start_replay (self, fetches, &self->copying);
}

gboolean
pv_tensor_fetcher_is_busy (PvTensorFetcher *self)
{
  return self->peeking || self->copying;
}

void
pv_tensor_fetcher_shutdown (PvTensorFetcher *self)
{
  abandon (&self->peeking);
  abandon (&self->copying);
}

static void
pv_tensor_fetcher_finalize (GObject *object)
{
  PvTensorFetcher *self = PV_TENSOR_FETCHER (object);

  pv_study_unref (self->study);
  g_hash_table_unref (self->results);
  g_hash_table_unref (self->outputs);
  G_OBJECT_CLASS (pv_tensor_fetcher_parent_class)->finalize (object);
}

static void
pv_tensor_fetcher_class_init (PvTensorFetcherClass *klass)
{

  G_OBJECT_CLASS (klass)->finalize = pv_tensor_fetcher_finalize;
  signals[ARRIVED] = pv_signal_new (klass, "arrived", G_TYPE_NONE);
  signals[COPIED] = g_signal_new ("copied", PV_TYPE_TENSOR_FETCHER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_UINT);
  signals[FAILED] = pv_signal_new (klass, "failed", G_TYPE_STRING);
}

static void
pv_tensor_fetcher_init (PvTensorFetcher *self)
{
  self->node = PV_NONE;
  self->results = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_tensor_unref);
  self->outputs = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_tensor_unref);
}

PvTensorFetcher *
pv_tensor_fetcher_new (const PvRun *run)
{
  PvTensorFetcher *self = g_object_new (PV_TYPE_TENSOR_FETCHER, NULL);

  self->study = pv_study_ref (run->study);
  self->seed = run->seed;
  for (guint i = 0; i < run->results->len; i++)
    if (run->results->pdata[i])
      g_hash_table_insert (self->results,
                           get_key (self, g_array_index (run->study->step->targets, PvEndpoint, i)),
                           pv_tensor_ref (run->results->pdata[i]));
  return self;
}

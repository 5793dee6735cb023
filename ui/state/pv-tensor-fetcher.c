#include "ui/state/pv-tensor-fetcher.h"

#include "ui/state/pv-job.h"
#include "ui/state/pv-signal.h"

struct _PvTensorFetcher
{
  GObject parent_instance;

  PvStudy *study;
  guint64 seed;
  gboolean allows_tf32;
  GHashTable *results; /* tensor id to PvTensor */
  GHashTable *outputs; /* tensor id to PvTensor, of @node alone, so that memory stays bounded */
  guint node;
  PvJob *peeking; /* each is NULL unless it is under way */
  PvJob *copying;
};

typedef struct
{
  PvStudy *study;
  guint64 seed;
  gboolean allows_tf32;
  GArray *fetches;    /* PvFetch */
  GPtrArray *tensors; /* the result: a PvTensor for each fetch */
} Replay;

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
free_replay (gpointer data)
{
  Replay *replay = data;

  pv_study_unref (replay->study);
  g_array_unref (replay->fetches);
  g_clear_pointer (&replay->tensors, g_ptr_array_unref);
  g_free (replay);
}

static gboolean
replay_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Replay *replay = data;

  replay->tensors = pv_replay (replay->study, replay->seed, replay->allows_tf32, replay->fetches,
                               progress->cancellable, error);
  return replay->tensors != NULL;
}

static void
peeked_cb (gpointer fetcher, gpointer data, const GError *error)
{
  PvTensorFetcher *self = fetcher;
  const Replay *replay = data;

  self->peeking = NULL;
  if (error)
    {
      g_autofree char *message = g_strdup_printf (_ ("The values could not be fetched: %s"), error->message);

      g_signal_emit (self, signals[FAILED], 0, message);
    }
  for (guint i = 0; replay->tensors && i < replay->tensors->len; i++)
    {
      PvEndpoint tensor = g_array_index (replay->fetches, PvFetch, i).tensor;

      g_hash_table_insert (self->outputs, get_key (self, tensor), pv_tensor_ref (replay->tensors->pdata[i]));
    }
  g_signal_emit (self, signals[ARRIVED], 0);
}

static void
copied_cb (gpointer fetcher, gpointer data, const GError *error)
{
  PvTensorFetcher *self = fetcher;
  const Replay *replay = data;
  const PvFetch *fetch = &g_array_index (replay->fetches, PvFetch, 0);
  g_autofree char *line = NULL;

  self->copying = NULL;
  if (error)
    {
      g_autofree char *message = g_strdup_printf (_ ("The tensor could not be copied: %s"), error->message);

      g_signal_emit (self, signals[FAILED], 0, message);
      return;
    }

  line = pv_replay_describe_copy (self->study, fetch, replay->tensors->pdata[0]);
  g_signal_emit (self, signals[COPIED], 0, line, fetch->tensor.node);
}

static const PvJobKind peek_kind = { .work = replay_in_thread, .done = peeked_cb, .free_data = free_replay };
static const PvJobKind copy_kind = { .work = replay_in_thread, .done = copied_cb, .free_data = free_replay };

static PvJob *
start_replay (PvTensorFetcher *self, const PvJobKind *kind, GArray *fetches)
{
  Replay *replay = g_new (Replay, 1);

  *replay = (Replay){ .study = pv_study_ref (self->study),
                      .seed = self->seed,
                      .allows_tf32 = self->allows_tf32,
                      .fetches = g_array_ref (fetches) };
  return pv_job_start (kind, self, replay);
}

PvTensor *
pv_tensor_fetcher_get (PvTensorFetcher *self, PvEndpoint tensor)
{
  g_return_val_if_fail (PV_IS_TENSOR_FETCHER (self), NULL);

  PvTensor *result = g_hash_table_lookup (self->results, get_key (self, tensor));

  return result ? result : g_hash_table_lookup (self->outputs, get_key (self, tensor));
}

gboolean
pv_tensor_fetcher_request (PvTensorFetcher *self, guint node, guint n_outputs)
{
  g_return_val_if_fail (PV_IS_TENSOR_FETCHER (self), FALSE);

  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));

  if (node == self->node)
    return self->peeking != NULL;

  self->node = node;
  pv_job_abandon (&self->peeking);
  g_hash_table_remove_all (self->outputs);
  for (PvEndpoint tensor = { .node = node, .port = 0 }; tensor.port < (int) n_outputs; tensor.port++)
    if (!pv_tensor_fetcher_get (self, tensor) && pv_replay_can_fetch (self->study, tensor))
      g_array_append_vals (
          fetches, &(PvFetch){ .tensor = tensor, .device = self->study->placement->devices[node] }, 1);
  if (fetches->len > 0)
    self->peeking = start_replay (self, &peek_kind, fetches);
  return fetches->len > 0;
}

void
pv_tensor_fetcher_copy_to_cpu (PvTensorFetcher *self, PvEndpoint tensor)
{
  g_return_if_fail (PV_IS_TENSOR_FETCHER (self));

  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));

  g_array_append_vals (fetches, &(PvFetch){ .tensor = tensor, .device = pv_replay_find_cpu (self->study) },
                       1);
  pv_job_abandon (&self->copying);
  self->copying = start_replay (self, &copy_kind, fetches);
}

gboolean
pv_tensor_fetcher_is_busy (PvTensorFetcher *self)
{
  g_return_val_if_fail (PV_IS_TENSOR_FETCHER (self), FALSE);

  return self->peeking || self->copying;
}

void
pv_tensor_fetcher_shutdown (PvTensorFetcher *self)
{
  g_return_if_fail (PV_IS_TENSOR_FETCHER (self));

  pv_job_abandon (&self->peeking);
  pv_job_abandon (&self->copying);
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
  g_return_val_if_fail (run != NULL, NULL);

  PvTensorFetcher *self = g_object_new (PV_TYPE_TENSOR_FETCHER, NULL);

  self->study = pv_study_ref (run->study);
  self->seed = run->seed;
  self->allows_tf32 = run->allows_tf32;
  for (guint i = 0; i < run->results->len; i++)
    if (run->results->pdata[i])
      g_hash_table_insert (self->results,
                           get_key (self, g_array_index (run->study->step->targets, PvEndpoint, i)),
                           pv_tensor_ref (run->results->pdata[i]));
  return self;
}

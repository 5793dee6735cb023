/* Launches that come again, on the same addresses, are recorded as a CUDA graph. From then on, one call
 * starts them all. Recording takes far longer than launching, so it is not done for what has been seen only
 * once. */
#include "kernels/cuda/pv-cuda.h"

/* A variable may take turns between a few blocks, each of which calls for a graph of its own. */
#define MAX_VARIANTS 4

/* All that a graph has built in of one launch. It has no padding, so that memcmp() can compare it. */
typedef struct
{
  gconstpointer calls;
  gconstpointer scratch;
  PvAddress in[PV_MAX_OPERANDS];
  PvAddress out;
} Imprint;

/* PvContext.graphs leads from the calls of a first launch to a GPtrArray of these, oldest first. */
typedef struct
{
  GBytes *imprints;
  cudaGraphExec_t graph; /* NULL until it has been recorded */
} Variant;

static void
free_variant (gpointer data)
{
  g_autofree Variant *self = data;

  g_bytes_unref (self->imprints);
  if (self->graph)
    PV_CUDA (cudaGraphExecDestroy, (self->graph), NULL);
}

GHashTable *
pv_cuda_new_graph_table (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
}

static GBytes *
take_imprints (const PvContext *context, const PvLaunch *const *launches, guint n_launches)
{
  Imprint *imprints = g_new (Imprint, n_launches);

  for (guint i = 0; i < n_launches; i++)
    {
      imprints[i].calls = launches[i]->prepared;
      imprints[i].scratch = context->gpu.scratch;
      memcpy (imprints[i].in, launches[i]->in, sizeof imprints[i].in);
      imprints[i].out = launches[i]->out;
    }
  return g_bytes_new_take (imprints, n_launches * sizeof *imprints);
}

/* Borrows the variant for @launches. If it is new, that gives NULL, and it is there the next time. */
static Variant *
recognise (PvContext *context, const PvLaunch *const *launches, guint n_launches)
{
  g_autoptr (GBytes) imprints = take_imprints (context, launches, n_launches);
  GPtrArray *variants = g_hash_table_lookup (context->graphs, launches[0]->prepared);
  Variant *variant;

  if (!variants)
    {
      variants = g_ptr_array_new_with_free_func (free_variant);
      g_hash_table_insert (context->graphs, launches[0]->prepared, variants);
    }
  for (guint i = 0; i < variants->len; i++)
    {
      variant = variants->pdata[i];
      if (g_bytes_equal (variant->imprints, imprints))
        return variant;
    }

  if (variants->len == MAX_VARIANTS)
    g_ptr_array_remove_index (variants, 0);
  variant = g_new0 (Variant, 1);
  variant->imprints = g_steal_pointer (&imprints);
  g_ptr_array_add (variants, variant);
  return NULL;
}

static gboolean
launch_each (PvContext *context, const PvLaunch *const *launches, guint n_launches, GError **error)
{
  for (guint i = 0; i < n_launches; i++)
    if (!pv_gpu_launch (context, launches[i], error))
      return FALSE;
  return TRUE;
}

/* Meanwhile other threads may copy to the card, and wait for that, which only this mode lets them do. */
static gboolean
record (PvContext *context, const PvLaunch *const *launches, guint n_launches, Variant *variant,
        GError **error)
{
  cudaGraph_t graph = NULL;
  gboolean is_recorded;

  if (!PV_CUDA (cudaStreamBeginCapture, (context->compute, cudaStreamCaptureModeThreadLocal), error))
    return FALSE;
  if (launch_each (context, launches, n_launches, error))
    is_recorded = PV_CUDA (cudaStreamEndCapture, (context->compute, &graph), error)
                  && PV_CUDA (cudaGraphInstantiateWithFlags, (&variant->graph, graph, 0), error);
  else
    {
      PV_CUDA (cudaStreamEndCapture, (context->compute, &graph), NULL);
      is_recorded = FALSE;
    }

  if (graph)
    PV_CUDA (cudaGraphDestroy, (graph), NULL);
  return is_recorded;
}

gboolean
pv_cuda_launch_together (PvContext *context, const PvLaunch *const *launches, guint n_launches,
                         GError **error)
{
  Variant *variant;

  if (!pv_cuda_enter (context->index, error))
    return FALSE;
  variant = recognise (context, launches, n_launches);
  if (!variant)
    return launch_each (context, launches, n_launches, error);

  if (!variant->graph && !record (context, launches, n_launches, variant, error))
    {
      g_prefix_error (error, _ ("while a CUDA graph was being recorded, "));
      return FALSE;
    }
  return PV_CUDA (cudaGraphLaunch, (variant->graph, context->compute), error);
}

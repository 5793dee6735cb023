/* Chooses the kernel for a launch, and shares its work out. */
#include <math.h>
#include <omp.h>

#include "kernels/cpu/packed/pv-packed.h"

#define RELU6_LIMIT 6

/* With several shares each, threads can help each other. */
#define SHARES_PER_THREAD 6

/* In panels. */
#define NARROWEST_SPAN ((gint64) 3)

/* Borrows the next link if it has that @op; else NULL. */
static const PvChainLink *
find_link (const PvPrimitive *p, const PvChainRest *rest, PvScalarOp op)
{
  return rest->link < p->n_links && p->chain[rest->link].op == op ? &p->chain[rest->link] : NULL;
}

static const float *
take_operand (const PvLaunch *launch, PvChainRest *rest)
{
  rest->link++;
  return PV_IN (launch, rest->operand++);
}

PvEpilogue
PACKED (pv_epilogue_find) (const PvLaunch *launch, gint64 n_columns)
{
  const PvPrimitive *p = launch->primitive;
  PvEpilogue self = { .low = -INFINITY, .high = INFINITY, .rest = PV_WHOLE_CHAIN };
  const PvChainLink *sum = find_link (p, &self.rest, PV_SCALAR_ADD);

  if (sum && pv_broadcast_is_by_channel (sum->broadcast, n_columns))
    self.bias = take_operand (launch, &self.rest);
  sum = find_link (p, &self.rest, PV_SCALAR_ADD);
  if (sum && pv_broadcast_is_dense (sum->broadcast, p->count))
    self.addend = take_operand (launch, &self.rest);

  if (find_link (p, &self.rest, PV_SCALAR_RELU6))
    self.high = RELU6_LIMIT;
  else if (!find_link (p, &self.rest, PV_SCALAR_RELU))
    return self;
  self.low = 0;
  self.rest.link++;
  return self;
}

/* A thread that keeps to its own rows from layer to layer finds them in its own cache. So the columns are
 * divided only if there are too few rows. */
static void
cut_up (PvPackedJob *self)
{
  gint64 n_threads = pv_cpu_count_threads ();
  gint64 tallest = MAX (CACHED_SIZE / (self->row_size * (gint64) sizeof (float)), self->shortest_block);
  gint64 n_panels = count_parts (self->n, PANEL);
  gint64 n_teams = CLAMP (self->m / self->shortest_block, 1, n_threads);

  while (n_threads % n_teams != 0)
    n_teams--;
  self->n_blocks = MIN (count_parts (self->m, tallest * n_teams) * n_teams, self->m);
  self->n_spans = MIN (n_threads / n_teams, n_panels);

  /* What is prepared in the scratch would be prepared again for each span. */
  while (self->n_blocks * self->n_spans < SHARES_PER_THREAD * n_threads)
    if (self->m / self->n_blocks >= 4 * self->shortest_block)
      self->n_blocks *= 2;
    else if (self->scratch_per_row == 0 && n_panels / self->n_spans >= 2 * NARROWEST_SPAN)
      self->n_spans *= 2;
    else
      break;
}

/* In floats, and in whole panels so that no two threads share a cache line. */
static gint64
measure_scratch (const PvPackedJob *self)
{
  return count_parts (count_parts (self->m, self->n_blocks) * self->scratch_per_row, PANEL) * PANEL;
}

static gboolean
work_on_shares (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer data)
{
  const PvContext *context = data;
  const PvPackedJob *self = launch->prepared;
  gint64 n_panels = count_parts (self->n, PANEL);
  float *scratch = self->scratch_per_row > 0
                       ? (float *) context->scratch + omp_get_thread_num () * measure_scratch (self)
                       : NULL;

  for (gint64 i = start; i < end; i++)
    {
      gint64 block = i / self->n_spans;
      gint64 span = i % self->n_spans;
      PvShare share = { .row = self->m * block / self->n_blocks,
                        .panel = n_panels * span / self->n_spans,
                        .end_panel = n_panels * (span + 1) / self->n_spans };

      share.n_rows = self->m * (block + 1) / self->n_blocks - share.row;
      self->work (self, launch, share, scratch);
    }
  return TRUE;
}

static gboolean
run_job (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvPackedJob *self = launch->prepared;
  gint64 n_shares = self->n_blocks * self->n_spans;
  gint64 cost = launch->primitive->count / n_shares * count_parts (self->k, PV_MULTIPLICATIONS_PER_ELEMENT);
  gint64 n_floats = measure_scratch (self) * pv_cpu_count_threads ();

  return pv_cpu_grow_scratch (context, (gsize) n_floats * sizeof (float), error)
         && pv_cpu_share (launch, n_shares, cost, work_on_shares, context);
}

static void
free_job (PvLaunch *launch)
{
  g_autofree PvPackedJob *self = g_steal_pointer (&launch->prepared);

  pv_cpu_release (self->weights, launch->prepared_size);
}

PvPackedJob *
PACKED (pv_packed_job_start) (PvLaunch *launch, PvPackedJob job, gint64 n_weights, GError **error)
{
  gsize size = (gsize) n_weights * sizeof (float);

  job.weights = pv_cpu_allocate (size, error);
  if (!job.weights)
    return NULL;
  job.parent = (PvCpuJob){ .run = run_job, .free = free_job };
  cut_up (&job);

  launch->prepared = g_memdup2 (&job, sizeof job);
  launch->prepared_size = size;
  launch->absorbed = 1u << WEIGHTS;
  return launch->prepared;
}

gboolean
PACKED (pv_packed_prepare) (PvContext *context, PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;

  if (p->dtype != PV_DTYPE_FLOAT32)
    return TRUE;
  if (p->kind == PV_PRIMITIVE_GEMM)
    PACKED (pv_prepare_heads) (launch);

  /* Weights that many launches read, as the steps of an RNN do, would be there as many times. */
  if (launch->prepared || !launch->is_repeated || !(launch->exclusive & 1u << WEIGHTS))
    return TRUE;
  if (p->kind == PV_PRIMITIVE_GEMM)
    return PACKED (pv_prepare_product) (launch, error);
  if (p->kind != PV_PRIMITIVE_CONV)
    return TRUE;
  if (p->conv.groups > 1)
    return PACKED (pv_prepare_depthwise) (launch, error);
  if (!PACKED (pv_prepare_winograd) (launch, error))
    return FALSE;
  return launch->prepared || PACKED (pv_prepare_product) (launch, error);
}

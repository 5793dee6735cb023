/* Reductions, softmaxes and normalisations: how many threads share each line. */
#include "kernels/gpu/lower/pv-gpu-lowering.h"

/* So many neighbouring threads read a whole line of the cache with their vectors, or a sector with single
 * floats. */
#define COALESCING_THREADS 8

/* The threads that a GPU runs in step. */
#define WARP_SIZE 32

/* A team grows until no member has more turns than this. */
#define USUAL_TURNS 4

/* A second pass pays only if each thread of the first has this many turns. */
#define FEWEST_TURNS_IN_PART 16

/* No thread takes more turns, if that can be helped: a long sum of floats loses digits. */
#define MOST_TURNS 1024

/* Each of @n_items takes @n_turns. */
static PvTeams
form_teams (gint64 n_items, gint64 n_turns, guint smallest, guint largest)
{
  PvTeams teams = { .size = 1, .n_leaders = 1 };

  while (teams.size < largest && teams.size < n_turns)
    {
      gboolean is_large_enough = teams.size >= smallest && n_turns <= (gint64) teams.size * USUAL_TURNS;

      if (is_large_enough && n_items * teams.size >= PV_ENOUGH_THREADS)
        break;
      teams.size *= 2;
    }
  while (teams.n_leaders * teams.n_leaders * 2 < teams.size)
    teams.n_leaders *= 2;
  return teams;
}

static gint64
count_turns (const PvReduce *p)
{
  if (p->inner == 1 && !pv_reducer_gives_position (p->reducer))
    return pv_count_vectors (p->length);
  return p->length;
}

/* Where there are enough columns, those are what neighbouring threads share out. */
static PvTeams
form_reducing_teams (const PvGpuLowering *self, const PvReduce *p)
{
  guint block_size = self->gpu->block_size;
  guint n_side_by_side = COALESCING_THREADS;
  PvTeams teams;

  if (p->inner < COALESCING_THREADS)
    return form_teams (p->outer * p->inner, count_turns (p), COALESCING_THREADS, block_size);

  while (n_side_by_side < MIN (p->inner, WARP_SIZE))
    n_side_by_side *= 2;
  teams = form_teams (p->outer * p->inner, count_turns (p), 1, block_size / n_side_by_side);
  teams.is_apart = TRUE;
  return teams;
}

static PvGpuCall *
add_teams (PvGpuLowering *self, PvKernelId kernel, gint64 n_items, PvTeams teams)
{
  PvGpuCall *call = pv_gpu_add_block_call (self, kernel, n_items, self->gpu->block_size / teams.size);

  call->args.teams = teams;
  return call;
}

PvGpuCall *
pv_gpu_add_reduction (PvGpuLowering *self, const PvReduce *reduce, gint64 n_parts)
{
  PvKernelId kernel = pv_reducer_gives_position (reduce->reducer) ? PV_KERNEL_FIND : PV_KERNEL_REDUCE;
  PvGpuCall *call =
      add_teams (self, kernel, reduce->outer * n_parts * reduce->inner, form_reducing_teams (self, reduce));

  call->args.p.kind = PV_PRIMITIVE_REDUCE;
  call->args.p.reduce = *reduce;
  call->args.n_parts = n_parts;
  call->args.radices[PV_RADIX_INNER] = pv_divisor_make (reduce->inner);
  call->args.radices[PV_RADIX_MIDDLE] = pv_divisor_make (n_parts);
  return call;
}

/* How many teams share each line. */
static gint64
count_parts (const PvGpuLowering *self, const PvReduce *p)
{
  gint64 team_size = form_reducing_teams (self, p).size;
  gint64 n_turns = count_turns (p) / team_size;
  gint64 wanted = MAX (PV_ENOUGH_THREADS / (p->outer * p->inner * team_size), n_turns / MOST_TURNS);

  return MAX (MIN (wanted, n_turns / FEWEST_TURNS_IN_PART), 1);
}

/* A few long lines take two passes, so that all of the GPU works on them. */
void
pv_gpu_lower_reduce (PvGpuLowering *self)
{
  const PvReduce *p = &self->primitive->reduce;
  PvReduce of_parts = *p;
  PvGpuCall *call;

  of_parts.length = count_parts (self, p);
  call = pv_gpu_add_reduction (self, p, of_parts.length);
  if (of_parts.length == 1)
    {
      call->args.n_averaged = p->length;
      return;
    }
  call->slots[PV_SLOT_OUT] = PV_SCRATCH_SLOT;
  pv_gpu_need_scratch (self, call->n_items * (gint64) sizeof (gint64));

  call = pv_gpu_add_reduction (self, &of_parts, 1);
  call->args.n_averaged = p->length;
  if (!pv_reducer_gives_position (p->reducer))
    {
      call->slots[PV_SLOT_IN] = PV_SCRATCH_SLOT;
      return;
    }
  call->args.p.reduce = *p;
  call->args.n_candidates = of_parts.length;
  call->slots[PV_SLOT_IN + 1] = PV_SCRATCH_SLOT;
}

void
pv_gpu_lower_rows (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  gint64 n_rows = p->count / p->rows.length;
  PvTeams teams =
      form_teams (n_rows, pv_count_vectors (p->rows.length), COALESCING_THREADS, self->gpu->block_size);

  if (p->kind == PV_PRIMITIVE_SOFTMAX)
    {
      add_teams (self, PV_KERNEL_SOFTMAX, n_rows, teams);
      return;
    }
  add_teams (self, PV_KERNEL_NORMALISE, n_rows, teams);
  pv_gpu_fuse_chain (self, p->rows.length);
}

#include "core/advice/pv-stretches.h"

/* A longer chain is cut only at the narrowest place among every few links. */
#define MAX_STOPS 512

/* The moments of the step at which memory is looked at. */
#define MAX_SAMPLES 256

static guint
get_link_of_task (const PvChain *chain, guint task)
{
  return chain->links[chain->workload->nodes[task]];
}

/* Adds the outputs of @task to @changes, which are by link, for the cuts between it and its readers. */
static void
add_crossings (const PvChain *chain, guint task, double *changes)
{
  const PvWorkload *workload = chain->workload;
  guint own = get_link_of_task (chain, task);

  for (guint product = workload->first_product[task]; product < workload->first_product[task + 1]; product++)
    {
      guint first = own;
      guint last = own;
      double bytes = 0;

      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        {
          const PvRead *read = &workload->reads[output->read];
          guint reader = get_link_of_task (chain, output->task);

          if (read->product != product || reader == PV_NONE)
            continue;
          first = MIN (first, reader);
          last = MAX (last, reader);
          bytes = MAX (bytes, read->turns * output->bytes);
        }
      changes[first + 1] += bytes;
      changes[last + 1] -= bytes;
    }
}

/* A new array, by link: the bytes that a cut before it copies. */
static double *
dup_crossings (const PvChain *chain)
{
  double *crossings = g_new0 (double, chain->n_links + 1);

  for (guint task = 0; task < chain->workload->n_tasks; task++)
    if (get_link_of_task (chain, task) != PV_NONE)
      add_crossings (chain, task, crossings);
  for (guint link = 1; link <= chain->n_links; link++)
    crossings[link] += crossings[link - 1];
  return crossings;
}

static void
add_stop (PvStretches *self, guint link, double crossing)
{
  self->stops[self->n_stops] = link;
  self->crossing[self->n_stops] = crossing;
  self->n_stops++;
}

static void
choose_stops (PvStretches *self)
{
  guint n_links = self->chain->n_links;
  guint width = n_links / MAX_STOPS + 1;
  g_autofree double *crossings = dup_crossings (self->chain);

  self->stops = pv_arena_new0 (self->arena, guint, MAX_STOPS + 2);
  self->crossing = pv_arena_new0 (self->arena, double, MAX_STOPS + 2);
  add_stop (self, 0, 0);
  for (guint start = 1; start < n_links; start += width)
    {
      guint narrowest = start;

      for (guint link = start; link < MIN (start + width, n_links); link++)
        if (crossings[link] < crossings[narrowest])
          narrowest = link;
      add_stop (self, narrowest, crossings[narrowest]);
    }
  add_stop (self, n_links, 0);
}

/* A new array, by link: the first stop after it. */
static guint *
dup_next_stops (const PvStretches *self)
{
  guint *next = g_new0 (guint, self->chain->n_links);

  for (guint stop = 1; stop < self->n_stops; stop++)
    for (guint link = self->stops[stop - 1]; link < self->stops[stop]; link++)
      next[link] = stop;
  return next;
}

static double *
sum_times (PvStretches *self, const guint *next_stops, guint device)
{
  const PvWorkload *workload = self->chain->workload;
  double *times = pv_arena_new0 (self->arena, double, self->n_stops);

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint link = get_link_of_task (self->chain, task);

      if (link != PV_NONE)
        times[next_stops[link]] +=
            workload->times[pv_chain_get_outcome (self->chain, workload->nodes[task], device)][task];
    }
  for (guint stop = 1; stop < self->n_stops; stop++)
    times[stop] += times[stop - 1];
  return times;
}

/* A new array, by position and one more: the number of samples before it. Each sample is the fullest moment
 * of its part of the step. */
static guint *
choose_samples (const PvMemoryUse *memory, guint n_positions)
{
  guint *n_before = g_new0 (guint, n_positions + 1);
  guint width = n_positions / MAX_SAMPLES + 1;

  for (guint start = 0; start < n_positions; start += width)
    {
      guint fullest = start;

      for (guint at = start; at < MIN (start + width, n_positions); at++)
        if (memory->levels[at] > memory->levels[fullest])
          fullest = at;
      n_before[fullest + 1] = 1;
    }
  for (guint at = 1; at <= n_positions; at++)
    n_before[at] += n_before[at - 1];
  return n_before;
}

typedef double Profile[MAX_SAMPLES + 1];

/* Whether @task takes a GPU's memory if its layer is on one. A variable on a server does not. */
static gboolean
can_be_on_gpu (const PvChain *chain, guint task)
{
  return chain->gpus == 0 || (chain->space->allowed[chain->workload->nodes[task]] & chain->gpus) != 0;
}

/* A new array, by stop and then by sample: the bytes that the links before the stop have live. */
static Profile *
dup_profiles (const PvStretches *self, const guint *next_stops)
{
  const PvChain *chain = self->chain;
  g_autoptr (PvJudge) judge = pv_judge_new (chain->workload);
  g_autoptr (PvSchedule) schedule = pv_judge_dispatch_on_one_device (judge, chain->workload);
  g_autofree guint *samples = choose_samples (judge->memory, schedule->workload->n_tasks);
  Profile *profiles = g_new0 (Profile, self->n_stops);

  for (guint i = 0; i < judge->memory->n_allocations; i++)
    {
      const PvAllocation *allocation = &judge->memory->allocations[i];
      guint link = get_link_of_task (chain, allocation->task);

      if (link == PV_NONE || !can_be_on_gpu (chain, allocation->task))
        continue;
      profiles[next_stops[link]][samples[allocation->first]] += allocation->bytes;
      profiles[next_stops[link]][samples[allocation->last + 1]] -= allocation->bytes;
    }

  /* So far each entry is a change from the sample before, and of its own stop alone. */
  for (guint stop = 1; stop < self->n_stops; stop++)
    {
      double level = 0;

      for (guint sample = 0; sample < MAX_SAMPLES; sample++)
        {
          level += profiles[stop][sample];
          profiles[stop][sample] = profiles[stop - 1][sample] + level;
        }
    }
  return profiles;
}

static void
find_peaks (PvStretches *self, const guint *next_stops)
{
  g_autofree Profile *profiles = dup_profiles (self, next_stops);

  self->memory = pv_arena_new0 (self->arena, float, (gsize) self->n_stops * self->n_stops);
  for (guint last = 1; last < self->n_stops; last++)
    for (guint first = 0; first < last; first++)
      {
        double peak = 0;

        for (guint sample = 0; sample < MAX_SAMPLES; sample++)
          peak = MAX (peak, profiles[last][sample] - profiles[first][sample]);
        self->memory[(gsize) last * self->n_stops + first] = (float) peak;
      }
}

PvStretches *
pv_stretches_new (PvChain *chain)
{
  g_autofree guint *next_stops = NULL;
  PvStretches *self;

  g_return_val_if_fail (chain->n_links > 0, NULL);

  self = g_new (PvStretches, 1);
  *self = (PvStretches){ .chain = chain, .arena = pv_arena_new (NULL) };
  choose_stops (self);
  next_stops = dup_next_stops (self);
  self->times = pv_arena_new0 (self->arena, double *, chain->workload->n_devices);
  for (guint device = 0; device < chain->workload->n_devices; device++)
    if (chain->space->usable & PV_DEVICE_BIT (device))
      self->times[device] = sum_times (self, next_stops, device);
  find_peaks (self, next_stops);
  return self;
}

void
pv_stretches_free (PvStretches *self)
{
  pv_arena_unref (self->arena);
  g_free (self);
}

/* oneDNN brings OpenMP's threads, so all else uses those too: two pools would spin against each other. */
#include <omp.h>

#include "kernels/cpu/pv-cpu.h"

/* In elements: the least work that pays for waking the other cores, and the most between two looks at whether
 * the launch has been stopped. */
#define WORTH_SHARING (1 << 15)
#define LONGEST_SLICE (1 << 22)

int
pv_cpu_count_threads (void)
{
  return omp_get_max_threads ();
}

static gboolean
run_in_slices (const PvLaunch *launch, gint64 start, gint64 end, gint64 slice, PvRangeFunc func,
               gconstpointer data)
{
  for (; start < end && !g_atomic_int_get (launch->stopped); start += slice)
    if (!func (launch, start, MIN (start + slice, end), data))
      return FALSE;
  return TRUE;
}

gboolean
pv_cpu_share (const PvLaunch *launch, gint64 n_items, gint64 cost, PvRangeFunc func, gconstpointer data)
{
  gint64 slice = MAX (LONGEST_SLICE / MAX (cost, 1), 1);
  gboolean is_done = TRUE;

  if (n_items == 1 || (double) n_items * (double) cost < WORTH_SHARING)
    return func (launch, 0, n_items, data);

#pragma omp parallel reduction(& : is_done)
  {
    gint64 n_threads = omp_get_num_threads ();
    gint64 thread = omp_get_thread_num ();
    gint64 start = n_items * thread / n_threads;
    gint64 end = n_items * (thread + 1) / n_threads;

    is_done = run_in_slices (launch, start, end, slice, func, data);
  }
  return is_done;
}

/* oneDNN brings OpenMP's threads, so all else uses those too: two pools would spin against each other. */
#include <omp.h>
#include <stdatomic.h>

#include "kernels/cpu/pv-cpu.h"

/* In elements: the least work that pays for waking the other cores, and the most between two looks at whether
 * the launch has been stopped. */
#define WORTH_SHARING (1 << 15)
#define LONGEST_SLICE (1 << 22)

/* A thread's lot is cut into this many slices if it is large enough, so that others can help with it. */
#define SLICES_IN_A_LOT 8

#define CACHE_LINE 64

/* The items that one thread starts with. */
typedef struct
{
  atomic_llong next;
  gint64 end;
  char padding[CACHE_LINE]; /* keeps the threads off each other's lines */
} Lot;

int
pv_cpu_count_threads (void)
{
  return omp_get_max_threads ();
}

static gboolean
work_through (const PvLaunch *launch, Lot *lot, gint64 slice, PvRangeFunc func, gconstpointer data)
{
  while (!g_atomic_int_get (launch->stopped))
    {
      gint64 start = atomic_fetch_add (&lot->next, slice);

      if (start >= lot->end)
        break;
      if (!func (launch, start, MIN (start + slice, lot->end), data))
        return FALSE;
    }
  return TRUE;
}

/* Each thread has the same part of each tensor, which is then in its cache. Cores are seldom equally quick,
 * so one that has finished helps the next. */
static gboolean
share (const PvLaunch *launch, gint64 n_items, gint64 cost, int slices_in_a_lot, PvRangeFunc func,
       gconstpointer data)
{
  int n_lots = pv_cpu_count_threads ();
  gint64 slice = MAX ((n_items + n_lots - 1) / n_lots / slices_in_a_lot, WORTH_SHARING / 2 / MAX (cost, 1));
  gboolean is_done = TRUE;
  Lot *lots;

  if (n_items == 1 || (double) n_items * (double) cost < WORTH_SHARING)
    return func (launch, 0, n_items, data);

  slice = MAX (MIN (slice, LONGEST_SLICE / MAX (cost, 1)), 1);
  lots = g_newa (Lot, (gsize) n_lots);
  for (int i = 0; i < n_lots; i++)
    {
      atomic_init (&lots[i].next, n_items * i / n_lots);
      lots[i].end = n_items * (i + 1) / n_lots;
    }

#pragma omp parallel reduction(& : is_done)
  for (int i = 0; i < n_lots && is_done; i++)
    is_done = work_through (launch, &lots[(omp_get_thread_num () + i) % n_lots], slice, func, data);

  return is_done;
}

gboolean
pv_cpu_share (const PvLaunch *launch, gint64 n_items, gint64 cost, PvRangeFunc func, gconstpointer data)
{
  return share (launch, n_items, cost, SLICES_IN_A_LOT, func, data);
}

gboolean
pv_cpu_share_columns (const PvLaunch *launch, gint64 n_columns, gint64 cost, PvRangeFunc func)
{
  return share (launch, n_columns, cost, 1, func, NULL);
}

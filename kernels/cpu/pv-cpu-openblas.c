/* Sets OpenBLAS up, and keeps count of its callers. Each takes one of a fixed number of buffers, and beyond
 * those it warns, or ends the process. */
#include <cblas.h>
#include <errno.h>
#include <semaphore.h>
#include <string.h>

#include "kernels/cpu/pv-cpu.h"

#define LIMIT_KEY "MAX_THREADS="

/* A build without threads of its own names no limit, and has this many buffers. */
#define FEWEST_BUFFERS 50

static int max_callers;
static sem_t vacancies; /* shared by all devices, as OpenBLAS is */

static int
read_limit (void)
{
  const char *setting = strstr (openblas_get_config (), LIMIT_KEY);
  gint64 limit;

  if (!setting)
    return FEWEST_BUFFERS;
  limit = g_ascii_strtoll (setting + strlen (LIMIT_KEY), NULL, 10);
  return (int) CLAMP (limit, 1, G_MAXINT16);
}

static gpointer
set_up (gpointer unused)
{
  /* Its OpenMP build sees for itself that it is called from our threads, and would pass the limit on to them.
   */
  if (openblas_get_parallel () == OPENBLAS_THREAD)
    openblas_set_num_threads (1);
  max_callers = read_limit ();
  sem_init (&vacancies, FALSE, (unsigned) max_callers);
  return NULL;
}

void
pv_openblas_init (void)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, set_up, NULL);
}

int
pv_openblas_get_max_callers (void)
{
  return max_callers;
}

void
pv_openblas_enter (void)
{
  while (sem_wait (&vacancies) != 0 && errno == EINTR)
    continue;
}

void
pv_openblas_leave (void)
{
  sem_post (&vacancies);
}

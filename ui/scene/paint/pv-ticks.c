#include "ui/scene/paint/pv-ticks.h"

#include <glib/gi18n.h>
#include <math.h>

/* In nanoseconds. */
#define MICROSECOND 1e3
#define MILLISECOND 1e6
#define SECOND 1e9

double
pv_ticks_choose_interval (double least)
{
  double power = pow (10, floor (log10 (least)));

  if (least > 5 * power)
    return 10 * power;
  if (least > 2 * power)
    return 5 * power;
  return 2 * power;
}

char *
pv_ticks_dup_time (double time, double start, double length)
{
  if (length >= 2 * SECOND)
    return g_strdup_printf ("%.9g %s", time / SECOND, _ ("s"));
  if (start + length >= 2 * MILLISECOND)
    return g_strdup_printf ("%.9g %s", time / MILLISECOND, _ ("ms"));
  return g_strdup_printf ("%.9g %s", time / MICROSECOND, _ ("µs"));
}

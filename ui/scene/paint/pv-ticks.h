/* The marks on the axes of charts. */
#pragma once

/* 2, 5 or 10 times a power of ten, and no less than @least, which is positive. */
double pv_ticks_choose_interval (double least);

/* "1.5 ms" for @time, in the unit that suits an axis of that @start and @length. All are in nanoseconds. The
 * caller frees the result. */
char *pv_ticks_dup_time (double time, double start, double length);

/* Work on all cores, for graphs that are large enough to pay for the threads. */
#pragma once

#include <glib.h>

/* Into how many parts to cut the work on so many nodes; 1 for all but large graphs. */
guint pv_parallel_count_parts (gsize n_nodes);

/* The first of @n_items that belongs to that @part. The part after the last starts at their end. */
static inline guint
pv_parallel_find_start (guint n_items, guint part, guint n_parts)
{
  return (guint) ((guint64) n_items * part / n_parts);
}

typedef void (*PvPartFunc) (guint part, guint n_parts, gpointer data);

/* Calls @func for each part, the first on this thread, and returns when all have. */
void pv_parallel_run (guint n_parts, PvPartFunc func, gpointer data);

/* Calls both, at the same time if they work on enough nodes. */
void pv_parallel_run_both (gsize n_nodes, GThreadFunc first, GThreadFunc second, gpointer data);

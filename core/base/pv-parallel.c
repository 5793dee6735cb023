#include "core/base/pv-parallel.h"

#define FEWEST_NODES_IN_A_PART 8000

/* More gain nothing, since the work is mostly waiting for memory. */
#define MAX_PARTS 8

typedef struct
{
  PvPartFunc func;
  gpointer data;
  guint part;
  guint n_parts;
  GThread *thread;
} Part;

guint
pv_parallel_count_parts (gsize n_nodes)
{
  if (n_nodes < (gsize) 2 * FEWEST_NODES_IN_A_PART)
    return 1;
  return (guint) MIN (n_nodes / FEWEST_NODES_IN_A_PART, MIN (g_get_num_processors (), MAX_PARTS));
}

static gpointer
run_part (gpointer data)
{
  const Part *self = data;

  self->func (self->part, self->n_parts, self->data);
  return NULL;
}

void
pv_parallel_run (guint n_parts, PvPartFunc func, gpointer data)
{
  g_autofree Part *parts = g_new (Part, n_parts);

  for (guint i = 1; i < n_parts; i++)
    {
      parts[i] = (Part){ .func = func, .data = data, .part = i, .n_parts = n_parts };
      parts[i].thread = g_thread_new ("part", run_part, &parts[i]);
    }
  func (0, n_parts, data);
  for (guint i = 1; i < n_parts; i++)
    g_thread_join (parts[i].thread);
}

void
pv_parallel_run_both (gsize n_nodes, GThreadFunc first, GThreadFunc second, gpointer data)
{
  GThread *thread = pv_parallel_count_parts (n_nodes) > 1 ? g_thread_new ("part", second, data) : NULL;

  first (data);
  if (thread)
    g_thread_join (thread);
  else
    second (data);
}

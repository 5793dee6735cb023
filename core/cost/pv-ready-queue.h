/* The tasks that are ready to run, the earliest first. It is a binary heap: GLib's sorted containers allocate
 * for each item, and a search does this thousands of times. */
#pragma once

#include <glib.h>

typedef struct
{
  double time;
  guint rank; /* breaks ties */
  guint task;
} PvReady;

typedef struct
{
  PvReady *items; /* with room for all tasks */
  guint n;
} PvReadyQueue;

static inline gboolean
pv_ready_is_before (PvReady a, PvReady b)
{
  return a.time < b.time || (a.time == b.time && a.rank < b.rank);
}

static inline void
pv_ready_queue_push (PvReadyQueue *self, PvReady item)
{
  guint at = self->n++;

  for (; at > 0 && pv_ready_is_before (item, self->items[(at - 1) / 2]); at = (at - 1) / 2)
    self->items[at] = self->items[(at - 1) / 2];
  self->items[at] = item;
}

static inline guint
pv_ready_queue_pop (PvReadyQueue *self)
{
  PvReady first = self->items[0];
  PvReady last = self->items[--self->n];
  guint at = 0;

  for (guint child = 1; child < self->n; at = child, child = 2 * at + 1)
    {
      /* The earlier of the two children. A sum, because a branch here would be hard to predict. */
      child += child + 1 < self->n && pv_ready_is_before (self->items[child + 1], self->items[child]);
      if (!pv_ready_is_before (self->items[child], last))
        break;
      self->items[at] = self->items[child];
    }
  self->items[at] = last;
  return first.task;
}

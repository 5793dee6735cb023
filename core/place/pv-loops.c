#include "core/place/pv-loops.h"

PvLoops *
pv_loops_new (guint n_nodes)
{
  PvLoops *self = g_new (PvLoops, 1);

  *self = (PvLoops){ .turns = g_new (double, n_nodes), .last_turns = g_new (guint, n_nodes) };
  for (guint node = 0; node < n_nodes; node++)
    {
      self->turns[node] = 1;
      self->last_turns[node] = PV_NONE;
    }
  return self;
}

void
pv_loops_free (PvLoops *self)
{
  g_free (self->last_turns);
  g_free (self->turns);
  g_free (self);
}

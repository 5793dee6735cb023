/* How often each node of a step runs. */
#pragma once

#include "core/graph/pv-graph.h"

/* The arrays are by node. */
typedef struct
{
  double *turns;     /* a loop whose number of turns is not known counts once */
  guint *last_turns; /* for a result of a loop: the node that gives it in the last turn; else PV_NONE */
  guint n_uncounted; /* the loops whose number of turns is not known */
} PvLoops;

/* Loops, owned by the caller, in which each of @n_nodes runs once. */
PvLoops *pv_loops_new (guint n_nodes);
void pv_loops_free (PvLoops *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvLoops, pv_loops_free)

/* How often @node runs in a step. @self may be NULL, for a graph without loops. */
static inline double
pv_loops_get_turns (const PvLoops *self, guint node)
{
  return self ? self->turns[node] : 1;
}

/* The node that gives the result @node of a loop in the last turn; else PV_NONE. @self may be NULL. */
static inline guint
pv_loops_get_last_turn (const PvLoops *self, guint node)
{
  return self ? self->last_turns[node] : PV_NONE;
}

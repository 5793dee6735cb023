#include "core/place/pv-invocation.h"

PvInvocation *
pv_invocation_new (const PvGraph *graph)
{
  PvInvocation *self = g_new (PvInvocation, 1);

  self->arguments = g_new0 (PvArgument, graph->n_nodes);
  self->is_outside = g_new0 (guint8, graph->n_nodes);
  return self;
}

void
pv_invocation_free (PvInvocation *self)
{
  g_free (self->arguments);
  g_free (self->is_outside);
  g_free (self);
}

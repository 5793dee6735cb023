/* What the caller of a function has settled before the placer starts. */
#pragma once

#include "core/graph/pv-graph.h"

/* Why an argument is where it is. */
typedef enum
{
  PV_ARGUMENT_NONE, /* the node is no argument */
  PV_ARGUMENT_TENSOR,
  PV_ARGUMENT_HOST_TENSOR,      /* of a type that stays in host memory */
  PV_ARGUMENT_REQUESTED_TENSOR, /* a pin says where the caller has it */
  PV_ARGUMENT_RESOURCE,
  PV_ARGUMENT_HOST_RESOURCE, /* of a kind that a GPU cannot hold */
  PV_ARGUMENT_REQUESTED_RESOURCE,
} PvArgumentKind;

typedef struct
{
  PvArgumentKind kind;
  guint device;
} PvArgument;

/* The arrays are by node. */
typedef struct
{
  PvArgument *arguments;
  guint8 *is_outside; /* it belongs to another function of the model, such as the one that saves it */
} PvInvocation;

/* An invocation of @graph, owned by the caller, with no arguments and nothing outside. */
PvInvocation *pv_invocation_new (const PvGraph *graph);
void pv_invocation_free (PvInvocation *self);

/* Whether the caller supplies @node. @self may be NULL, for a graph that is not called as a function. */
static inline gboolean
pv_invocation_is_argument (const PvInvocation *self, guint node)
{
  return self && self->arguments[node].kind != PV_ARGUMENT_NONE;
}

/* Whether @node belongs to another function. @self may be NULL, for a graph that is not called as a function.
 */
static inline gboolean
pv_invocation_leaves_out (const PvInvocation *self, guint node)
{
  return self && self->is_outside[node];
}

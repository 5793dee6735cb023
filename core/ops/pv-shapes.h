/* Shape inference over a whole graph. */
#pragma once

#include "core/base/pv-problem.h"
#include "core/ops/pv-op.h"
#include "core/ops/pv-sizes.h"

#define PV_DECLARED_SHAPES_ATTR "_output_shapes"

/* A value that takes the place of a node's output. */
typedef struct
{
  PvEndpoint at;
  PvTensor *tensor;
  gboolean is_random; /* @tensor then gives only the type and the shape, until a run needs more */
  gboolean has_flags; /* its random integers are 0 and 1 */
  guint32 seed;
} PvFeed;

/* Immutable. A node with a problem has outputs of unknown shape, and inference goes on. */
typedef struct
{
  PvTyping *typing;
  PvTensorInfo *facts; /* by tensor id */
  GArray *problems;    /* PvProblem */
  PvArena *arena;
} PvShapes;

/* The shapes of a graph, owned by the caller. @feeds is an array of PvFeed, or NULL. @sizes may be NULL too,
 * and gives way to a feed. Any thread. */
PvShapes *pv_shapes_new (PvTyping *typing, const GArray *feeds, const PvSizes *sizes);
PvShapes *pv_shapes_ref (PvShapes *self);
void pv_shapes_unref (PvShapes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvShapes, pv_shapes_unref)

/* Borrows what is known of @tensor, whose port is not PV_CONTROL. */
const PvTensorInfo *pv_shapes_get (const PvShapes *self, PvEndpoint tensor);

/* The size of @tensor; PV_UNKNOWN if its shape or the size of an element is not known. */
gint64 pv_shapes_get_bytes (const PvShapes *self, PvEndpoint tensor);

/* Whether @node is an input of a function that stands for a variable. */
gboolean pv_shapes_is_captured_variable (const PvShapes *self, guint node);

/* The size of the value of @node, a variable or a captured one; PV_UNKNOWN if that is not known. */
gint64 pv_shapes_get_variable_bytes (const PvShapes *self, guint node);

/* The context of a node as it was inferred. Its list of inputs lives in @scratch. */
PvOpContext pv_shapes_get_call (const PvShapes *self, guint node, GPtrArray *scratch);

/* The context of a node whose inputs are all connected, reading @infos by tensor id. Its list of inputs lives
 * in
 * @scratch, and its outputs in @out, where they are reset to their bare types. */
PvOpContext pv_op_context_for_node (const PvTyping *typing, guint node, const PvTensorInfo *infos,
                                    PvTensorInfo *out, GPtrArray *scratch, PvArena *arena);

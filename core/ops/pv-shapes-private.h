/* What the files of shape inference share. */
#pragma once

#include "core/ops/pv-shapes.h"

/* Follows shapes into the functions of calls, conditions and loops that were not expanded. */
typedef struct PvCallees PvCallees;

/* Infers a function's body from its @arguments. Returns what is known of its tensors, by tensor id, in an
 * array that lives in @arena. */
const PvTensorInfo *pv_infer_body (PvTyping *typing, const PvTensorInfo *arguments, guint n_arguments,
                                   PvCallees *callees, PvArena *arena);

/* A follower of the functions in the library of @graph, which it borrows. The caller owns it. */
PvCallees *pv_callees_new (const PvGraph *graph);
void pv_callees_free (PvCallees *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvCallees, pv_callees_free)

/* Adds to the outputs of @context what its functions say of them. It leaves a node that has none alone. */
void pv_callees_infer (PvCallees *self, const PvOpContext *context);

/* Gives @handle, the output of the input @node, the type and shape of the variable that
 * it stands for, as far as the graph tells. */
void pv_infer_captured_variable (const PvTyping *typing, guint node, PvTensorInfo *handle, PvArena *arena);

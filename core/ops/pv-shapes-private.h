/* What the files of shape inference share. */
#pragma once

#include "core/ops/pv-shapes.h"

/* Follows shapes into the functions of calls, conditions and loops that were not expanded. */
typedef struct PvCallees PvCallees;

/* pv-shapes.c: infers a function's body from its @arguments. Returns its facts by tensor id, which live in
 * @arena. */
const PvTensorInfo *pv_infer_body (PvTyping *typing, const PvTensorInfo *arguments, guint n_arguments,
                                   PvCallees *callees, PvArena *arena);

/* pv-shapes-callees.c: @graph has the library. */
PvCallees *pv_callees_new (const PvGraph *graph);
void pv_callees_free (PvCallees *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvCallees, pv_callees_free)

/* Adds to the outputs of @context what its functions say of them. It leaves a node that has none alone. */
void pv_callees_infer (PvCallees *self, const PvOpContext *context);

/* pv-shapes-captured.c: gives @handle, the output of the input @node, the type and shape of the variable that
 * it stands for, as far as the graph tells. */
void pv_infer_captured_variable (const PvTyping *typing, guint node, PvTensorInfo *handle, PvArena *arena);

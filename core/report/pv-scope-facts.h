/* What a study says about a part of the graph as a whole. */
#pragma once

#include "core/study/pv-study.h"

typedef struct
{
  PvEndpoint tensor;
  gboolean is_incoming;
  guint copy; /* its index among the copies between devices, if it needs one to cross; else PV_NONE */
} PvCrossing;

typedef struct
{
  guint n_nodes;
  guint *n_on_device;        /* by device, and then the unplaced */
  PvCopyTotal variables;     /* their number and bytes */
  PvCopyTotal copies_inside; /* of the step */
  PvCopyTotal copies_across;
  double time;       /* predicted, in microseconds */
  GPtrArray *copies; /* those that are counted above, the largest first; they are borrowed from the study */
  GArray *crossings; /* PvCrossing, the largest first */
} PvScopeFacts;

/* What a variable holds, or else the sum of the node's outputs. PV_UNKNOWN if any of that is. */
gint64 pv_study_get_node_bytes (const PvStudy *study, guint node);

/* New facts about the nodes with a flag in @is_covered. With @step_only, nothing crosses to or from a node
 * that does not run. The times are those of @prediction, which may be NULL. */
PvScopeFacts *pv_scope_facts_new (const PvStudy *study, const PvPrediction *prediction,
                                  const guint8 *is_covered, gboolean step_only);

void pv_scope_facts_free (PvScopeFacts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvScopeFacts, pv_scope_facts_free)

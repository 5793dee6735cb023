/* A document, and what the stages make of it. */
#pragma once

#include "core/cost/pv-prediction.h"
#include "core/document/pv-document.h"
#include "core/layers/pv-layer-map.h"
#include "core/place/pv-copies.h"
#include "core/study/pv-evidence.h"

/* Immutable; any thread may read it. Node indices everywhere are those of @graph. */
struct PvStudy
{
  PvDocument *document;
  const PvFramework *framework;
  const PvGraph *graph; /* the document's, expanded */
  const PvMachine *machine;
  PvTyping *typing;
  PvStep *step;
  PvShapes *shapes;
  PvShapes *file_shapes; /* with no feeds and no sizes; NULL unless the optimiser needs them */
  PvOptimised *optimised;
  PvPlacement *placement; /* that of @optimised; pv_placement_get_original() has the placer's own */
  PvCopies *copies;
  GArray *hazards; /* PvProblem: what can be placed, but will fail or be slow there */
  PvMeasurements *measurements;
  PvEvidence *evidence; /* what the framework really did; NULL unless the user has brought that */

  /*< private >*/
  gboolean has_most_work; /* in its workload */
  GMutex lock;            /* these are worked out when they are first needed */
  PvWorkload *workload;
  PvPrediction *prediction;
  gint is_predicted;  /* atomic */
  GMutex layers_lock; /* apart, since a picture needs the layers while the prediction is under way */
  PvLayerMap *layers;
};

/* Any thread. A new study of @document, which must have a machine. @typing is that of the document's graph.
 * The study keeps all three arguments alive. */
PvStudy *pv_study_new (PvDocument *document, PvTyping *typing, PvMeasurements *measurements);

/* Any thread. A new study of @document, which shares with @previous the stages that the change leaves
 * alone. */
PvStudy *pv_study_update (const PvStudy *previous, PvDocument *document);

PvStudy *pv_study_ref (PvStudy *self);
void pv_study_unref (PvStudy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvStudy, pv_study_unref)

/* A new study like @self, with other @measurements. */
PvStudy *pv_study_with_measurements (const PvStudy *self, PvMeasurements *measurements);

/* A new study like @self, with the @prediction that a cost placer made of it. */
PvStudy *pv_study_with_prediction (const PvStudy *self, PvPrediction *prediction);

/* A new study like @self, whose workload has all the work that another placement could
 * bring. Nodes that compute the same are merged only where they share a device, so a search has to leave room
 * for each. */
PvStudy *pv_study_with_most_work (const PvStudy *self);

/* A new study like @self, with @observation laid over it. With NULL it has no evidence. */
PvStudy *pv_study_with_observation (const PvStudy *self, PvObservation *observation);

/* Any thread. A new placement: what the placer alone makes of @document, which differs from the study's only
 * in its pins. */
PvPlacement *pv_study_place (const PvStudy *self, const PvDocument *document);

/* Any thread. The tasks of the step and their costs, worked out at the first call. The study owns them. */
PvWorkload *pv_study_get_workload (const PvStudy *self);

/* Any thread. The layers of the step, worked out at the first call. The study owns them. */
const PvLayerMap *pv_study_get_layers (const PvStudy *self);

/* Any thread. The layers that a study of @document would have, which the caller owns. It needs no machine.
 * @typing is that of the document's graph. */
PvLayerMap *pv_document_dup_layers (const PvDocument *document, PvTyping *typing);

/* Any thread. The predicted schedule of the step, which the study owns. NULL if the step is empty, or not all
 * of it could be placed. */
const PvPrediction *pv_study_get_prediction (const PvStudy *self);

/* Any thread. Whether pv_study_get_prediction() would take longer than a frame of the screen. */
gboolean pv_study_is_slow_to_predict (const PvStudy *self);

/* A new text of a sentence or two on why @node is where it is, and what the optimiser does with it. */
char *pv_study_dup_reason (const PvStudy *self, guint node);

/* A new name for @node that is fit for a sentence. A long one starts at its layer, as in "b4_attn/add". */
char *pv_study_dup_short_name (const PvStudy *self, guint node);

/* A new name for @tensor, as from pv_study_dup_short_name(). It has a port only if the node has several. */
char *pv_study_dup_short_tensor_name (const PvStudy *self, PvEndpoint tensor);

/* The function that holds the node or the scope of that @name, borrowed from the graph; NULL if none does. */
const PvFunctionDef *pv_study_find_function (const PvStudy *self, const char *name);

/* A new sentence on what else a pin on the node or scope of that @name changes, if it lies in a function with
 * several callers; else NULL. */
char *pv_study_dup_shared_function_note (const PvStudy *self, const char *name);

/* Declares @copy, and sets it to the index of each copy between devices that lies on a shown edge. */
#define PV_FOR_EACH_COPY_ON(copy, study, shown) \
  for (guint hop_ = 0, copy; (copy = pv_study_next_copy_on (study, shown, &hop_)) != PV_NONE;)

static inline guint
pv_study_next_copy_on (const PvStudy *self, guint shown, guint *hop)
{
  guint copy = PV_NONE;

  while (copy == PV_NONE && *hop < pv_graph_count_hops (self->graph, shown))
    copy = self->copies->by_edge[pv_graph_get_hop (self->graph, shown, (*hop)++)];
  return copy;
}

/* Whether logs and pictures have the feed copies. Only a function has its inputs and results on devices that
 * are settled apart from the graph. */
static inline gboolean
pv_study_shows_feed_copies (const PvStudy *self)
{
  return self->placement->invocation != NULL;
}

/* Whether it is of a log or an error alone, with no graph to lay that over. */
static inline gboolean
pv_study_has_only_evidence (const PvStudy *self)
{
  return self->evidence && self->graph->n_nodes == 0;
}

/* Whether @node, or an output of it, is a target of the step. */
gboolean pv_study_is_target (const PvStudy *self, guint node);

/* A new document whose targets are those of the step, with or without @node. If none is left, it has the
 * default targets. */
PvDocument *pv_study_set_target (const PvStudy *self, guint node, gboolean is_target);

/* A new study like @self, with @node for its only target. */
PvStudy *pv_study_with_target (const PvStudy *self, guint node);

/* A new text such as "85 nodes, 12 more hidden · 4 copies per run, 1.1 MB". */
char *pv_study_dup_summary (const PvStudy *self, guint n_hidden);

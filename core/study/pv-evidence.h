/* An observation, laid over a graph. */
#pragma once

#include "core/cost/pv-measurements.h"
#include "core/formats/pv-observation.h"
#include "core/place/pv-timeline.h"

/* What was seen of a node, beside what we predict. */
typedef enum
{
  PV_VERDICT_AGREES,
  PV_VERDICT_DIFFERS,
  PV_VERDICT_OPTIMISED_AWAY, /* the step that was recorded depends on it, but did without it */
  PV_VERDICT_UNSEEN,
  PV_N_VERDICTS,
} PvVerdict;

/* Immutable; depends on the graph and on no placement. */
typedef struct
{
  PvObservation *observation;
  PvTyping *typing;
  const char **devices; /* by node: interned, or NULL if it was not seen */
  guint8 *is_gone;      /* by node */
  guint *nodes;         /* by sighting: one of those that it matches, or PV_NONE */
  guint n_unmatched;    /* sightings */
  guint n_internal;     /* of those */
} PvEvidence;

/* Any thread. */
PvEvidence *pv_evidence_new (PvObservation *observation, PvTyping *typing);
PvEvidence *pv_evidence_ref (PvEvidence *self);
void pv_evidence_unref (PvEvidence *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvEvidence, pv_evidence_unref)

/* Whether it is of an eager op, or of a node that TensorFlow adds. */
gboolean pv_sighting_is_internal (const PvSighting *sighting);

/* pv-evidence-verdicts.c. @placement is of the same graph. */
PvVerdict pv_evidence_judge (const PvEvidence *self, const PvPlacement *placement, guint node);

/* A new array of the nodes with that verdict, as guint. */
GArray *pv_evidence_list (const PvEvidence *self, const PvPlacement *placement, PvVerdict verdict);

/* The machine's index of a device that was seen, or PV_NONE; and its label there, or else its full name. */
guint pv_evidence_find_device (const PvMachine *machine, const char *device);
const char *pv_evidence_label_device (const PvMachine *machine, const char *device);

/* "12 nodes were seen: 10 as predicted, and 2 elsewhere. 3 lines match no node." */
char *pv_evidence_dup_summary (const PvEvidence *self, const PvPlacement *placement);

/* A sentence on one node. */
char *pv_evidence_describe_node (const PvEvidence *self, const PvPlacement *placement, guint node);

/* pv-evidence-times.c: both give NULL unless a node of the graph was timed. */
PvTimeline *pv_evidence_dup_timeline (const PvEvidence *self, PvPlacement *placement, PvStep *step);

/* @earlier, and the times for each type of device. */
PvMeasurements *pv_evidence_dup_measurements (const PvEvidence *self, const PvMeasurements *earlier,
                                              PvShapes *shapes, PvStep *step);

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
  guint8 *is_gone;      /* by node; with a device as well, it is either there or gone */
  guint *nodes;         /* by sighting: one of those that it matches, or PV_NONE */
  guint n_unmatched;    /* sightings */
  guint n_internal;     /* of those */
} PvEvidence;

/* Any thread. Matches the sightings of @observation to the nodes of @typing. The new evidence keeps both
 * alive. */
PvEvidence *pv_evidence_new (PvObservation *observation, PvTyping *typing);

PvEvidence *pv_evidence_ref (PvEvidence *self);
void pv_evidence_unref (PvEvidence *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvEvidence, pv_evidence_unref)

/* Whether @sighting is of an eager op, or of a node that the framework adds. */
gboolean pv_sighting_is_internal (const PvSighting *sighting);

/* How what was seen of @node compares with @placement, which is of the same graph. */
PvVerdict pv_evidence_judge (const PvEvidence *self, const PvPlacement *placement, guint node);

/* A new array of guint: the nodes that have @verdict under @placement, which is of the same graph. */
GArray *pv_evidence_list (const PvEvidence *self, const PvPlacement *placement, PvVerdict verdict);

/* The index in @machine of the device whose interned full name is @device, or PV_NONE. */
guint pv_evidence_find_device (const PvMachine *machine, const char *device);

/* The label in @machine of the device whose interned full name is @device, or else @device. It is
 * borrowed. */
const char *pv_evidence_label_device (const PvMachine *machine, const char *device);

/* A new text such as "12 nodes were seen, 2 on another device than predicted. 3 lines match no node." */
char *pv_evidence_dup_summary (const PvEvidence *self, const PvPlacement *placement);

/* A new sentence on where @node was seen, and whether @placement agrees. */
char *pv_evidence_describe_node (const PvEvidence *self, const PvPlacement *placement, guint node);

/* A new timeline of the times that were recorded; NULL unless a node of the graph was timed. */
PvTimeline *pv_evidence_dup_timeline (const PvEvidence *self, PvPlacement *placement, PvStep *step);

/* New measurements: the @earlier ones, and the recorded times for each type of device. NULL unless a node of
 * the graph was timed. */
PvMeasurements *pv_evidence_dup_measurements (const PvEvidence *self, const PvMeasurements *earlier,
                                              PvShapes *shapes, PvStep *step);

/* What to do about a placement: the few things that matter most. */
#pragma once

#include "core/report/pv-copy-facts.h"

#define PV_MAX_FINDINGS 3

/* Of findings with the same gain, the earlier kind comes first. */
typedef enum
{
  PV_FINDING_UNPLACED,
  PV_FINDING_MEMORY,
  PV_FINDING_FALLBACK, /* an op that cannot run on the GPU costs copies */
  PV_FINDING_UNKNOWN_SIZE,
  PV_FINDING_COPY,
  PV_FINDING_IDLE_GPU,
  PV_FINDING_FASTER,
  PV_FINDING_ALL_WELL,
  PV_N_FINDING_KINDS,
} PvFindingKind;

typedef struct
{
  PvFindingKind kind;
  char *message;   /* whole sentences */
  GArray *nodes;   /* guint: the shown nodes that it is about */
  PvCopyName copy; /* the one that it is about, if any */
  GArray *pins;    /* PvPin that mend it when they follow the study's own; it may be empty */
  double gain; /* the microseconds that those pins are predicted to save. Making a step fit may cost time. */
} PvFinding;

/* Any thread. A new array that owns up to PV_MAX_FINDINGS pointers to PvFinding, the largest gain first. It
 * is empty only for an empty graph. It lasts no longer than @study, and is not complete if @cancellable has
 * stopped it. */
GPtrArray *pv_list_findings (PvStudy *study, GCancellable *cancellable);

/* A static key for programs, such as "idle_gpu". */
const char *pv_finding_kind_get_key (PvFindingKind kind);

/* A static, translated title for people, such as "Idle GPU". */
const char *pv_finding_kind_get_title (PvFindingKind kind);

/* A new document: that of @study, with the pins of the finding. */
PvDocument *pv_finding_apply (const PvFinding *self, const PvStudy *study);

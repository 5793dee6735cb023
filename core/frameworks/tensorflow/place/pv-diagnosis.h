/* The best account that a log or an error allows without the graph, from the kernel tables. */
#pragma once

#include "core/formats/pv-observation.h"

/* In the order in which they are listed. */
typedef enum
{
  PV_FINDING_REFUSAL,
  PV_FINDING_NO_GPU,
  PV_FINDING_HAS_KERNEL, /* the op could have been on a GPU, at least for some types */
  PV_FINDING_NO_KERNEL,
  PV_FINDING_UNKNOWN_OP,
  PV_FINDING_CARD,
} PvFindingKind;

typedef struct
{
  PvFindingKind kind;
  char *subject; /* a node, an op or a device */
  guint count;   /* of the nodes that it is about, or 0 */
  char *text;    /* whole sentences */
} PvFinding;

/* Any thread. A new array of PvFinding. With @has_graph it leaves out why ops are not on a GPU, of which the
 * placement of the graph knows more. */
GArray *pv_diagnose (const PvObservation *observation, gboolean has_graph);

/* How many ops were on the CPU, and how many of those lack a GPU kernel. NULL for an error alone. */
char *pv_diagnosis_dup_summary (const PvObservation *observation);

/* "No GPU kernel", for people; "no_kernel", for programs. */
const char *pv_finding_kind_get_title (PvFindingKind kind);
const char *pv_finding_kind_get_key (PvFindingKind kind);

/* "GPU:0 is card 0 (A100, at 0000:01:00.0) in process 0, and ...". NULL if the log does not say. */
char *pv_diagnosis_describe_card (const PvObservation *observation, const char *device);

/* pv-diagnosis-refusals.c */
char *pv_refusal_explain (const PvRefusal *self);

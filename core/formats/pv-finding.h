/* One thing that a log or an error shows. */
#pragma once

#include <glib.h>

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

/* A static, translated title for people, such as "No GPU kernel". */
const char *pv_finding_kind_get_title (PvFindingKind kind);

/* A static key for programs, such as "no_kernel". */
const char *pv_finding_kind_get_key (PvFindingKind kind);

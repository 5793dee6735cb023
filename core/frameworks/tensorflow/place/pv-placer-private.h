/* The state of one run of the placer, shared by the files that make it up. */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* The machine's types that have a kernel, as bits, and the priority of each one's kernel. */
typedef struct
{
  guint types;
  gint8 priority[PV_MAX_DEVICE_TYPES];
} PvSupport;

/* A node, and if it is the root of its group, that group. */
typedef struct
{
  PvDeviceName own_request;
  PvSupport own_support;
  guint parent;
  guint next; /* the members of a group form a ring */

  guint rank;
  PvDeviceName request;
  PvDeviceName anchor; /* the request of a variable or queue, which other members cannot overrule */
  PvSupport support;
  guint argument; /* the member that had its device beforehand, or PV_NONE */
  guint device;
  guint error; /* index of the error that keeps it unplaced */

  /* For the causes alone. */
  guint asker;
  guint rival;      /* whose request cancelled the asker's */
  guint host_bound; /* the member whose data cannot leave the host */
} PvMember;

typedef struct
{
  PvPlacement *result;
  const PvTyping *typing;
  const PvGraph *graph;
  const PvMachine *machine;
  PvMember *members;          /* filled in for the nodes that are reached */
  const PvPlacement *earlier; /* which has the others */
  const guint8 *is_reached;   /* by node; NULL if all are */
  guint cpu_types;            /* the machine's, as bits */
  guint gpu_types;
} PvPlacer;

/* How a group came by its device. */
typedef struct
{
  guint node;          /* the member that was placed first */
  PvDeviceName wanted; /* what soft placement left of the request */
  guint first_candidate;
  guint followed;
} PvDecision;

static inline gboolean
pv_placer_reaches (const PvPlacer *self, guint node)
{
  return !self->is_reached || self->is_reached[node];
}

/* pv-placer-reach.c: a new array of flags for the nodes that may be placed otherwise, or for another cause,
 * in
 * @later than in @earlier, which may be NULL. NULL if that may be any. @later has no devices yet. */
guint8 *pv_placer_find_reach (const PvPlacement *earlier, const PvPlacement *later);

/* pv-colocation.c: why @edge puts its ends on one device, if it does. */
PvTieKind pv_placer_classify_edge (const PvTyping *typing, const PvEdge *edge);

/* pv-colocation.c: joins the nodes that have to share a device. */
void pv_placer_form_groups (PvPlacer *self);

/* pv-colocation.c: the member at the root of the group of @node. */
PvMember *pv_placer_get_group (PvPlacer *self, guint node);

/* pv-host-data.c: keeps groups with host-only variants on the CPU. */
void pv_placer_confine_host_data (PvPlacer *self);

/* pv-cause.c: records the cause of every member of a group that has just been placed. */
void pv_placer_record_causes (PvPlacer *self, const PvDecision *decision);

/* pv-cause.c: a member of the group of @node that has no kernel for the machine's @type, or PV_NONE. */
guint pv_placer_find_member_without (PvPlacer *self, guint node, guint type);

/* pv-placer-errors.c: each lists an error, and keeps the node's group from being placed. */

/* No type of device has a kernel for @node. */
void pv_placer_fail_kernel (PvPlacer *self, guint node);

/* The request of @node cannot be parsed. */
void pv_placer_fail_malformed (PvPlacer *self, guint node);

/* @edge would tie resources that are on different devices. */
void pv_placer_fail_anchors (PvPlacer *self, const PvEdge *edge);

/* @node cannot share a device with the partner of @tie. */
void pv_placer_fail_join (PvPlacer *self, guint node, PvTie tie);

/* No device suits both the request and the kernels of the group of @node. */
void pv_placer_fail_candidates (PvPlacer *self, guint node);

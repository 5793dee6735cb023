/* TensorFlow's placer; docs/placement.md has its rules. */
#pragma once

#include "core/place/pv-placement.h"

typedef enum
{
  PV_CAUSE_UNPLACED,
  PV_CAUSE_DEFAULT, /* nothing asks for a device */
  PV_CAUSE_REQUESTED,
  PV_CAUSE_DEVICE_MISSING,
  PV_CAUSE_NO_KERNEL,
  PV_CAUSE_NO_KERNEL_FOR_TYPE,
  PV_CAUSE_HOST_DATA, /* a variant that cannot leave the host */
  PV_CAUSE_KERNEL_PRIORITY,
  PV_CAUSE_REQUESTS_CLASH, /* and so cancel out */
  PV_CAUSE_FOLLOWS_INPUT,
  PV_CAUSE_FOLLOWS_CONSUMERS,
  PV_CAUSE_ARGUMENT, /* the decider is an argument of the function, and had its device beforehand */
  PV_CAUSE_COMPILED, /* the decider is the compiled call that holds it */
} PvCauseKind;

typedef enum
{
  PV_TIE_NONE,
  PV_TIE_REFERENCE,
  PV_TIE_RESOURCE,
  PV_TIE_DATASET,
  PV_TIE_COLOCATION,
} PvTieKind;

/* What first bound a node to another's device. */
typedef struct
{
  PvTieKind kind;
  guint partner;
} PvTie;

/* Why a node is where it is. Nodes that do not apply are PV_NONE. */
struct PvCause
{
  PvCauseKind kind;
  PvDeviceName request; /* of its whole group */
  guint asker;          /* the node which that request comes from */
  guint decider;        /* the member whose kernels or neighbours decided; it may be the node itself */
  guint other;          /* the neighbour that was followed, the rival in a clash, or the index of the error */
  guint missed_type;    /* the machine's type that it would be on, but for the decider */
  gboolean softened;    /* soft placement dropped part of the request */
  PvTie tie;
  guint dropped; /* a node that soft placement gave up colocating it with */
};

/* Any thread. A new placement. Takes @requests, an array of interned device strings by node, and @invocation,
 * which may be NULL. Always has a result: a group with an error stays unplaced, and the rest goes on. What no
 * change can reach is taken from an @earlier result of the placer, which may be NULL. */
PvPlacement *pv_place (PvTyping *typing, const char **requests, PvMachine *machine, gboolean soft,
                       PvInvocation *invocation, const PvPlacement *earlier);

/* TensorFlow's "Cannot assign a device" errors, as people paste them. */
#pragma once

#include <glib.h>

typedef enum
{
  PV_REFUSAL_OTHER,
  PV_REFUSAL_NO_DEVICE, /* the process has none that matches the request */
  PV_REFUSAL_NO_KERNEL, /* of the node, or of one in its group, for the device that is asked for */
  PV_REFUSAL_BOUND,     /* a kernel is missing for the device that the group is bound to */
  PV_REFUSAL_MOVED,     /* only a warning: soft placement has moved such a group */
} PvRefusalKind;

/* An op of the node's colocation group. */
typedef struct
{
  char *op;
  GStrv device_types; /* for which TensorFlow found a kernel */
  char *node;         /* the first member with that op, or NULL */
  char *types;        /* its attributes that are types, as in "T=DT_INT32", or NULL */
} PvRefusedOp;

/* What the text does not give is NULL. */
typedef struct
{
  PvRefusalKind kind;
  char *node;
  char *op;
  char *device;         /* that was asked for, as it is written */
  char *bound_node;     /* a member that already was on that device */
  GPtrArray *available; /* the full names of the devices of the process */
  GArray *group;        /* PvRefusedOp */
} PvRefusal;

/* Adds each error in @text, once, to @refusals, an array of PvRefusal that then owns it. */
void pv_refusals_read (const char *text, GPtrArray *refusals);
void pv_refusal_free (PvRefusal *self);

#pragma once

#include <glib.h>

typedef enum
{
  PV_PROBLEM_NODE, /* its inputs or attributes do not suit its op */
  PV_PROBLEM_MALFORMED_DEVICE,
  PV_PROBLEM_NO_KERNEL,       /* on any device of the machine */
  PV_PROBLEM_TIE,             /* nodes that must share a device cannot */
  PV_PROBLEM_COLOCATION,      /* nodes that ask to share a device cannot */
  PV_PROBLEM_NO_DEVICE,       /* the machine lacks what is asked for */
  PV_PROBLEM_NO_KERNEL_THERE, /* on what is asked for */
  PV_PROBLEM_HAZARD,          /* it can be placed, but will fail or be slow there */
  PV_PROBLEM_NOT_FED,
  PV_PROBLEM_CANNOT_RUN,
} PvProblemKind;

typedef struct
{
  PvProblemKind kind;
  guint node;           /* where to show it */
  gboolean blames_node; /* FALSE where the fault is no one node's */
  guint asker;          /* the node whose request for a device is at fault; G_MAXUINT if none is */
  char *message;
} PvProblem;

/* An empty array of PvProblem, owned by the caller. The array owns the messages. */
GArray *pv_problems_new (void);

/* Appends a problem of @node, which is G_MAXUINT if no one node is at fault. The result points into
 * @problems, and is valid until the next one is added. */
PvProblem *pv_problems_add (GArray *problems, PvProblemKind kind, guint node, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Appends @problem with a copy of its message. */
void pv_problems_add_copy (GArray *problems, const PvProblem *problem);

#define pv_problems_get(problems, index) (&g_array_index (problems, PvProblem, index))

/* An order in which the nodes of a step can run, with those of each loop together. TensorFlow calls what lies
 * between the Enter and the Exit nodes of a loop its frame. Those two count as outside. */
#pragma once

#include "core/place/pv-step.h"

/* The frame of all that lies in no loop. */
#define PV_OUTER_FRAME 0

/* A node, or else a whole loop. */
typedef struct
{
  gboolean is_loop;
  guint index; /* of the node or the frame */
} PvMember;

typedef struct
{
  GPtrArray *members; /* by frame: a GArray of PvMember, in order */
  guint *by_node;     /* the frame that it is a member of */
} PvFrames;

/* The frames of @step, owned by the caller. Fails, and sets @culprit, if its loops are not properly nested.
 */
PvFrames *pv_frames_new (const PvTyping *typing, const PvStep *step, guint *culprit, GError **error);
void pv_frames_free (PvFrames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvFrames, pv_frames_free)

/* Whether @node has that @op, or its form for references. */
gboolean pv_node_has_flow_op (const PvNode *node, const char *op);

/* What a run measured: its set-up, and straight after that its last step. Or a step that is predicted. Times
 * are in nanoseconds. */
#pragma once

#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

typedef enum
{
  PV_SPAN_COMPUTE,
  PV_SPAN_HOST,    /* computing that the host has done for a GPU */
  PV_SPAN_PREPARE, /* such as compiling a kernel, or packing weights */
  PV_SPAN_UPLOAD,
  PV_SPAN_DOWNLOAD,
  PV_SPAN_COPY,
} PvSpanKind;

typedef struct
{
  PvSpanKind kind;
  gboolean in_set_up;
  gint64 start;
  gint64 end;
  const guint *nodes; /* several if they were fused */
  guint n_nodes;
  int port;    /* of what is copied between devices */
  gsize bytes; /* of any copying */
} PvSpan;

static inline gboolean
pv_span_is_computing (const PvSpan *span)
{
  return span->kind == PV_SPAN_COMPUTE || span->kind == PV_SPAN_HOST;
}

/* Whether the span moves a tensor: to a device, from one, or between two. */
static inline gboolean
pv_span_is_copying (const PvSpan *span)
{
  return span->kind == PV_SPAN_UPLOAD || span->kind == PV_SPAN_DOWNLOAD || span->kind == PV_SPAN_COPY;
}

/* A device, or the link from one to another; with PV_NONE for both, the critical path. */
typedef struct
{
  guint from;
  guint to;
  GArray *spans; /* PvSpan, in order; only predicted copies and observed nodes overlap */
} PvLane;

/* What one node's computing took. Nodes that were fused have equal shares. */
typedef struct
{
  gint64 in_step;
  gint64 in_set_up;
  const PvSpan *shared; /* one that it has a share in, or NULL */
} PvNodeTime;

/* Immutable once it is finished. */
typedef struct
{
  PvPlacement *placement;
  PvStep *step;
  gboolean is_predicted;
  const char *observer; /* the framework that measured it, on devices that need not be those of @placement;
                           else NULL */
  GPtrArray *lanes;     /* PvLane; the links come last */
  gint64 step_start;
  gint64 end;
  gsize *peaks;      /* by device: the most bytes that it held */
  PvNodeTime *times; /* by node */

  /*< private >*/
  PvArena *arena;
  GHashTable *by_route;
} PvTimeline;

/* An empty timeline that the caller owns. It keeps @placement and @step alive. */
PvTimeline *pv_timeline_new (PvPlacement *placement, PvStep *step);
PvTimeline *pv_timeline_ref (PvTimeline *self);
void pv_timeline_unref (PvTimeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvTimeline, pv_timeline_unref)

/* Borrows the lane of a device, or of the link between two. It is made when it is first asked for. */
PvLane *pv_timeline_get_lane (PvTimeline *self, guint from, guint to);

/* Sorts the lanes, and works out the time of each node. No span may be added afterwards. */
void pv_timeline_finish (PvTimeline *self);

/* Adds up the spans of one phase that copy, or those that compute. */
gint64 pv_timeline_sum (const PvTimeline *self, gboolean in_set_up, gboolean copying);

/* Whether the CPU stood in for a device of the lane, so that its times are not that device's. */
gboolean pv_timeline_is_emulated (const PvTimeline *self, const PvLane *lane);

/* "12.3 ms, measured: computing 11.0 ms, copying 1.20 ms". The caller frees the result. */
char *pv_timeline_summarise (const PvTimeline *self, gboolean in_set_up);

/* "GPU:0" or "CPU:0 → GPU:0". The caller frees the result. */
char *pv_timeline_dup_lane_name (const PvTimeline *self, const PvLane *lane);

/* "conv1 + 3 more", "Copy a:0" or "Load input". The caller frees the result. */
char *pv_timeline_dup_span_name (const PvTimeline *self, const PvSpan *span);

/* A few lines on what the span did and how long that took. The caller frees them. */
char *pv_timeline_describe_span (const PvTimeline *self, const PvLane *lane, const PvSpan *span);

/* A sentence on how long the node took. The caller frees it. */
char *pv_timeline_describe_node (const PvTimeline *self, guint node);

#define pv_lane_get_span(lane, index) (&g_array_index ((lane)->spans, PvSpan, index))

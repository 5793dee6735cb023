/* Puts connected boxes into layers. Questions and answers are flat arrays of gint32, so that one form
 * serves as the message to Graphviz's process and as the key of the cache. They hold no names. */
#pragma once

#include <gio/gio.h>

#define PV_BOX_GAP 28

/* A question is this, a width for each box, then the arcs. Every arc runs from an earlier box to a later. */
typedef struct
{
  gint32 n_boxes;
  gint32 n_entries; /* the first boxes, which have the top layer to themselves */
  gint32 n_exits;   /* the last boxes, which have the bottom layer to themselves */
  gint32 n_arcs;
  gint32 widths[];
} PvLayersQuestion;

typedef struct
{
  gint32 from;
  gint32 to;
} PvArc;

/* An answer is one of these for each box. Then, for each arc, come a count and that many x positions: where
 * it passes the layers between its ends. A count of 0 means that it goes straight. */
typedef struct
{
  gint32 layer;
  gint32 x; /* of the centre */
} PvSpot;

static inline const PvArc *
pv_layers_get_arcs (const PvLayersQuestion *question)
{
  return (gconstpointer) (question->widths + question->n_boxes);
}

/* Any thread. A new reference to the answer. Asks Graphviz, unless the question is too hard for it, or it is
 * slow, dies twice or is cancelled. @failure is set to a static sentence for the user if Graphviz died over
 * this question, and else to NULL. Slowness is no failure. */
GBytes *pv_layers_solve (GBytes *question, GCancellable *cancellable, const char **failure);

/* pv-layers-builtin.c: a new answer, found without Graphviz. It takes linear time, but its long arcs pass
 * through boxes. */
GBytes *pv_layers_solve_builtin (const PvLayersQuestion *question);

/* The sum of the layers that the arcs cross, which is what Graphviz's time follows. */
gint64 pv_layers_estimate_span (const PvLayersQuestion *question);

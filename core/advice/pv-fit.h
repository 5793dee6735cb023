/* What it would take to fit a step on the GPUs, when they cannot hold it. */
#pragma once

#include "core/advice/pv-pin-space.h"

typedef struct
{
  gint64 batch;         /* that of the step; 0 if it has none */
  gint64 largest_batch; /* that fits; 0 if none does */
  gboolean is_scaled;   /* the graph fixes its batch, so the sizes at another one are guessed */
  guint n_gpus;         /* that would hold the step, counting those that there are; 0 if no number does */

  /* The layer that is too large for a GPU even by itself; else NULL. It is interned. */
  const char *largest_layer;
  double bytes_of_largest_layer;
  guint gpu; /* the largest, which more are taken to be like */
} PvFit;

/* Any thread. Fills in @self and returns TRUE, unless whole layers do fit on the usable GPUs of @space, or it
 * has none.
 * @study is the one of which @space has the most work. If @cancellable stops it, @self is not complete. */
gboolean pv_fit_find (PvFit *self, const PvStudy *study, const PvPinSpace *space, GCancellable *cancellable);

/* The tensors of a finished run. Its results are there at once; any other is replayed in the background.
 * Main thread only.
 *
 * Signals:
 *   arrived                tensors that were asked for are there
 *   copied (text, node)    the log's line for a copy that was asked for
 *   failed (text)
 */
#pragma once

#include "core/jobs/pv-replay.h"

#define PV_TYPE_PEEKER (pv_peeker_get_type ())
G_DECLARE_FINAL_TYPE (PvPeeker, pv_peeker, PV, PEEKER, GObject)

/* Dispose of it to stop its work. */
PvPeeker *pv_peeker_new (const PvRun *run);

/* NULL unless it has the tensor at hand. */
PvTensor *pv_peeker_get (PvPeeker *self, PvEndpoint tensor);

/* Starts on the first @n_outputs of a node, in place of those that were last asked for, if it lacks any.
 * Returns whether they are on their way. */
gboolean pv_peeker_request (PvPeeker *self, guint node, guint n_outputs);

/* Really transfers a tensor to the CPU. */
void pv_peeker_copy_to_cpu (PvPeeker *self, PvEndpoint tensor);

gboolean pv_peeker_is_busy (PvPeeker *self);

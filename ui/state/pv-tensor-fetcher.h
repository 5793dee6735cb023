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

#define PV_TYPE_TENSOR_FETCHER (pv_tensor_fetcher_get_type ())
G_DECLARE_FINAL_TYPE (PvTensorFetcher, pv_tensor_fetcher, PV, TENSOR_FETCHER, GObject)

/* A fetcher for the tensors of @run, which it does not keep. The caller owns the result. */
PvTensorFetcher *pv_tensor_fetcher_new (const PvRun *run);

/* The value of @tensor, or NULL unless it is at hand. It is borrowed, and lasts until the next request. */
PvTensor *pv_tensor_fetcher_get (PvTensorFetcher *self, PvEndpoint tensor);

/* Starts on the first @n_outputs of a node, in place of those that were last asked for, if it lacks any.
 * Returns whether they are on their way. */
gboolean pv_tensor_fetcher_request (PvTensorFetcher *self, guint node, guint n_outputs);

/* Really transfers @tensor to the CPU, in the background, and then emits "copied" or "failed". */
void pv_tensor_fetcher_copy_to_cpu (PvTensorFetcher *self, PvEndpoint tensor);

/* Whether a request or a transfer is under way. */
gboolean pv_tensor_fetcher_is_busy (PvTensorFetcher *self);

/* Abandons the replays under way, so that no more signals are emitted. */
void pv_tensor_fetcher_shutdown (PvTensorFetcher *self);

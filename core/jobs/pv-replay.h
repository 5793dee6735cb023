/* A run keeps only its results: memory is reused, and what is fused is never stored. To show any other
 * tensor, its first step is played again, with the same random numbers. */
#pragma once

#include "core/jobs/pv-run.h"

/* Whether a run of @study computes the tensor, or is fed it. */
gboolean pv_replay_can_fetch (const PvStudy *study, PvEndpoint tensor);

/* Any thread. A new array with a PvTensor for each of @fetches, an array of PvFetch. @seed and @allows_tf32
 * are those of the run. */
GPtrArray *pv_replay (const PvStudy *study, guint64 seed, gboolean allows_tf32, const GArray *fetches,
                      GCancellable *cancellable, GError **error);

/* The device that Copy to CPU copies to: the local task's first CPU, or PV_NONE. */
guint pv_replay_find_cpu (const PvStudy *study);

/* A new line for the log, on a tensor that was fetched by way of another device. */
char *pv_replay_describe_copy (const PvStudy *study, const PvFetch *fetch, const PvTensor *arrived);

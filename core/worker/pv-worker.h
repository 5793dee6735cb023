/* Keeps drivers and the libraries that compute out of this process. Whatever befalls them then ends only one
 * run, or the discovery of one backend. */
#pragma once

/* Has the seconds for which a GPU's driver may make no progress, in place of the usual. */
#define PV_DRIVER_TIMEOUT_VARIABLE "PLACEVIZ_DRIVER_TIMEOUT"

/* From now on, pv_execute() and the discovery of GPUs are done by processes of placeviz-worker. Call it
 * before there are other threads. */
void pv_use_workers (void);

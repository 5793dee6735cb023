/* The ways to arrive at a machine. @hardware is an array of PvPhysicalDevice, in the order of discovery. */
#pragma once

#include "core/device/pv-machine.h"

/* The real devices only. */
PvMachine *pv_machine_new_local (const GArray *hardware, GError **error);

/* This computer, plus a planned device for each of the @requests (device strings) that it cannot serve,
 * plus a planned GPU if it has none. */
PvMachine *pv_machine_new_auto (const GArray *hardware, const char *const *requests, guint n_requests,
                                GError **error);

/* From a list such as "CPU:0,GPU:0=planned,/job:ps/task:0/device:CPU:0". */
PvMachine *pv_machine_new_from_list (const GArray *hardware, const char *list, GError **error);

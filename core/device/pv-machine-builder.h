/* The ways to arrive at a machine. The caller owns each machine that it is given. */
#pragma once

#include "core/device/pv-machine.h"

/* A machine of this computer's real devices, with none that is planned. */
PvMachine *pv_machine_new_local (PvDiscoverFunc discover, GError **error);

/* This computer, plus a planned device for each of the @requests (device strings) that it cannot serve,
 * plus a planned GPU if it has none and none was hidden. */
PvMachine *pv_machine_new_auto (PvDiscoverFunc discover, const char *const *requests, guint n_requests,
                                GError **error);

/* Appends the device that @name names to @devices, an array of PvDevice. With no @backend it is the real
 * device of that name, else a planned one. */
gboolean pv_devices_append (GArray *devices, PvDiscoverFunc discover, const char *name, const char *backend,
                            GError **error);

/* Makes @device stand for @backend, which is "planned" or that of a physical device. Only its name is kept.
 */
gboolean pv_device_bind (PvDevice *device, PvDiscoverFunc discover, const char *backend, GError **error);

/* Appends to @devices, an array of PvDevice, the planned ones that it takes to serve @name, which may leave
 * fields unset. */
void pv_devices_plan_for (GArray *devices, const PvDeviceName *name);

/* A machine with copies of @devices, an array of PvDevice. @links, which are by route, may be NULL. */
PvMachine *pv_machine_new_from_devices (const GArray *devices, const PvLinkSpeed *links, GError **error);

/* A machine from a list such as "CPU:0,GPU:0=planned,/job:ps/task:0/device:CPU:0". */
PvMachine *pv_machine_new_from_list (PvDiscoverFunc discover, const char *list, GError **error);

/* The devices of this computer, and the plug-ins that drive them. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/run/pv-backend.h"

/* Any thread. An array of PvPhysicalDevice that is found once and never freed. Loads no CPU plug-in. */
const GArray *pv_hardware_get_devices (void);

/* Any thread. Loads the plug-in of @device when it is first needed; the CPU's serves a planned one. */
PvContext *pv_hardware_open (const PvDevice *device, const PvBackend **backend, GError **error);

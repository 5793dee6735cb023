/* Workloads: graphs whose files give the time and the memory of each node. */
#pragma once

#include "core/frameworks/pv-framework.h"

/* Any thread. The framework of workloads, which is static. */
const PvFramework *pv_workloads_get (void);

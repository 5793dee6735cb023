/* Workloads: graphs whose files give the time and the memory of each node. */
#pragma once

#include "core/frameworks/pv-framework.h"

const PvFramework *pv_workloads_get (void);

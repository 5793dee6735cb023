#pragma once

#include "core/ops/pv-typing.h"

/* Does to @requests what replica_device_setter does while a graph is built: variables go to the @n_tasks
 * of /job:ps in turn, in the order that they have in @file, and other nodes to /job:worker. */
void pv_requests_spread_variables (const char **requests, const PvTyping *typing, const PvGraph *file,
                                   guint n_tasks);

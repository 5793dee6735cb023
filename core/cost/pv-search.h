/* Local search on the simulator, over the devices of groups and the order of tasks. */
#pragma once

#include "core/cost/pv-cooling.h"
#include "core/cost/pv-groups.h"
#include "core/cost/pv-schedule.h"

/* Spends @share of the budget, and gives a schedule, owned by the caller, that is no worse than @start.
 * Unless it
 * @reorders, both are in the order of pv_schedule_dispatch(). */
PvSchedule *pv_search (const PvGroups *groups, const PvSchedule *start, gboolean reorders, PvBudget *budget,
                       double share);

/* A makespan that no placement beats if it fits into memory. */
double pv_find_lower_bound (const PvGroups *groups);

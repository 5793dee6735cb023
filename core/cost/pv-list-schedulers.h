/* Placers that decide each task once. A group is fixed, and its memory set aside, when its first task is
 * placed. One for which no device has room goes where it overflows least. Where devices tie, the first wins.
 */
#pragma once

#include "core/cost/pv-groups.h"
#include "core/cost/pv-schedule.h"

/* Section 3.2.1 of TensorFlow's whitepaper: tasks are taken as they become ready, and each goes where it
 * would end first. The caller owns the schedule. */
PvSchedule *pv_schedule_greedily (const PvGroups *groups);

/* The best schedule that the greedy rule and several others find, owned by the caller. Unless it @reorders,
 * each is judged, and given, in the order of pv_schedule_dispatch(). */
PvSchedule *pv_schedule_by_best_rule (const PvGroups *groups, gboolean reorders);

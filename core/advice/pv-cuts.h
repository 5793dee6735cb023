/* The best ways to cut a chain into stretches, one for each device, found exactly by dynamic programming. */
#pragma once

#include "core/advice/pv-stretches.h"

typedef enum
{
  PV_CUTS_FASTEST,  /* the least sum of the times of the stretches and of the copies, among those that fit */
  PV_CUTS_ROOMIEST, /* on GPUs alone, with the most room on the fullest, even if that is too little */
} PvCutsGoal;

/* Adds the best cuts into one stretch, two, and so on, to @splits, unless it has them already. Each is a
 * GBytes with a device for each link. Only @share of each device's memory is used. */
void pv_cuts_find (const PvStretches *stretches, PvCutsGoal goal, double share, GPtrArray *splits);

/* The fewest devices with that @capacity that hold the stretches. If there is a link that is too large by
 * itself, it returns PV_NONE and sets @largest to the stop before that. */
guint pv_cuts_count_devices (const PvStretches *stretches, double capacity, guint *largest);

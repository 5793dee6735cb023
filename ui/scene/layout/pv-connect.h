#pragma once

#include "ui/scene/layout/pv-layout.h"

/* The last step of a layout: merges the edges into connectors, and strings each one's route together from
 * those of the groups that it passes. @origins are those of the groups' coordinates, by item. */
void pv_layout_connect (PvLayout *layout, const PvArrangement *arrangement, const PvPoint *origins);

/* The ground that labels have taken, on a coarse grid. */
#pragma once

#include "ui/scene/layout/pv-geometry.h"

typedef GHashTable PvOccupancy;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvOccupancy, g_hash_table_unref)

PvOccupancy *pv_occupancy_new (void);

/* How many of the cells under @rect are taken. */
guint pv_occupancy_count (PvOccupancy *self, PvRect rect);

/* Marks the cells under @rect as taken. */
void pv_occupancy_claim (PvOccupancy *self, PvRect rect);

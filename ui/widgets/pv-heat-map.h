/* Shows the values of a tensor as colours. */
#pragma once

#include <gtk/gtk.h>

#include "core/graph/pv-tensor.h"

/* A picture of a tensor of rank 2 or more, with its last axis across and all the others down. Its colours
 * run from dark for the least of @range to light for the greatest; what is not finite is red. */
GtkWidget *pv_heat_map_new (const PvTensor *tensor, PvRange range);

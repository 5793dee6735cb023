#pragma once

#include "ui/scene/pv-tree.h"

/* The last step of making a tree: fills in its links, and which items deal with the outside. */
void pv_tree_lift_edges (PvTree *self);

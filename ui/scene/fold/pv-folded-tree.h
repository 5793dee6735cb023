/* The tree of a model as people think of it: its layers, with all else folded away. */
#pragma once

#include "core/study/pv-study.h"
#include "ui/scene/tree/pv-tree.h"

/* Any thread. A new tree of the layers of @study. Layers are alike only if they have the same devices now.
 * @is_hidden flags the nodes to leave out, and may be NULL. */
PvTree *pv_tree_new_folded (const PvStudy *study, const guint8 *is_hidden);

/* Any thread. A new tree of @study, folded or not as @view says. @is_hidden is as for pv_tree_new_folded().
 */
PvTree *pv_tree_new_for_view (const PvStudy *study, const PvView *view, const guint8 *is_hidden);

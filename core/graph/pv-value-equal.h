/* Whether attributes say the same. */
#pragma once

#include "core/graph/pv-node.h"

/* Tensors that hold the same elements in different ways count as different. */
gboolean pv_value_equal (const PvValue *a, const PvValue *b);

/* Whether the two nodes have the same attributes, in any order, but for those that begin with an underscore.
 */
gboolean pv_node_has_equal_attrs (const PvNode *a, const PvNode *b);

/* The same for any two nodes for which pv_node_has_equal_attrs() holds. */
guint pv_node_hash_attrs (const PvNode *self);

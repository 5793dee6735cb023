/* Whether attributes say the same. */
#pragma once

#include "core/graph/pv-node.h"

/* Whether two values are of one kind and equal. Tensors that store the same elements in different ways are
 * not. */
gboolean pv_value_equal (const PvValue *a, const PvValue *b);

/* Whether the two nodes have the same attributes, in any order, but for those that begin with an underscore.
 */
gboolean pv_node_has_equal_attrs (const PvNode *a, const PvNode *b);

/* A hash of the attributes, on which any two nodes agree if pv_node_has_equal_attrs() holds for them. */
guint pv_node_hash_attrs (const PvNode *self);

/* Attribute values and tensors in documents; see docs/formats.md. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/formats/pv-json.h"
#include "core/graph/pv-node.h"

json_t *pv_value_to_json (const PvValue *value);
gboolean pv_value_from_json (json_t *json, PvArena *arena, PvValue *out, GError **error);

/* Gives @node, which has none yet, the members of an object for its attributes. */
gboolean pv_attrs_from_json (json_t *json, PvArena *arena, PvNode *node, GError **error);

json_t *pv_tensor_to_json (const PvTensor *tensor);
PvTensor *pv_tensor_from_json (json_t *json, GError **error);

json_t *pv_shape_to_json (const PvShape *shape);
gboolean pv_shape_from_json (json_t *json, PvShape *shape, GError **error);

/* The bytes of an opaque value, in base 64. */
json_t *pv_opaque_to_json (const PvValue *value);
gboolean pv_opaque_from_json (json_t *json, PvArena *arena, PvValue *out, GError **error);

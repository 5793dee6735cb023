/* Attribute values and tensors in documents; see docs/formats.md. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/formats/pv-json.h"
#include "core/graph/pv-node.h"

/* Somewhere else to keep runs of bytes. @put gives the JSON that stands for them, or NULL to have them
 * written out in base 64 after all. Wherever a function takes a store, it may be NULL. */
typedef struct
{
  json_t *(*put) (gconstpointer bytes, gsize size, gpointer data);
  gpointer data;
} PvByteStore;

json_t *pv_value_to_json (const PvValue *value);
json_t *pv_value_store_as_json (const PvValue *value, const PvByteStore *store);
gboolean pv_value_from_json (json_t *json, PvArena *arena, PvValue *out, GError **error);

/* Gives @node, which has none yet, the members of an object for its attributes. */
gboolean pv_attrs_from_json (json_t *json, PvArena *arena, PvNode *node, GError **error);

json_t *pv_tensor_to_json (const PvTensor *tensor, const PvByteStore *store);
PvTensor *pv_tensor_from_json (json_t *json, GError **error);

json_t *pv_shape_to_json (const PvShape *shape);
gboolean pv_shape_from_json (json_t *json, PvShape *shape, GError **error);

/* The bytes of an opaque value, in base 64. */
json_t *pv_opaque_to_json (const PvValue *value, const PvByteStore *store);
gboolean pv_opaque_from_json (json_t *json, PvArena *arena, PvValue *out, GError **error);

/* Attribute values and tensors in documents; see docs/formats.md. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/formats/pv-json.h"
#include "core/graph/pv-node.h"

/* Somewhere else to keep runs of bytes. @put gives the JSON that stands for them, or NULL to have them
 * written out in base 64 after all. For reading, @get gives a new reference to the bytes that some JSON
 * stands for, or NULL if it stands for none. Wherever a function takes a store, it may be NULL. */
typedef struct
{
  json_t *(*put) (gconstpointer bytes, gsize size, gpointer data);
  GBytes *(*get) (const json_t *reference, gpointer data);
  gpointer data;
} PvByteStore;

/* An object such as {"int": 3}, owned by the caller, with all the bytes of @value written out. */
json_t *pv_value_to_json (const PvValue *value);

/* An object such as {"int": 3}, owned by the caller. The bytes of @value are offered to @store, which may be
 * NULL. */
json_t *pv_value_store_as_json (const PvValue *value, const PvByteStore *store);

/* Reads an object such as {"int": 3}. What @out points to lives in @arena. */
gboolean pv_value_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvValue *out,
                             GError **error);

/* Gives @node, which has none yet, the members of an object for its attributes. They live in @arena. */
gboolean pv_attrs_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvNode *node,
                             GError **error);

/* An object with the type, the shape and the elements of @tensor, owned by the caller. @store may be NULL. */
json_t *pv_tensor_to_json (const PvTensor *tensor, const PvByteStore *store);

/* The tensor that @json describes, owned by the caller. Fails if its elements do not fit its shape. */
PvTensor *pv_tensor_from_json (json_t *json, const PvByteStore *store, GError **error);

/* A list of sizes, or null for an unknown rank, owned by the caller. */
json_t *pv_shape_to_json (const PvShape *shape);

/* Reads a list of sizes, or null for an unknown rank. A negative size is an unknown one. */
gboolean pv_shape_from_json (json_t *json, PvShape *shape, GError **error);

/* The bytes of an opaque value in base 64, or what @store, which may be NULL, gives for them. The caller owns
 * it. */
json_t *pv_opaque_to_json (const PvValue *value, const PvByteStore *store);

/* Reads a string in base 64 as an opaque value, whose bytes live in @arena. */
gboolean pv_opaque_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvValue *out,
                              GError **error);

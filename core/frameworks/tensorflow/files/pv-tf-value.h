/* Decodes attribute values from wire format that pv_proto_parse() has checked. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/proto/pv-proto.h"

/* Decodes an AttrValue into @out. Large tensors share @proto's bytes; all else goes into @arena. Fails on a
 * tensor that contradicts itself. */
gboolean pv_tf_read_value (const PvProto *proto, PvWire attr_value, PvArena *arena, PvValue *out,
                           GError **error);

/* Decodes a TensorShapeProto. FALSE if it has more dimensions than a PvShape holds. */
gboolean pv_tf_read_shape (PvWire wire, PvShape *shape);

/* A copy of @payload that ends in a zero, and lives in @arena. */
char *pv_tf_read_string (PvWire payload, PvArena *arena);

/* An opaque value with a copy of @bytes, which lives in @arena. */
PvValue pv_tf_read_opaque (PvWire bytes, PvArena *arena);

/* Which repeated field of a TensorProto holds a type's elements, and in how many parts each. */
typedef struct
{
  guint field;
  PvWireType type;
  guint n_parts;
} PvTensorEncoding;

/* How a TensorProto lists elements of @dtype. */
PvTensorEncoding pv_tf_get_encoding (PvDType dtype);

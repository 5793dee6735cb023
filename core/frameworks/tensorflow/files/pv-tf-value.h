/* Decodes attribute values from wire format that pv_proto_parse() has checked. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/proto/pv-proto.h"

/* Large tensors share @proto's bytes; all else goes into @arena. Fails on a tensor that contradicts itself.
 */
gboolean pv_tf_read_value (const PvProto *proto, PvWire attr_value, PvArena *arena, PvValue *out,
                           GError **error);

/* FALSE if it has more dimensions than a PvShape holds. */
gboolean pv_tf_read_shape (PvWire wire, PvShape *shape);

char *pv_tf_read_string (PvWire payload, PvArena *arena);
PvValue pv_tf_read_opaque (PvWire bytes, PvArena *arena);

/* Which repeated field of a TensorProto holds a type's elements, and in how many parts each. */
typedef struct
{
  guint field;
  PvWireType type;
  guint n_parts;
} PvTensorEncoding;

PvTensorEncoding pv_tf_get_encoding (PvDType dtype);

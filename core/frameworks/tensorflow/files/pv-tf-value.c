#include "core/frameworks/tensorflow/files/pv-tf-value.h"

#include "core/frameworks/tensorflow/files/pv-tf-schema.h"

typedef enum
{
  DECODED,
  BEYOND_US, /* valid, but a PvValue cannot hold it */
  INVALID,
} Outcome;

char *
pv_tf_read_string (PvWire payload, PvArena *arena)
{
  return pv_arena_strndup (arena, (const char *) payload.at, pv_wire_get_size (payload));
}

PvValue
pv_tf_read_opaque (PvWire bytes, PvArena *arena)
{
  return (PvValue){ .kind = PV_VALUE_OPAQUE,
                    .length = (guint) pv_wire_get_size (bytes),
                    .s = pv_tf_read_string (bytes, arena) };
}

static Outcome
read_shape (PvWire wire, PvShape *shape)
{
  PvWireField field, size;

  *shape = PV_SHAPE_SCALAR;
  while (pv_wire_next (&wire, &field))
    {
      if (field.number == PV_SHAPE_UNKNOWN_RANK && field.value)
        {
          *shape = PV_SHAPE_UNKNOWN;
          return DECODED;
        }
      if (field.number != PV_SHAPE_DIM)
        continue;
      if (shape->rank == PV_MAX_RANK)
        return BEYOND_US;
      pv_wire_find (field.payload, PV_DIM_SIZE, &size);
      shape->dim[shape->rank++] = MAX ((gint64) size.value, PV_UNKNOWN);
    }
  return DECODED;
}

PvTensorEncoding
pv_tf_get_encoding (PvDType dtype)
{
  switch (dtype)
    {
    case PV_DTYPE_FLOAT32:
      return (PvTensorEncoding){ .field = PV_TENSOR_FLOATS, .type = PV_WIRE_FIXED32, .n_parts = 1 };
    case PV_DTYPE_FLOAT64:
      return (PvTensorEncoding){ .field = PV_TENSOR_DOUBLES, .type = PV_WIRE_FIXED64, .n_parts = 1 };
    case PV_DTYPE_COMPLEX64:
      return (PvTensorEncoding){ .field = PV_TENSOR_COMPLEX64S, .type = PV_WIRE_FIXED32, .n_parts = 2 };
    case PV_DTYPE_COMPLEX128:
      return (PvTensorEncoding){ .field = PV_TENSOR_COMPLEX128S, .type = PV_WIRE_FIXED64, .n_parts = 2 };
    case PV_DTYPE_INT64:
      return (PvTensorEncoding){ .field = PV_TENSOR_INT64S, .type = PV_WIRE_VARINT, .n_parts = 1 };
    case PV_DTYPE_UINT32:
      return (PvTensorEncoding){ .field = PV_TENSOR_UINT32S, .type = PV_WIRE_VARINT, .n_parts = 1 };
    case PV_DTYPE_UINT64:
      return (PvTensorEncoding){ .field = PV_TENSOR_UINT64S, .type = PV_WIRE_VARINT, .n_parts = 1 };
    case PV_DTYPE_BOOL:
      return (PvTensorEncoding){ .field = PV_TENSOR_BOOLS, .type = PV_WIRE_VARINT, .n_parts = 1 };
    case PV_DTYPE_STRING:
      return (PvTensorEncoding){ .field = PV_TENSOR_STRINGS, .type = PV_WIRE_BYTES, .n_parts = 1 };
    case PV_DTYPE_FLOAT16:
    case PV_DTYPE_BFLOAT16:
      return (PvTensorEncoding){ .field = PV_TENSOR_HALVES, .type = PV_WIRE_VARINT, .n_parts = 1 };
    default:
      return (PvTensorEncoding){ .field = PV_TENSOR_INTS, .type = PV_WIRE_VARINT, .n_parts = 1 };
    }
}

/* Returns the number of parts. A field's payload reads the same whether it is one value or a packed run. */
static gint64
append_parts (GString *data, PvWire payload, PvDType dtype, PvTensorEncoding encoding)
{
  guint32 length = (guint32) pv_wire_get_size (payload);
  gint64 n_parts = 0;
  guint64 value;

  if (dtype == PV_DTYPE_STRING)
    {
      g_string_append_len (data, (const char *) &length, sizeof length);
      g_string_append_len (data, (const char *) payload.at, length);
      return 1;
    }
  for (; pv_wire_next_scalar (&payload, encoding.type, &value); n_parts++)
    {
      value = GUINT64_TO_LE (dtype == PV_DTYPE_BOOL ? value != 0 : value);
      g_string_append_len (data, (const char *) &value,
                           (gssize) (pv_dtype_get_size (dtype) / encoding.n_parts));
    }
  return n_parts;
}

static Outcome
read_elements (const PvProto *proto, PvWire wire, PvDType dtype, const PvShape *shape, GBytes **out,
               GError **error)
{
  g_autoptr (GString) data = g_string_new (NULL);
  PvTensorEncoding encoding = pv_tf_get_encoding (dtype);
  PvOrigin origin = pv_proto_locate (proto, wire.at);
  gint64 n_parts = 0;
  PvWireField field;

  while (pv_wire_next (&wire, &field))
    {
      if (field.number == encoding.field)
        n_parts += append_parts (data, field.payload, dtype, encoding);
      else if (field.number > PV_TENSOR_UINT64S)
        return BEYOND_US;
      else if (field.number > PV_TENSOR_CONTENT)
        {
          pv_origin_set_error (origin, error, _ ("a %s tensor lists values of another type"),
                               pv_dtype_get_name (dtype));
          return INVALID;
        }
    }
  if (n_parts % encoding.n_parts || n_parts / encoding.n_parts > pv_shape_count (shape))
    {
      pv_origin_set_error (origin, error, _ ("a tensor of shape %s lists %lld values"), PV_SHAPE_TEXT (shape),
                           (long long) n_parts);
      return INVALID;
    }
  *out = g_string_free_to_bytes (g_steal_pointer (&data));
  return DECODED;
}

static Outcome
read_content (const PvProto *proto, PvWire content, PvDType dtype, const PvShape *shape, GBytes **out,
              GError **error)
{
  if (dtype == PV_DTYPE_STRING)
    return BEYOND_US;
  if ((gint64) pv_wire_get_size (content) != pv_shape_bytes (shape, dtype))
    {
      pv_origin_set_error (pv_proto_locate (proto, content.at), error,
                           _ ("a %s tensor of shape %s cannot have %zu bytes of content"),
                           pv_dtype_get_name (dtype), PV_SHAPE_TEXT (shape), pv_wire_get_size (content));
      return INVALID;
    }
  *out = g_bytes_new_from_bytes (proto->wire, (gsize) (content.at - pv_proto_get_wire (proto).at),
                                 pv_wire_get_size (content));
  return DECODED;
}

static Outcome
read_tensor (const PvProto *proto, PvWire wire, PvArena *arena, PvValue *out, GError **error)
{
  PvWireField field;
  PvShape shape;
  PvDType dtype;
  GBytes *data;
  Outcome outcome;

  pv_wire_find (wire, PV_TENSOR_DTYPE, &field);
  dtype = (PvDType) field.value;
  pv_wire_find (wire, PV_TENSOR_SHAPE, &field);
  if (read_shape (field.payload, &shape) != DECODED
      || (pv_dtype_get_size (dtype) == 0 && dtype != PV_DTYPE_STRING))
    return BEYOND_US;
  if (pv_shape_count (&shape) == PV_UNKNOWN
      || (dtype != PV_DTYPE_STRING && pv_shape_bytes (&shape, dtype) == PV_UNKNOWN))
    return BEYOND_US;

  pv_wire_find (wire, PV_TENSOR_CONTENT, &field);
  if (pv_wire_get_size (field.payload) > 0)
    outcome = read_content (proto, field.payload, dtype, &shape, &data, error);
  else
    outcome = read_elements (proto, wire, dtype, &shape, &data, error);
  if (outcome == DECODED)
    *out = (PvValue){ .kind = PV_VALUE_TENSOR,
                      .tensor = pv_arena_keep (arena, pv_tensor_new (dtype, &shape, data),
                                               (GDestroyNotify) pv_tensor_unref) };
  return outcome;
}

static PvValue
make_scalar (guint number, guint64 bits)
{
  union
  {
    guint32 bits;
    float value;
  } real = { (guint32) bits };

  switch (number)
    {
    case PV_ATTR_F:
      return (PvValue){ .kind = PV_VALUE_FLOAT, .f = real.value };
    case PV_ATTR_B:
      return (PvValue){ .kind = PV_VALUE_BOOL, .b = bits != 0 };
    case PV_ATTR_TYPE:
      return (PvValue){ .kind = PV_VALUE_TYPE, .type = (PvDType) bits };
    default:
      return (PvValue){ .kind = PV_VALUE_INT, .i = (gint64) bits };
    }
}

static gboolean
is_scalar (guint number)
{
  return number >= PV_ATTR_I && number <= PV_ATTR_TYPE;
}

static Outcome
read_item (const PvProto *proto, const PvWireField *field, PvArena *arena, PvValue *out, GError **error)
{
  PvShape *shape;

  switch (field->number)
    {
    case PV_ATTR_S:
      *out = (PvValue){ .kind = PV_VALUE_STRING,
                        .length = (guint) field->value,
                        .s = pv_tf_read_string (field->payload, arena) };
      return DECODED;
    case PV_ATTR_SHAPE:
      shape = pv_arena_new0 (arena, PvShape, 1);
      *out = (PvValue){ .kind = PV_VALUE_SHAPE, .shape = shape };
      return read_shape (field->payload, shape);
    case PV_ATTR_TENSOR:
      return read_tensor (proto, field->payload, arena, out, error);
    default:
      *out = make_scalar (field->number, field->value);
      return is_scalar (field->number) ? DECODED : BEYOND_US;
    }
}

static PvWireType
get_scalar_type (guint number)
{
  return number == PV_ATTR_F ? PV_WIRE_FIXED32 : PV_WIRE_VARINT;
}

static guint
count_items (PvWire wire)
{
  PvWireField field;
  guint64 bits;
  guint n_items = 0;

  while (pv_wire_next (&wire, &field))
    if (!is_scalar (field.number))
      n_items++;
    else
      while (pv_wire_next_scalar (&field.payload, get_scalar_type (field.number), &bits))
        n_items++;
  return n_items;
}

static Outcome
read_list (const PvProto *proto, PvWire wire, PvArena *arena, PvValue *out, GError **error)
{
  PvValue *items = pv_arena_new0 (arena, PvValue, count_items (wire));
  Outcome outcome = DECODED;
  PvWireField field;
  guint64 bits;

  *out = (PvValue){ .kind = PV_VALUE_LIST, .items = items };
  while (outcome == DECODED && pv_wire_next (&wire, &field))
    if (!is_scalar (field.number))
      outcome = read_item (proto, &field, arena, &items[out->length++], error);
    else
      while (pv_wire_next_scalar (&field.payload, get_scalar_type (field.number), &bits))
        items[out->length++] = make_scalar (field.number, bits);
  return outcome;
}

gboolean
pv_tf_read_value (const PvProto *proto, PvWire attr_value, PvArena *arena, PvValue *out, GError **error)
{
  Outcome outcome = BEYOND_US;
  PvWire rest = attr_value;
  PvWireField field;

  while (outcome != INVALID && pv_wire_next (&rest, &field))
    if (field.number == PV_ATTR_LIST)
      outcome = read_list (proto, field.payload, arena, out, error);
    else if (field.number <= PV_ATTR_TENSOR)
      outcome = read_item (proto, &field, arena, out, error);

  if (outcome == BEYOND_US)
    *out = pv_tf_read_opaque (attr_value, arena);
  return outcome != INVALID;
}

gboolean
pv_tf_read_shape (PvWire wire, PvShape *shape)
{
  return read_shape (wire, shape) == DECODED;
}

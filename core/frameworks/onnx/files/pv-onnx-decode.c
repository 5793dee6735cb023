#include "core/frameworks/onnx/files/pv-onnx-decode.h"

#include <string.h>

#include "core/frameworks/onnx/tables/pv-onnx-types.h"

/* Shapes depend on no larger constant. */
#define MAX_ELEMENTS_KEPT 128

#define BITS_IN_BYTE 8
#define LOCATION_EXTERNAL 1

/* The kinds of attribute that we read, as a file numbers them. */
typedef enum
{
  KIND_UNDEFINED = 0,
  KIND_FLOAT = 1,
  KIND_INT = 2,
  KIND_STRING = 3,
  KIND_TENSOR = 4,
  KIND_FLOATS = 6,
  KIND_INTS = 7,
  KIND_STRINGS = 8,
  KIND_SPARSE_TENSOR = 11,
  KIND_TYPE = 13,
} Kind;

const char *
pv_onnx_copy_text (PvWire wire, PvArena *arena)
{
  return pv_arena_strndup (arena, (const char *) wire.at, pv_wire_get_size (wire));
}

PvWire
pv_onnx_look_up (PvWire message, guint number, const char *key)
{
  PV_FOR_EACH_FIELD (entry, message, number)
    if (pv_wire_is_text (pv_wire_get (entry.payload, PV_ONNX_ENTRY_KEY), key))
      return pv_wire_get (entry.payload, PV_ONNX_ENTRY_VALUE);
  return pv_wire_from_data (NULL, 0);
}

PvValue
pv_onnx_string_value (const char *text)
{
  return (PvValue){ .kind = PV_VALUE_STRING, .length = (guint) strlen (text), .s = text };
}

/* A new array of guint64: the bits of each number of a repeated field, packed or not. */
static GArray *
list_numbers (PvWire message, guint number, PvWireType type)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint64));

  PV_FOR_EACH_FIELD (field, message, number)
    {
      PvWire packed = field.payload;
      guint64 value = field.value;

      if (field.type != PV_WIRE_BYTES)
        g_array_append_val (numbers, value);
      while (field.type == PV_WIRE_BYTES && pv_wire_next_scalar (&packed, type, &value))
        g_array_append_val (numbers, value);
    }
  return numbers;
}

static const char *
name_element (PvWire message, guint number)
{
  return pv_onnx_type_from_number ((gint64) pv_wire_get_value (message, number));
}

static const char *name_type (PvWire type);

static const char *
name_map (PvWire map)
{
  g_autofree char *pair = g_strconcat (name_element (map, PV_ONNX_MAP_KEY), ":",
                                       name_type (pv_wire_get (map, PV_ONNX_MAP_VALUE)), NULL);

  return pv_onnx_type_wrap ("map", pair);
}

static const char *
name_type (PvWire type)
{
  PvWireField field;

  if (pv_wire_find (type, PV_ONNX_TYPE_TENSOR, &field))
    return name_element (field.payload, PV_ONNX_HELD_ELEMENT);
  if (pv_wire_find (type, PV_ONNX_TYPE_SPARSE_TENSOR, &field))
    return pv_onnx_type_wrap ("sparse_tensor", name_element (field.payload, PV_ONNX_HELD_ELEMENT));
  if (pv_wire_find (type, PV_ONNX_TYPE_SEQUENCE, &field))
    return pv_onnx_type_wrap ("seq", name_type (pv_wire_get (field.payload, PV_ONNX_HELD_ELEMENT)));
  if (pv_wire_find (type, PV_ONNX_TYPE_OPTIONAL, &field))
    return pv_onnx_type_wrap ("optional", name_type (pv_wire_get (field.payload, PV_ONNX_HELD_ELEMENT)));
  if (pv_wire_find (type, PV_ONNX_TYPE_MAP, &field))
    return name_map (field.payload);
  return PV_ONNX_UNKNOWN_TYPE;
}

/* Some exporters write an open dimension as -1, or name all of them "?" or "None". */
static void
add_dim (PvOnnxDeclaration *self, PvWire dim, PvArena *arena)
{
  PvWire name = pv_wire_get (dim, PV_ONNX_DIM_NAME);
  gint64 size = PV_UNKNOWN;
  PvWireField field;

  if (pv_wire_find (dim, PV_ONNX_DIM_SIZE, &field))
    size = MAX ((gint64) field.value, PV_UNKNOWN);
  pv_shape_insert (&self->shape, self->shape.rank, size);

  if (self->shape.rank > 0 && pv_wire_get_size (name) > 0 && !pv_wire_is_text (name, "?")
      && !pv_wire_is_text (name, "None"))
    self->dim_names[self->shape.rank - 1] = pv_onnx_copy_text (name, arena);
}

PvOnnxDeclaration
pv_onnx_decode_type (PvWire type, PvArena *arena)
{
  PvOnnxDeclaration self = PV_ONNX_UNDECLARED;
  PvWireField shape;

  self.type = name_type (type);
  if (!pv_wire_find (pv_wire_get (type, PV_ONNX_TYPE_TENSOR), PV_ONNX_HELD_SHAPE, &shape))
    return self;

  self.shape = PV_SHAPE_SCALAR;
  PV_FOR_EACH_FIELD (dim, shape.payload, PV_ONNX_SHAPE_DIM)
    add_dim (&self, dim.payload, arena);
  return self;
}

static PvShape
read_dims (PvWire message, guint number)
{
  g_autoptr (GArray) dims = list_numbers (message, number, PV_WIRE_VARINT);
  PvShape shape = PV_SHAPE_SCALAR;

  for (guint i = 0; i < dims->len; i++)
    pv_shape_insert (&shape, shape.rank, MAX (g_array_index (dims, gint64, i), PV_UNKNOWN));
  return shape;
}

/* The low @size bytes of each of the @numbers. */
static GBytes *
pack_numbers (const GArray *numbers, gsize size)
{
  GByteArray *bytes = g_byte_array_new ();

  for (guint i = 0; i < numbers->len; i++)
    {
      guint64 little_endian = GUINT64_TO_LE (g_array_index (numbers, guint64, i));

      g_byte_array_append (bytes, (const guint8 *) &little_endian, (guint) size);
    }
  return g_byte_array_free_to_bytes (bytes);
}

static GArray *
list_elements (PvWire tensor, PvDType dtype)
{
  if (dtype == PV_DTYPE_FLOAT32)
    return list_numbers (tensor, PV_ONNX_TENSOR_FLOATS, PV_WIRE_FIXED32);
  if (dtype == PV_DTYPE_FLOAT64)
    return list_numbers (tensor, PV_ONNX_TENSOR_DOUBLES, PV_WIRE_FIXED64);
  if (dtype == PV_DTYPE_INT64)
    return list_numbers (tensor, PV_ONNX_TENSOR_INT64S, PV_WIRE_VARINT);
  if (dtype == PV_DTYPE_UINT32 || dtype == PV_DTYPE_UINT64)
    return list_numbers (tensor, PV_ONNX_TENSOR_UINT64S, PV_WIRE_VARINT);
  return list_numbers (tensor, PV_ONNX_TENSOR_INT32S, PV_WIRE_VARINT);
}

/* Whether the elements are few, and each is a number in bytes of its own. */
static gboolean
is_worth_keeping (const PvOnnxDeclaration *self)
{
  gsize size = pv_dtype_get_size (pv_onnx_type_to_dtype (self->type));
  gint64 count = pv_shape_count (&self->shape);

  return count != PV_UNKNOWN && count <= MAX_ELEMENTS_KEPT && size > 0 && size <= sizeof (guint64)
         && size * BITS_IN_BYTE == pv_onnx_type_get_bits (self->type);
}

/* Takes @data, and keeps it only if it has just the elements that the shape calls for. */
static void
keep_elements (PvOnnxDeclaration *self, GBytes *data, PvArena *arena)
{
  g_autoptr (GBytes) owned = data;
  PvDType dtype = pv_onnx_type_to_dtype (self->type);

  if ((gint64) g_bytes_get_size (data) == pv_shape_bytes (&self->shape, dtype))
    self->tensor = pv_arena_keep (arena, pv_tensor_new (dtype, &self->shape, g_steal_pointer (&owned)),
                                  (GDestroyNotify) pv_tensor_unref);
}

static GBytes *
dup_strings (PvWire message, guint number)
{
  GString *data = g_string_new (NULL);

  PV_FOR_EACH_FIELD (field, message, number)
    pv_append_string_element (data, (const char *) field.payload.at, pv_wire_get_size (field.payload));
  return g_string_free_to_bytes (data);
}

GBytes *
pv_onnx_dup_elements (PvWire tensor, PvDType dtype)
{
  PvWire raw = pv_wire_get (tensor, PV_ONNX_TENSOR_RAW);
  g_autoptr (GArray) numbers = NULL;

  if (dtype == PV_DTYPE_STRING)
    return dup_strings (tensor, PV_ONNX_TENSOR_STRINGS);
  if (pv_wire_get_size (raw) > 0)
    return g_bytes_new (raw.at, pv_wire_get_size (raw));
  numbers = list_elements (tensor, dtype);
  return pack_numbers (numbers, pv_dtype_get_size (dtype));
}

PvOnnxDeclaration
pv_onnx_decode_tensor (PvWire tensor, PvArena *arena)
{
  PvOnnxDeclaration self = {
    .type = name_element (tensor, PV_ONNX_TENSOR_TYPE),
    .shape = read_dims (tensor, PV_ONNX_TENSOR_DIMS),
  };

  if (pv_wire_get_value (tensor, PV_ONNX_TENSOR_LOCATION) == LOCATION_EXTERNAL)
    self.location = pv_onnx_copy_text (pv_onnx_look_up (tensor, PV_ONNX_TENSOR_EXTERNAL, "location"), arena);
  else if (is_worth_keeping (&self) && pv_wire_get_size (tensor) <= PV_PROTO_MAX_SMALL_SIZE)
    keep_elements (&self, pv_onnx_dup_elements (tensor, pv_onnx_type_to_dtype (self.type)), arena);
  return self;
}

PvOnnxDeclaration
pv_onnx_decode_sparse_tensor (PvWire sparse, PvArena *arena)
{
  PvOnnxDeclaration self = pv_onnx_decode_tensor (pv_wire_get (sparse, PV_ONNX_SPARSE_VALUES), arena);

  self.shape = read_dims (sparse, PV_ONNX_SPARSE_DIMS);
  self.tensor = NULL;
  return self;
}

/* The oldest files do not say, and have only the field of that kind. */
static Kind
find_kind (PvWire attr)
{
  static const Kind by_field[] = {
    [PV_ONNX_ATTR_FLOAT] = KIND_FLOAT,     [PV_ONNX_ATTR_INT] = KIND_INT,
    [PV_ONNX_ATTR_STRING] = KIND_STRING,   [PV_ONNX_ATTR_TENSOR] = KIND_TENSOR,
    [PV_ONNX_ATTR_FLOATS] = KIND_FLOATS,   [PV_ONNX_ATTR_INTS] = KIND_INTS,
    [PV_ONNX_ATTR_STRINGS] = KIND_STRINGS,
  };
  Kind kind = (Kind) pv_wire_get_value (attr, PV_ONNX_ATTR_KIND);
  PvWireField field;

  while (kind == KIND_UNDEFINED && pv_wire_next (&attr, &field))
    if (field.number < G_N_ELEMENTS (by_field))
      kind = by_field[field.number];
  return kind;
}

static PvValue
make_number (guint64 bits, gboolean is_float)
{
  guint32 low_bits = (guint32) bits;
  PvValue value = { .kind = PV_VALUE_FLOAT };

  if (!is_float)
    return (PvValue){ .kind = PV_VALUE_INT, .i = (gint64) bits };
  memcpy (&value.f, &low_bits, sizeof value.f);
  return value;
}

static GArray *
list_attr_numbers (PvWire attr, Kind kind)
{
  GArray *numbers;
  guint64 bits;

  if (kind == KIND_FLOATS)
    return list_numbers (attr, PV_ONNX_ATTR_FLOATS, PV_WIRE_FIXED32);
  if (kind == KIND_INTS)
    return list_numbers (attr, PV_ONNX_ATTR_INTS, PV_WIRE_VARINT);

  numbers = g_array_new (FALSE, FALSE, sizeof (guint64));
  bits = pv_wire_get_value (attr, kind == KIND_FLOAT ? PV_ONNX_ATTR_FLOAT : PV_ONNX_ATTR_INT);
  return g_array_append_val (numbers, bits);
}

static PvValue
decode_numbers (PvWire attr, Kind kind, PvArena *arena)
{
  g_autoptr (GArray) numbers = list_attr_numbers (attr, kind);
  PvValue *items = pv_arena_new0 (arena, PvValue, numbers->len);

  for (guint i = 0; i < numbers->len; i++)
    items[i] = make_number (g_array_index (numbers, guint64, i), kind == KIND_FLOATS);
  return (PvValue){ .kind = PV_VALUE_LIST, .length = numbers->len, .items = items };
}

static PvValue
decode_string (PvWire text, PvArena *arena)
{
  return (PvValue){
    .kind = PV_VALUE_STRING,
    .length = (guint) pv_wire_get_size (text),
    .s = pv_onnx_copy_text (text, arena),
  };
}

static PvValue
decode_strings (PvWire attr, PvArena *arena)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (PvValue));

  PV_FOR_EACH_FIELD (field, attr, PV_ONNX_ATTR_STRINGS)
    {
      PvValue item = decode_string (field.payload, arena);

      g_array_append_val (items, item);
    }
  return (PvValue){
    .kind = PV_VALUE_LIST,
    .length = items->len,
    .items = pv_arena_memdup (arena, items->data, items->len * sizeof (PvValue)),
  };
}

static PvOnnxDeclaration
decode_constant_numbers (PvWire attr, Kind kind, PvArena *arena)
{
  g_autoptr (GArray) numbers = list_attr_numbers (attr, kind);
  PvDType dtype = kind == KIND_FLOAT || kind == KIND_FLOATS ? PV_DTYPE_FLOAT32 : PV_DTYPE_INT64;
  PvOnnxDeclaration self = { .type = pv_onnx_type_from_dtype (dtype), .shape = PV_SHAPE_SCALAR };

  if (kind == KIND_FLOATS || kind == KIND_INTS)
    pv_shape_insert (&self.shape, 0, numbers->len);
  if (is_worth_keeping (&self))
    keep_elements (&self, pack_numbers (numbers, pv_dtype_get_size (dtype)), arena);
  return self;
}

PvOnnxDeclaration
pv_onnx_decode_constant (PvWire attr, PvArena *arena)
{
  Kind kind = find_kind (attr);

  switch (kind)
    {
    case KIND_FLOAT:
    case KIND_INT:
    case KIND_FLOATS:
    case KIND_INTS:
      return decode_constant_numbers (attr, kind, arena);
    case KIND_STRING:
      return (PvOnnxDeclaration){ .type = "string", .shape = PV_SHAPE_SCALAR };
    case KIND_STRINGS:
      return (PvOnnxDeclaration){ .type = "string",
                                  .shape = { .rank = 1, .dim = { decode_strings (attr, arena).length } } };
    case KIND_TENSOR:
      return pv_onnx_decode_tensor (pv_wire_get (attr, PV_ONNX_ATTR_TENSOR), arena);
    case KIND_SPARSE_TENSOR:
      return pv_onnx_decode_sparse_tensor (pv_wire_get (attr, PV_ONNX_ATTR_SPARSE_TENSOR), arena);
    case KIND_TYPE:
    case KIND_UNDEFINED:
      break;
    }
  return PV_ONNX_UNDECLARED;
}

GBytes *
pv_onnx_dup_listed_elements (PvWire attr, PvDType dtype)
{
  Kind kind = find_kind (attr);
  g_autoptr (GArray) numbers = NULL;

  if (kind == KIND_STRING || kind == KIND_STRINGS)
    return dup_strings (attr, kind == KIND_STRING ? PV_ONNX_ATTR_STRING : PV_ONNX_ATTR_STRINGS);
  if (kind != KIND_FLOATS && kind != KIND_INTS)
    return NULL;
  numbers = list_attr_numbers (attr, kind);
  return pack_numbers (numbers, pv_dtype_get_size (dtype));
}

static PvValue
decode_tensor_attr (PvWire attr, PvArena *arena)
{
  PvOnnxDeclaration held = pv_onnx_decode_constant (attr, arena);

  if (!held.tensor)
    return pv_onnx_string_value (held.type);
  return (PvValue){ .kind = PV_VALUE_TENSOR, .tensor = held.tensor };
}

PvValue
pv_onnx_decode_attr (PvWire attr, PvArena *arena)
{
  Kind kind = find_kind (attr);

  switch (kind)
    {
    case KIND_FLOAT:
      return make_number (pv_wire_get_value (attr, PV_ONNX_ATTR_FLOAT), TRUE);
    case KIND_INT:
      return make_number (pv_wire_get_value (attr, PV_ONNX_ATTR_INT), FALSE);
    case KIND_STRING:
      return decode_string (pv_wire_get (attr, PV_ONNX_ATTR_STRING), arena);
    case KIND_FLOATS:
    case KIND_INTS:
      return decode_numbers (attr, kind, arena);
    case KIND_STRINGS:
      return decode_strings (attr, arena);
    case KIND_TENSOR:
    case KIND_SPARSE_TENSOR:
      return decode_tensor_attr (attr, arena);
    case KIND_TYPE:
      return pv_onnx_string_value (name_type (pv_wire_get (attr, PV_ONNX_ATTR_TYPE_PROTO)));
    case KIND_UNDEFINED:
      break;
    }
  return (PvValue){ .kind = PV_VALUE_OPAQUE, .s = "" };
}

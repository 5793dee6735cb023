#include "core/base/pv-wire.h"

#include "core/base/pv-hash.h"

#define MAX_REMEMBERED 256

#define MAX_FIELD_NUMBER ((1u << 29) - 1)
#define PADDED_LENGTH_SIZE 5

static inline gboolean
read_varint (PvWire *self, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && self->at < self->end; shift += PV_VARINT_BITS)
    {
      guint8 byte = *self->at++;

      *value |= (guint64) (byte & PV_VARINT_MASK) << shift;
      if (byte < PV_VARINT_MORE)
        return TRUE;
    }
  return FALSE;
}

static guint
get_fixed_size (PvWireType type)
{
  return type == PV_WIRE_FIXED32 ? sizeof (guint32) : sizeof (guint64);
}

static gboolean
read_fixed (PvWire *self, guint size, guint64 *value)
{
  if (pv_wire_get_size (*self) < size)
    return FALSE;

  *value = 0;
  for (guint i = 0; i < size; i++)
    *value |= (guint64) *self->at++ << (8 * i);
  return TRUE;
}

gboolean
pv_wire_next_scalar (PvWire *self, PvWireType type, guint64 *value)
{
  PvWire rest = *self;
  gboolean is_read;

  if (type == PV_WIRE_VARINT)
    is_read = read_varint (&rest, value);
  else
    is_read = read_fixed (&rest, get_fixed_size (type), value);

  if (is_read)
    *self = rest;
  return is_read;
}

gboolean
pv_wire_next_any (PvWire *self, PvWireField *field)
{
  PvWire rest = *self;
  guint64 tag;
  guint64 number;

  if (!read_varint (&rest, &tag))
    return FALSE;
  number = tag >> PV_WIRE_TYPE_BITS;
  if (number == 0 || number > MAX_FIELD_NUMBER)
    return FALSE;

  field->start = self->at;
  field->number = (guint) number;
  field->type = (PvWireType) (tag & PV_WIRE_TYPE_MASK);
  field->payload.at = rest.at;
  switch (field->type)
    {
    case PV_WIRE_BYTES:
      if (!read_varint (&rest, &field->value) || field->value > pv_wire_get_size (rest))
        return FALSE;
      field->payload.at = rest.at;
      rest.at += field->value;
      break;
    case PV_WIRE_VARINT:
    case PV_WIRE_FIXED32:
    case PV_WIRE_FIXED64:
      if (!pv_wire_next_scalar (&rest, field->type, &field->value))
        return FALSE;
      break;
    default: /* a file can hold any three bits here */
      return FALSE;
    }
  field->payload.end = rest.at;
  *self = rest;
  return TRUE;
}

gboolean
pv_wire_find_next (PvWire self, guint number, PvWireField *field)
{
  for (self.at = field->payload.end; pv_wire_next (&self, field);)
    if (field->number == number)
      return TRUE;
  return FALSE;
}

PvWire
pv_wire_get (PvWire self, guint number)
{
  PvWireField field;

  if (!pv_wire_find (self, number, &field) || field.type != PV_WIRE_BYTES)
    return (PvWire){ .at = self.end, .end = self.end };
  return field.payload;
}

guint64
pv_wire_get_value (PvWire self, guint number)
{
  PvWireField field;

  pv_wire_find (self, number, &field);
  return field.value;
}

char *
pv_wire_dup_text (PvWire self)
{
  return g_utf8_make_valid ((const char *) self.at, (gssize) pv_wire_get_size (self));
}

gboolean
pv_wire_is_text (PvWire self, const char *text)
{
  return pv_wire_get_size (self) == strlen (text) && memcmp (self.at, text, pv_wire_get_size (self)) == 0;
}

gboolean
pv_wire_find (PvWire self, guint number, PvWireField *field)
{
  gboolean found = FALSE;
  PvWireField next;

  *field = (PvWireField){ .payload = { self.end, self.end }, .start = self.end };
  while (pv_wire_next (&self, &next))
    if (next.number == number)
      {
        *field = next;
        found = TRUE;
      }
  return found;
}

gboolean
pv_wire_memo_recall (PvWireMemo *self, PvWire run, guint *slot)
{
  gsize size = pv_wire_get_size (run);
  PvWire *known;

  *slot = pv_hash_bytes (run.at, MIN (size, MAX_REMEMBERED)) % PV_WIRE_MEMO_SIZE;
  known = &self->runs[*slot];
  if (known->at && size <= MAX_REMEMBERED && pv_wire_get_size (*known) == size
      && memcmp (known->at, run.at, size) == 0)
    return TRUE;
  *known = run;
  return FALSE;
}

static void
put_varint (GString *out, guint64 value)
{
  for (; value >= PV_VARINT_MORE; value >>= PV_VARINT_BITS)
    g_string_append_c (out, (char) (value | PV_VARINT_MORE));
  g_string_append_c (out, (char) value);
}

static void
put_tag (GString *out, guint number, PvWireType type)
{
  put_varint (out, (guint64) number << PV_WIRE_TYPE_BITS | type);
}

void
pv_wire_put_scalar (GString *out, guint number, PvWireType type, guint64 value)
{
  guint64 little_endian = GUINT64_TO_LE (value);

  put_tag (out, number, type);
  if (type == PV_WIRE_VARINT)
    put_varint (out, value);
  else
    g_string_append_len (out, (const char *) &little_endian, get_fixed_size (type));
}

void
pv_wire_put_bytes (GString *out, guint number, gconstpointer data, gsize size)
{
  put_tag (out, number, PV_WIRE_BYTES);
  put_varint (out, size);
  g_string_append_len (out, data, (gssize) size);
}

gsize
pv_wire_open (GString *out, guint number)
{
  put_tag (out, number, PV_WIRE_BYTES);
  g_string_set_size (out, out->len + PADDED_LENGTH_SIZE);
  return out->len;
}

/* A varint may be longer than it needs to be, so the length can fill the room that was left for it. */
void
pv_wire_close (GString *out, gsize opened)
{
  char *room = out->str + opened - PADDED_LENGTH_SIZE;
  gsize length = out->len - opened;

  for (guint i = 0; i < PADDED_LENGTH_SIZE; i++)
    {
      gsize byte = length >> (PV_VARINT_BITS * i) & PV_VARINT_MASK;

      if (i + 1 < PADDED_LENGTH_SIZE)
        byte |= PV_VARINT_MORE;
      room[i] = (char) byte;
    }
}

void
pv_wire_put_field (GString *out, const PvWireField *field)
{
  g_string_append_len (out, (const char *) field->start, field->payload.end - field->start);
}

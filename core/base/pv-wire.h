/* The protocol buffer wire format. */
#pragma once

#include <glib.h>

typedef enum
{
  PV_WIRE_VARINT = 0,
  PV_WIRE_FIXED64 = 1,
  PV_WIRE_BYTES = 2,
  PV_WIRE_FIXED32 = 5,
} PvWireType;

/* A tag holds the type in its lowest bits, and the number of the field above them. */
#define PV_WIRE_TYPE_BITS 3
#define PV_WIRE_TYPE_MASK 7

/* Each byte of a varint holds seven bits of the value, and a flag that says whether more follow. */
#define PV_VARINT_BITS 7
#define PV_VARINT_MASK 0x7f
#define PV_VARINT_MORE 0x80

/* The bytes of a message that are still to be read. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
} PvWire;

typedef struct
{
  guint number;
  PvWireType type;
  guint64 value; /* unless the type is PV_WIRE_BYTES */
  PvWire payload;
  const guint8 *start; /* of the tag */
} PvWireField;

/* Reads the next field, and moves @self past it. FALSE at the end and on damage; damage leaves @self where it
 * was, short of its end. This is the general case of pv_wire_next(), which is the one to call. */
gboolean pv_wire_next_any (PvWire *self, PvWireField *field);

/* Reads one value without a tag, as in a packed list, and moves @self past it. FALSE at the end and on
 * damage; damage leaves @self where it was. */
gboolean pv_wire_next_scalar (PvWire *self, PvWireType type, guint64 *value);

/* Reads the next field, and moves @self past it. FALSE at the end and on damage; damage leaves @self where it
 * was, short of its end. */
static inline gboolean
pv_wire_next (PvWire *self, PvWireField *field)
{
  const guint8 *at = self->at;
  const guint8 *end = self->end;
  guint number;
  PvWireType type;
  PvWire payload;

  if (at == end)
    return FALSE;

  /* Nearly every field is a short string or a small number, with two bytes to read. */
  if (end - at < 2 || (at[0] | at[1]) >= PV_VARINT_MORE)
    return pv_wire_next_any (self, field);
  number = at[0] >> PV_WIRE_TYPE_BITS;
  type = at[0] & PV_WIRE_TYPE_MASK;
  if (number == 0)
    return FALSE;

  if (type == PV_WIRE_BYTES && at[1] <= end - at - 2)
    payload = (PvWire){ .at = at + 2, .end = at + 2 + at[1] };
  else if (type == PV_WIRE_VARINT)
    payload = (PvWire){ .at = at + 1, .end = at + 2 };
  else
    return pv_wire_next_any (self, field);

  self->at = payload.end;
  *field = (PvWireField){ .number = number, .type = type, .value = at[1], .payload = payload, .start = at };
  return TRUE;
}

/* Finds the last field with that number, which is the one that counts. If there is none, @field is empty. */
gboolean pv_wire_find (PvWire self, guint number, PvWireField *field);

/* The payload of the last field with that number; empty if there is none, or if it is a number. */
PvWire pv_wire_get (PvWire self, guint number);

/* The value of the last field with that number; 0 if there is none. */
guint64 pv_wire_get_value (PvWire self, guint number);

/* Moves @field on to the next field of @self with that number. FALSE if there is none. */
gboolean pv_wire_find_next (PvWire self, guint number, PvWireField *field);

/* Declares @field, and sets it to each field with that number. */
#define PV_FOR_EACH_FIELD(field, wire, wanted) \
  for (PvWireField field = { .payload = { .end = (wire).at } }; pv_wire_find_next (wire, wanted, &(field));)

/* The bytes as valid UTF-8. The caller frees the result. */
char *pv_wire_dup_text (PvWire self);

/* Whether the bytes are just those of @text. */
gboolean pv_wire_is_text (PvWire self, const char *text);

static inline gsize
pv_wire_get_size (PvWire self)
{
  return (gsize) (self.end - self.at);
}

static inline PvWire
pv_wire_from_data (gconstpointer data, gsize size)
{
  const guint8 *start = size ? data : (const guint8 *) "";

  return (PvWire){ start, start + size };
}

static inline PvWire
pv_wire_from_bytes (GBytes *bytes)
{
  return pv_wire_from_data (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* Remembers some of the runs of bytes that it has seen. A graph repeats a few attributes thousands of times.
 */
#define PV_WIRE_MEMO_SIZE 1024
typedef struct
{
  PvWire runs[PV_WIRE_MEMO_SIZE];
} PvWireMemo;

/* Whether the memo has seen the bytes of @run. If not, it borrows them from now on. Either way @slot, which
 * is less than PV_WIRE_MEMO_SIZE, says where it has them. */
gboolean pv_wire_memo_recall (PvWireMemo *self, PvWire run, guint *slot);

/* Appends @field, with its tag, just as it was read. */
void pv_wire_put_field (GString *out, const PvWireField *field);

/* Appends a field that holds a number. @type is not PV_WIRE_BYTES. */
void pv_wire_put_scalar (GString *out, guint number, PvWireType type, guint64 value);

/* Appends a field that holds a string or a message. */
void pv_wire_put_bytes (GString *out, guint number, gconstpointer data, gsize size);

/* Begins a field whose length is not known yet, and returns the mark that pv_wire_close() needs. */
gsize pv_wire_open (GString *out, guint number);

/* Ends the field that pv_wire_open() began at @opened. Bytes once written keep their offsets. */
void pv_wire_close (GString *out, gsize opened);

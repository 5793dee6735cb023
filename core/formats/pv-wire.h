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

/* Both give FALSE at the end and on damage. Damage leaves @self where it was, short of its end. */
gboolean pv_wire_next (PvWire *self, PvWireField *field);
gboolean pv_wire_next_scalar (PvWire *self, PvWireType type, guint64 *value);

/* Finds the last field with that number, which is the one that counts. */
gboolean pv_wire_find (PvWire self, guint number, PvWireField *field);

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

void pv_wire_put_scalar (GString *out, guint number, PvWireType type, guint64 value);
void pv_wire_put_bytes (GString *out, guint number, gconstpointer data, gsize size);

/* Brackets a field whose length is not known yet. Bytes once written never move. */
gsize pv_wire_open (GString *out, guint number);
void pv_wire_close (GString *out, gsize opened);

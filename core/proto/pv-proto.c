#include "core/proto/pv-proto.h"

#include <string.h>

#include "core/proto/pv-proto-text.h"

#define BYTES_PER_STRAY_CONTROL 32
#define SNIFFED_BYTES 4096

PvWireType
pv_proto_get_wire_type (PvProtoKind kind)
{
  switch (kind)
    {
    case PV_PROTO_FLOAT:
      return PV_WIRE_FIXED32;
    case PV_PROTO_DOUBLE:
      return PV_WIRE_FIXED64;
    case PV_PROTO_STRING:
    case PV_PROTO_BYTES:
    case PV_PROTO_MESSAGE:
    case PV_PROTO_SKIPPED:
      return PV_WIRE_BYTES;
    case PV_PROTO_INT32:
    case PV_PROTO_INT64:
    case PV_PROTO_UINT32:
    case PV_PROTO_UINT64:
    case PV_PROTO_BOOL:
    case PV_PROTO_ENUM:
      break;
    }
  return PV_WIRE_VARINT;
}

const PvProtoField *
pv_proto_find_field (const PvProtoField *message, guint number)
{
  while (message->number != number && message->name)
    message++;
  return message->name ? message : NULL;
}

PvWire
pv_proto_get_wire (const PvProto *self)
{
  return pv_wire_from_bytes (self->wire);
}

gboolean
pv_proto_report (const PvProto *self, PvProtoPass pass, const void *at, GError **error)
{
  if (!self->watch)
    return TRUE;

  PvWire all = pv_proto_get_wire (self);
  double within = (double) ((const guint8 *) at - all.at) / (double) pv_wire_get_size (all);

  return pv_progress_sink_report (self->watch, N_ ("Reading the graph"),
                                  ((double) pass + within) / (PV_N_PASSES + 1), error);
}

PvOrigin
pv_proto_locate (const PvProto *self, const guint8 *at)
{
  PvOrigin origin = { .offset = (guint) (at - pv_proto_get_wire (self).at) };

  for (guint low = 0, high = self->lines->len; low < high;)
    {
      guint middle = low + (high - low) / 2;
      PvOrigin mark = g_array_index (self->lines, PvOrigin, middle);

      if (mark.offset > origin.offset)
        high = middle;
      else
        {
          origin.line = mark.line;
          low = middle + 1;
        }
    }
  return origin;
}

static gboolean
is_packed (PvWire payload, PvWireType type)
{
  guint64 value;

  if (type != PV_WIRE_VARINT)
    return pv_wire_get_size (payload) % (type == PV_WIRE_FIXED32 ? sizeof (guint32) : sizeof (guint64)) == 0;
  while (pv_wire_next_scalar (&payload, type, &value))
    continue;
  return payload.at == payload.end;
}

/* Names are nearly always ASCII, which is far quicker to tell. Taking 1 away shows up a NUL. */
static gboolean
is_utf8 (PvWire text)
{
  guint64 high_bits = 0;
  guint64 word;
  const guint8 *at = text.at;

  for (; text.end - at >= 8; at += 8)
    {
      memcpy (&word, at, sizeof word);
      high_bits |= word | (word - G_GUINT64_CONSTANT (0x0101010101010101));
    }
  for (; at < text.end; at++)
    high_bits |= (guint8) (*at | (*at - 1));
  return (high_bits & G_GUINT64_CONSTANT (0x8080808080808080)) == 0
         || g_utf8_validate_len ((const char *) text.at, pv_wire_get_size (text), NULL);
}

static gboolean check_message (const PvProto *self, PvWire wire, const PvProtoField *message, guint depth,
                               GError **error);

static gboolean
check_field (const PvProto *self, const PvWireField *field, const PvProtoField *known, guint depth,
             GError **error)
{
  PvWireType type = pv_proto_get_wire_type (known->kind);

  if (known->is_bulk)
    return TRUE;
  if (field->type != type
      && !(known->repeated && field->type == PV_WIRE_BYTES && is_packed (field->payload, type)))
    return pv_origin_fail (pv_proto_locate (self, field->start), error,
                           _ ("the field '%s' is wrongly encoded: the file is damaged, or of another kind"),
                           known->name);
  if (known->kind == PV_PROTO_STRING && !is_utf8 (field->payload))
    return pv_origin_fail (pv_proto_locate (self, field->start), error,
                           _ ("the field '%s' is not UTF-8 text"), known->name);
  if (known->kind != PV_PROTO_MESSAGE
      || (depth == PV_PROTO_DEFERRED_DEPTH && known->message == self->deferred))
    return TRUE;

  if (depth == PV_PROTO_MAX_DEPTH)
    return pv_origin_fail (pv_proto_locate (self, field->start), error,
                           _ ("fields are nested more than %d deep"), PV_PROTO_MAX_DEPTH);
  return check_message (self, field->payload, known->message, depth + 1, error);
}

static gboolean
check_message (const PvProto *self, PvWire wire, const PvProtoField *message, guint depth, GError **error)
{
  PvWireField field;

  while (pv_wire_next (&wire, &field))
    {
      const PvProtoField *known = pv_proto_find_field (message, field.number);

      if (known && !check_field (self, &field, known, depth, error))
        return FALSE;
      if (depth == 0 && !pv_proto_report (self, PV_PASS_CHECK, wire.at, error))
        return FALSE;
    }
  if (wire.at == wire.end)
    return TRUE;
  return pv_origin_fail (
      pv_proto_locate (self, wire.at), error,
      _ ("no whole field starts here: the file is cut short, damaged, or of another kind"));
}

gboolean
pv_proto_check_deferred (const PvProto *self, PvWire message, GError **error)
{
  return check_message (self, message, self->deferred, PV_PROTO_DEFERRED_DEPTH + 1, error);
}

static gboolean
is_control (guint8 byte)
{
  return byte < ' ' && !g_ascii_isspace (byte);
}

static guint
count_controls (PvWire content)
{
  guint count = 0;

  for (gsize i = 0; i < MIN (pv_wire_get_size (content), SNIFFED_BYTES); i++)
    count += is_control (content.at[i]) ? 1 : 0;
  return count;
}

/* Wire format cannot go far without a control character, because its tags and short lengths are such. */
gboolean
pv_proto_is_text (PvWire content)
{
  return count_controls (content) == 0;
}

/* Text with a few control characters, such as a terminal's colour codes, is no damaged binary file. */
static gboolean
refuse_soiled_text (PvWire content, GError **error)
{
  guint n_controls = count_controls (content);
  gsize n_sniffed = MIN (pv_wire_get_size (content), SNIFFED_BYTES);
  PvWire rest = content;
  PvWireField first_field;
  guint line = 1;

  if (n_controls == 0 || n_controls > n_sniffed / BYTES_PER_STRAY_CONTROL)
    return TRUE;

  /* It may be binary after all: a newline is also the tag of a message in field 1. */
  if (*content.at == '\n' || pv_wire_next (&rest, &first_field))
    return TRUE;

  for (; !is_control (*content.at); content.at++)
    line += *content.at == '\n';
  return pv_origin_fail ((PvOrigin){ .line = line }, error,
                         _ ("the text holds the control character 0x%02x; remove it"), *content.at);
}

static gboolean
is_utf16 (PvWire content)
{
  return pv_wire_get_size (content) >= 2
         && (memcmp (content.at, "\xff\xfe", 2) == 0 || memcmp (content.at, "\xfe\xff", 2) == 0);
}

static gboolean
parse (PvProto *self, const PvProtoField *message, GError **error)
{
  if (is_utf16 (pv_proto_get_wire (self)))
    return pv_origin_fail ((PvOrigin){ .line = 1 }, error, _ ("the text is in UTF-16; save it as UTF-8"));
  if (!refuse_soiled_text (pv_proto_get_wire (self), error))
    return FALSE;
  if (pv_proto_is_text (pv_proto_get_wire (self)) && !pv_proto_text_to_wire (self, message, error))
    return FALSE;
  return check_message (self, pv_proto_get_wire (self), message, 0, error);
}

PvProto *
pv_proto_parse (GBytes *content, const PvProtoField *message, const PvProtoField *deferred,
                PvProgressSink *progress, GError **error)
{
  g_autoptr (PvProto) self = g_new0 (PvProto, 1);

  self->wire = g_bytes_ref (content);
  self->deferred = deferred;
  self->watch = progress;
  self->lines = g_array_new (FALSE, FALSE, sizeof (PvOrigin));
  self->spans = g_array_new (FALSE, FALSE, sizeof (PvTextSpan));
  self->notes = g_ptr_array_new_with_free_func (g_free);
  if (!parse (self, message, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
pv_proto_free (PvProto *self)
{
  g_bytes_unref (self->wire);
  g_array_unref (self->lines);
  g_array_unref (self->spans);
  g_ptr_array_unref (self->notes);
  g_free (self);
}

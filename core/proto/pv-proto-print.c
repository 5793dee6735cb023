#include "core/proto/pv-proto-print.h"

#include "core/graph/pv-tensor-text.h"

/* Fields nested deeper than this follow on their parent's line. */
#define MAX_DEPTH_WITH_LINES 1

static void print_fields (GString *out, PvWire wire, const PvProtoField *message, guint depth);

void
pv_proto_print_string (GString *out, PvWire bytes)
{
  gboolean is_text = g_utf8_validate_len ((const char *) bytes.at, pv_wire_get_size (bytes), NULL);

  g_string_append_c (out, '"');
  for (; bytes.at < bytes.end; bytes.at++)
    if (*bytes.at == '"' || *bytes.at == '\\')
      g_string_append_printf (out, "\\%c", *bytes.at);
    else if (g_ascii_isprint (*bytes.at) || (is_text && *bytes.at >= 0x80))
      g_string_append_c (out, (char) *bytes.at);
    else
      g_string_append_printf (out, "\\%03o", *bytes.at);
  g_string_append_c (out, '"');
}

static void
print_scalar (GString *out, const PvProtoField *field, guint64 bits)
{
  union
  {
    guint64 bits;
    double f64;
    float f32;
  } real = { .bits = bits };
  g_autofree char *name = NULL;

  if (field->kind == PV_PROTO_ENUM)
    name = field->values->to_name ((int) bits);

  if (name)
    g_string_append (out, name);
  else if (field->kind == PV_PROTO_FLOAT)
    pv_append_real (out, (double) real.f32, PV_DTYPE_FLOAT32);
  else if (field->kind == PV_PROTO_DOUBLE)
    pv_append_real (out, real.f64, PV_DTYPE_FLOAT64);
  else if (field->kind == PV_PROTO_BOOL)
    g_string_append (out, bits ? "true" : "false");
  else if (field->kind == PV_PROTO_UINT64)
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, bits);
  else
    g_string_append_printf (out, "%" G_GINT64_FORMAT, (gint64) bits);
}

static void
start_field (GString *out, const char *name, guint depth)
{
  if (depth > MAX_DEPTH_WITH_LINES)
    g_string_append_printf (out, " %s", name);
  else
    g_string_append_printf (out, "%s%*s%s", out->len ? "\n" : "", (int) depth * 2, "", name);
}

static void
print_field (GString *out, PvWireField *field, const PvProtoField *known, guint depth)
{
  PvWireType type = pv_proto_get_wire_type (known->kind);
  guint64 bits;

  if (known->kind == PV_PROTO_MESSAGE)
    {
      start_field (out, known->name, depth);
      print_fields (g_string_append (out, " {"), field->payload, known->message, depth + 1);
      g_string_append (out, depth < MAX_DEPTH_WITH_LINES ? "\n}" : " }");
    }
  else if (type == PV_WIRE_BYTES)
    {
      start_field (out, known->name, depth);
      pv_proto_print_string (g_string_append (out, ": "), field->payload);
    }
  else
    while (pv_wire_next_scalar (&field->payload, type, &bits))
      {
        start_field (out, known->name, depth);
        print_scalar (g_string_append (out, ": "), known, bits);
      }
}

static void
print_fields (GString *out, PvWire wire, const PvProtoField *message, guint depth)
{
  PvWireField field;

  while (depth < PV_PROTO_MAX_DEPTH && pv_wire_next (&wire, &field))
    {
      const PvProtoField *known = pv_proto_find_field (message, field.number);

      if (known && known->kind != PV_PROTO_SKIPPED)
        print_field (out, &field, known, depth);
    }
}

char *
pv_proto_print (PvWire wire, const PvProtoField *message)
{
  GString *out = g_string_new (NULL);

  print_fields (out, wire, message, 0);
  return g_string_free (g_string_append_c (out, '\n'), FALSE);
}

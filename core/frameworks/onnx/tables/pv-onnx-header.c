#include "core/frameworks/onnx/tables/pv-onnx-header.h"

#include "core/frameworks/onnx/tables/pv-onnx-proto.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

PvValue
pv_onnx_header_extract (PvWire model, PvArena *arena)
{
  g_autoptr (GString) header = g_string_new (NULL);
  PvWireField function;

  PV_FOR_EACH_FIELD (field, model, PV_ONNX_MODEL_IR_VERSION)
    pv_wire_put_field (header, &field);
  PV_FOR_EACH_FIELD (field, model, PV_ONNX_MODEL_OPSET)
    pv_wire_put_field (header, &field);
  if (pv_wire_find (model, PV_ONNX_MODEL_FUNCTION, &function))
    pv_wire_put_bytes (header, PV_ONNX_MODEL_FUNCTION, "", 0);

  return (PvValue){
    .kind = PV_VALUE_OPAQUE,
    .length = (guint) header->len,
    .s = pv_arena_strndup (arena, header->str, header->len),
  };
}

static PvWire
get_header (const PvLibrary *library)
{
  return pv_wire_from_data (library->extras.s, library->extras.length);
}

gint64
pv_onnx_header_get_ir_version (const PvLibrary *library)
{
  return (gint64) pv_wire_get_value (get_header (library), PV_ONNX_MODEL_IR_VERSION);
}

gint64
pv_onnx_header_get_opset (const PvLibrary *library, const char *domain)
{
  gboolean is_default = g_str_equal (domain, PV_ONNX_DEFAULT_DOMAIN);
  PvWire header = get_header (library);
  gint64 opset = pv_onnx_latest_opset;

  PV_FOR_EACH_FIELD (field, header, PV_ONNX_MODEL_OPSET)
    {
      PvWire name = pv_wire_get (field.payload, PV_ONNX_OPSET_DOMAIN);

      if (pv_wire_is_text (name, domain) || (is_default && pv_wire_get_size (name) == 0))
        opset = (gint64) pv_wire_get_value (field.payload, PV_ONNX_OPSET_VERSION);
    }
  return opset;
}

gboolean
pv_onnx_header_has_functions (const PvLibrary *library)
{
  PvWireField function;

  return pv_wire_find (get_header (library), PV_ONNX_MODEL_FUNCTION, &function);
}

#include "core/graph/pv-callees.h"

#include "core/base/pv-wire.h"

/* The fields of an AttrValue, its ListValue and a NameAttrList that lead to the name of a function. */
enum
{
  VALUE_LIST = 1,
  VALUE_FUNCTION = 10,
  LIST_FUNCTION = 9,
  FUNCTION_NAME = 1,
};

void
pv_node_list_callees (const PvNode *self, const char *attr, GPtrArray *names)
{
  const PvValue *value = pv_node_get_attr_of_kind (self, attr, PV_VALUE_OPAQUE);
  PvWire wire;
  PvWire list;

  if (!value)
    return;

  wire = pv_wire_from_data (value->s, value->length);
  list = pv_wire_get (wire, VALUE_LIST);
  PV_FOR_EACH_FIELD (function, wire, VALUE_FUNCTION)
    g_ptr_array_add (names, pv_wire_dup_text (pv_wire_get (function.payload, FUNCTION_NAME)));
  PV_FOR_EACH_FIELD (function, list, LIST_FUNCTION)
    g_ptr_array_add (names, pv_wire_dup_text (pv_wire_get (function.payload, FUNCTION_NAME)));
}

#pragma once

#include "core/proto/pv-proto.h"

/* Wire format as text, less the fields that the table lacks. Short messages stay on one line. */
char *pv_proto_print (PvWire wire, const PvProtoField *message);

/* In quotes, and with escapes. */
void pv_proto_print_string (GString *out, PvWire bytes);

#pragma once

#include "core/proto/pv-proto.h"

/* The @message in @wire as text, less the fields that its table lacks. The caller frees the result. */
char *pv_proto_print (PvWire wire, const PvProtoField *message);

/* Appends @bytes in quotes, and with escapes. */
void pv_proto_print_string (GString *out, PvWire bytes);

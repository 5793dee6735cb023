#pragma once

#include "core/proto/pv-proto.h"

/* Replaces the text in @proto's wire by its wire format, and fills in the lines and the notes. */
gboolean pv_proto_text_to_wire (PvProto *proto, const PvProtoField *message, GError **error);

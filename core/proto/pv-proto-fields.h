/* Shorthand for the files that describe messages as tables of PvProtoField. */
#pragma once

#include "core/proto/pv-proto.h"

/* clang-format off */
#define FIELD(key, tag, type)          .name = (key), .number = (tag), .kind = PV_PROTO_##type
#define ONE(key, tag, type)            { FIELD (key, tag, type) }
#define MANY(key, tag, type)           { FIELD (key, tag, type), .repeated = TRUE }
#define ONE_OF(key, tag, fields)       { FIELD (key, tag, MESSAGE), .message = (fields) }
#define MANY_OF(key, tag, fields)      { FIELD (key, tag, MESSAGE), .repeated = TRUE, .message = (fields) }
#define ENUM(key, tag, many, names)    { FIELD (key, tag, ENUM), .repeated = (many), .values = &(names) }
#define TRACKED(key, tag)              { FIELD (key, tag, STRING), .is_tracked = TRUE }
#define BULK(key, tag)                 { FIELD (key, tag, SKIPPED), .is_bulk = TRUE }
#define END                            { 0 }
/* clang-format on */

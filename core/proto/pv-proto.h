/* Protocol buffers, binary or text, described by tables. Text is turned into wire format, and wire format
 * is checked once against its table, so a reader decodes one form and needs no checks for damage. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/base/pv-wire.h"
#include "core/graph/pv-node.h"

#define PV_PROTO_MAX_DEPTH 100
#define PV_PROTO_DEFERRED_DEPTH 1

typedef enum
{
  PV_PROTO_INT32,
  PV_PROTO_INT64,
  PV_PROTO_UINT32,
  PV_PROTO_UINT64,
  PV_PROTO_BOOL,
  PV_PROTO_ENUM,
  PV_PROTO_FLOAT,
  PV_PROTO_DOUBLE,
  PV_PROTO_STRING,
  PV_PROTO_BYTES,
  PV_PROTO_MESSAGE,
  PV_PROTO_SKIPPED, /* known, and of no use to us */
} PvProtoKind;

typedef struct
{
  int (*from_name) (const char *name); /* negative if there is none */
  char *(*to_name) (int number);       /* NULL if there is none */
} PvProtoEnum;

/* A message is an array of these, which ends in one without a name. */
typedef struct PvProtoField PvProtoField;
struct PvProtoField
{
  const char *name;
  guint number;
  PvProtoKind kind;
  gboolean repeated;
  const PvProtoField *message;
  const PvProtoEnum *values;
  gboolean is_tracked; /* a string whose place in a text is kept, so that it can be edited there */
  gboolean is_bulk;    /* a large one is of no use until a run, so pv_proto_skim_file() leaves it on disk */
};

/* Where the value of the field at an offset in the wire stands in the text. */
typedef struct
{
  guint field;
  guint start;
  guint end;
} PvTextSpan;

typedef struct
{
  GBytes *wire;
  GArray *lines;    /* text only: a PvOrigin for the first field of each line, by offset in @wire */
  GArray *spans;    /* text only: a PvTextSpan for each tracked field, in order */
  GPtrArray *notes; /* sentences about what was skipped */
  const PvProtoField *deferred;
  PvProgressSink *watch; /* may be NULL */
} PvProto;

/* Reads a @message from @content, which is told to be text or binary by its bytes. The caller owns the
 * result. Errors begin with the line or byte. Messages of the kind @deferred, unless that is NULL, are not
 * checked where they are fields of a field: the reader does that, and can skip those that it has seen before.
 */
PvProto *pv_proto_parse (GBytes *content, const PvProtoField *message, const PvProtoField *deferred,
                         PvProgressSink *progress, GError **error);
void pv_proto_free (PvProto *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProto, pv_proto_free)

/* A bulk field of more bytes than this is large. */
#define PV_PROTO_MAX_SMALL_SIZE 4096

/* The content of the file at @path, a binary @message, with zeros in place of its large bulk fields. Those
 * take neither time nor memory. The caller owns the result, which has not been checked. Errors name the file.
 */
GBytes *pv_proto_skim_file (const char *path, const PvProtoField *message, GError **error);

/* Checks one @message of the kind that pv_proto_parse() was told to defer. */
gboolean pv_proto_check_deferred (const PvProto *self, PvWire message, GError **error);

/* The whole message in wire format, borrowed from @self. */
PvWire pv_proto_get_wire (const PvProto *self);

/* Whether the start of @content looks like text, and not like wire format. */
gboolean pv_proto_is_text (PvWire content);

/* The passes over a file, each of which takes about as long. */
typedef enum
{
  PV_PASS_TEXT,
  PV_PASS_CHECK,
  PV_PASS_DECODE,
  PV_N_PASSES,
} PvProtoPass;

/* Reports that a pass has come to the byte @at of the wire. Fails once the work has been cancelled. */
gboolean pv_proto_report (const PvProto *self, PvProtoPass pass, const void *at, GError **error);

/* Where in the file the byte @at of the wire came from. */
PvOrigin pv_proto_locate (const PvProto *self, const guint8 *at);

/* How one value of that @kind is encoded. */
PvWireType pv_proto_get_wire_type (PvProtoKind kind);

/* NULL if @message has no such field. */
const PvProtoField *pv_proto_find_field (const PvProtoField *message, guint number);

/* Nodes and their attributes: immutable, and owned by the arena of the graph that holds them. */
#pragma once

#include "core/base/pv-error.h"
#include "core/graph/pv-tensor.h"

typedef struct PvValue PvValue;
typedef struct PvAttr PvAttr;

typedef enum
{
  PV_VALUE_OPAQUE, /* what we do not interpret, kept as its reader found it so that saving loses nothing */
  PV_VALUE_STRING,
  PV_VALUE_INT,
  PV_VALUE_FLOAT,
  PV_VALUE_BOOL,
  PV_VALUE_TYPE,
  PV_VALUE_SHAPE,
  PV_VALUE_TENSOR,
  PV_VALUE_LIST,
} PvValueKind;

struct PvValue
{
  PvValueKind kind;
  guint length; /* of a list, a string or an opaque value */
  union
  {
    const char *s; /* ends in a NUL, and may hold others */
    gint64 i;
    float f;
    gboolean b;
    PvDType type;
    const PvShape *shape;
    PvTensor *tensor;
    const PvValue *items;
  };
};

struct PvAttr
{
  const char *name;
  PvValue value;
};

/* The port of an input that only orders two nodes. */
#define PV_CONTROL (-1)
#define PV_MAX_PORT 99999

typedef struct
{
  const char *node; /* NULL while nothing is connected */
  int port;
} PvInput;

/* Where something stands in its file: on a line of a text file, else at a byte. A node that is from no
 * file, or from a document, has PV_NO_ORIGIN. */
typedef struct
{
  guint line;
  guint offset;
} PvOrigin;

#define PV_NO_ORIGIN ((PvOrigin){ .offset = G_MAXUINT })

/* A node shares a device with the nodes that this attribute names, each after this prefix. */
#define PV_COLOCATION_ATTR "_class"
#define PV_COLOCATION_PREFIX "loc:@"

/* Lists of the types and the shapes behind the handle that a node gives out. */
#define PV_HANDLE_DTYPES_ATTR "_handle_dtypes"
#define PV_HANDLE_SHAPES_ATTR "_handle_shapes"

/* What a file declares about a node's outputs, where it does. */
typedef enum
{
  PV_OUTPUTS_UNDECLARED,
  PV_OUTPUTS_PORTABLE,
  PV_OUTPUTS_HOST_ONLY,
} PvOutputsKind;

typedef struct
{
  const char *name;
  const char *op;
  const char *device;    /* interned, and "" for none */
  const PvInput *inputs; /* data inputs first */
  const PvAttr *attrs;
  guint n_inputs;
  guint n_data_inputs;
  guint n_attrs;
  PvOutputsKind outputs_kind;
  guint n_output_names;
  const char *const *output_names; /* where the file names values; "" for one that it leaves out */
  const char *path;                /* its name among the scopes, if @name does not say where it lies */
  PvValue extras;                  /* opaque: the fields of the file that mean nothing to us */
  PvOrigin origin;
} PvNode;

/* The name whose scopes hold the node, which is mostly its own. It is borrowed. */
static inline const char *
pv_node_get_path (const PvNode *self)
{
  return self->path ? self->path : self->name;
}

/* Borrows the name that the file gives to an output; NULL if that is known only by its node and @port. */
const char *pv_node_get_output_name (const PvNode *self, int port);

/* Borrows the value of the attribute @name; NULL if the node has none. */
const PvValue *pv_node_get_attr (const PvNode *self, const char *name);

/* Borrows the value of the attribute @name; NULL if the node has none, or one of another @kind. */
const PvValue *pv_node_get_attr_of_kind (const PvNode *self, const char *name, PvValueKind kind);

/* The integer in the attribute @name; @fallback if it is missing or of another kind. */
gint64 pv_node_get_int (const PvNode *self, const char *name, gint64 fallback);

/* The truth value in the attribute @name; @fallback if it is missing or of another kind. */
gboolean pv_node_get_bool (const PvNode *self, const char *name, gboolean fallback);

/* Borrows the string in the attribute @name; @fallback if it is missing or of another kind. */
const char *pv_node_get_string (const PvNode *self, const char *name, const char *fallback);

/* The type in the attribute @name; PV_DTYPE_UNKNOWN if it is missing or of another kind. */
PvDType pv_node_get_type (const PvNode *self, const char *name);

/* Gives the next name that the node is colocated with, or NULL. @cursor starts at 0. */
const char *pv_node_next_colocation (const PvNode *self, guint *cursor);

/* "x", "x:1" or "^x"; "" if nothing is connected. The caller frees the result. */
char *pv_input_to_string (const PvInput *self);

/* Splits "x", "x:1" or "^x". Returns the port, and points @name at @length bytes of @text. */
int pv_input_split (const char *text, gsize text_length, const char **name, gsize *length);

/* Sets @error to "NAME (OP): ...". */
void pv_node_set_error (const PvNode *self, GError **error, PvError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
#define pv_node_fail(...) (pv_node_set_error (__VA_ARGS__), FALSE)

/* Sets @error to "line N: ..." or "byte N: ...". */
void pv_origin_set_error (PvOrigin origin, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);
#define pv_origin_fail(...) (pv_origin_set_error (__VA_ARGS__), FALSE)

/* "line 3", "byte 120", or for PV_NO_ORIGIN "the list of nodes". The caller frees the result. */
char *pv_origin_to_string (PvOrigin origin);

/* The op table: what we can work out about an op, and how to run it. Each family has a file of rows. */
#pragma once

#include "core/ops/pv-host-call.h"
#include "core/ops/pv-typing.h"
#include "core/ops/pv-work.h"
#include "core/program/pv-emit-indices.h"
#include "core/program/pv-emit-layers.h"

/* The order in which a run keeps the axes of a tensor. Primitives want the channels of images last, and a
 * graph may have them at PV_CHANNEL_AXIS. */
typedef enum
{
  PV_LAYOUT_AS_WRITTEN,
  PV_LAYOUT_CHANNELS_LAST,
} PvTensorLayout;

#define PV_CHANNEL_AXIS 1

/* Which layout a row's lowering is given its operands in. Its context always has the shapes as written. */
typedef enum
{
  PV_LAYOUT_OF_NONE,  /* all as written */
  PV_LAYOUT_OF_FIRST, /* the first as it happens to lie, and the others as written */
  PV_LAYOUT_OF_ANY,   /* all with their channels last if any has, and then all of one rank */
} PvTensorLayoutRule;

/* A call whose inputs have known shapes, and known values where the row needs them. Its outputs have been
 * inferred, and are not all empty. It is given and gives only types that its row lists: a narrow one is
 * widened on the way in, and each output is cast to the type that it should have. */
typedef struct
{
  PvOpContext context;
  PvProgram *program;
  const PvOperand *in;
  PvOperand *out;
  PvTensorLayout
      *layout; /* of the inputs that the row's rule covers; the lowering leaves that of its outputs here */
  PvResources *resources;
  guint64 seed;       /* for a random op that has none of its own */
  PvTensor *restored; /* for a variable: its value in a checkpoint, or NULL */
} PvLowering;

#define PV_HANDLES PV_DTYPE_BIT (PV_DTYPE_RESOURCE)
#define PV_STRINGS PV_DTYPE_BIT (PV_DTYPE_STRING)
#define PV_LISTS PV_DTYPE_BIT (PV_DTYPE_VARIANT)
#define PV_ANY_TYPE (PV_ANY_MOVABLE | PV_HANDLES | PV_LISTS)

/* The bits of PvOp.needs. */
#define PV_N_NUMBERED_INPUTS 31
#define PV_INPUT(index) (1u << (index))
#define PV_LAST_INPUT (1u << PV_N_NUMBERED_INPUTS)
#define PV_ALL_INPUTS G_MAXUINT

/* An attribute that the catalogue does not list. A list is one of integers. */
typedef struct
{
  const char *name;
  PvValue value;       /* its default, and what a new node gets */
  const char *choices; /* for a string: those allowed, separated by spaces */
  gboolean is_required;
} PvOpAttr;

typedef gboolean (*PvInferFunc) (const PvOpContext *context, GError **error);
typedef gboolean (*PvLowerFunc) (const PvLowering *lowering, GError **error);
typedef gboolean (*PvRunFunc) (const PvHostCall *call, GError **error);

/* One row of the table. */
struct PvOp
{
  const char *name; /* if it has no summary, several may share the row, separated by spaces */
  PvInferFunc infer;
  const PvOpCost *cost; /* NULL for one operation on each element, which cannot be fused */
  PvLowerFunc lower;    /* turns it into primitives; or NULL */
  PvRunFunc run;        /* does it on the host; or NULL */
  PvDTypeSet dtypes;    /* those for which it runs, but for the inputs that it needs */

  /* Tells the functions that several rows share which op they serve. Each function says which it reads. */
  union
  {
    PvScalarOp scalar_op;
    PvReducer reducer;
    guint input; /* the index of an input */
    int rank;
    double fill_value;
    int variant; /* one of the constants that stand beside those functions */
  };

  guint needs; /* the inputs whose values decide the shapes or the lowering, as PV_INPUT() bits */
  PvTensorLayoutRule layout;
  const char *summary;   /* a line for the inspector, if it runs */
  const PvOpAttr *attrs; /* NULL, or ending in one without a name */
  gboolean shapes_late;  /* its lowering finds shapes that its inference cannot */
  gboolean has_state;    /* its lowering uses the resources */
  gboolean keeps_books;  /* it runs on the host, but reads no input there unless it asks to */
  const PvOp *for_lists; /* the row to use if its first input is a list; or NULL */
  gboolean is_flow;      /* a script has statements of its own for it */
};

/* Whether a step can have the op. @self may be NULL. */
static inline gboolean
pv_op_can_run (const PvOp *self)
{
  return self && (self->lower || self->run || self->is_flow);
}

struct PvOpFamily
{
  const char *title;
  const PvOp *ops;
};

#define PV_STRING_VALUE(text)                                         \
  {                                                                   \
    .kind = PV_VALUE_STRING, .length = sizeof (text) - 1, .s = (text) \
  }
#define PV_FLAG_ATTR(key, fallback)                                   \
  {                                                                   \
    .name = (key), .value = {.kind = PV_VALUE_BOOL, .b = (fallback) } \
  }
#define PV_INT_ATTR(key, fallback)                                   \
  {                                                                  \
    .name = (key), .value = {.kind = PV_VALUE_INT, .i = (fallback) } \
  }
#define PV_FLOAT_ATTR(key, fallback)                                   \
  {                                                                    \
    .name = (key), .value = {.kind = PV_VALUE_FLOAT, .f = (fallback) } \
  }
#define PV_LIST_ATTR(key)                            \
  {                                                  \
    .name = (key), .value = {.kind = PV_VALUE_LIST } \
  }

/* A table from the name of each op of @families, which end in one without a title, to its row. It is meant to
 * be kept for good. */
GHashTable *pv_op_families_index (const PvOpFamily *families);

/* The attribute called @name among those that the row lists, which is static; NULL if there is none. @self
 * may be NULL. */
const PvOpAttr *pv_op_find_attr (const PvOp *self, const char *name);

/* Whether the values of that @input have to be known before the op of @context can be lowered. */
gboolean pv_op_needs_input (const PvOpContext *context, guint input);

/* Checks the attributes, infers the outputs' shapes, and works out their values where they are shapes. */
gboolean pv_op_infer (const PvOpContext *context, GError **error);

/* Lowers the op of @lowering, whose outputs have been inferred. Its inputs may have any type that the op
 * takes, and its outputs may be left in a wider type than their own. */
gboolean pv_op_lower (const PvLowering *lowering, GError **error);

/* The first of a node's @types with which its op does not run; PV_DTYPE_UNKNOWN if there is none. */
PvDType pv_op_find_foreign_type (const PvOp *self, const PvNodeTypes *types);

/* The element at @index of an @input that the row needs, and that need not be an integer. */
double pv_lowering_get_real (const PvLowering *self, guint input, gint64 index);

/* Fails with the message for a @user that needs the value of a @variable which has none. */
gboolean pv_fail_as_uninitialised (const PvNode *user, const PvResource *variable, GError **error);

/* A shape rule: every output has the shape of the row's input. */
gboolean pv_infer_like (const PvOpContext *context, GError **error);

/* A shape rule: the first output has the shape that the values of the row's input spell. */
gboolean pv_infer_spelled (const PvOpContext *context, GError **error);

/* A shape rule: the first output has the shape of the first input. */
gboolean pv_infer_same (const PvOpContext *context, GError **error);

/* A shape rule: all inputs have one shape, and so has the first output. */
gboolean pv_infer_merged (const PvOpContext *context, GError **error);

/* A shape rule: every output is a scalar. */
gboolean pv_infer_scalars (const PvOpContext *context, GError **error);

/* A shape rule: each output is the input of the same index, with its values and what its handle holds. */
gboolean pv_infer_forwarded (const PvOpContext *context, GError **error);

/* A shape rule: the first output has the shape that all inputs broadcast to. */
gboolean pv_infer_broadcast (const PvOpContext *context, GError **error);

/* A shape rule that works nothing out, for a row that is there for its cost. */
gboolean pv_infer_unknown (const PvOpContext *context, GError **error);

/* A lowering: the first output is the buffer of the first input, under the inferred shape. */
gboolean pv_lower_reshape (const PvLowering *self, GError **error);

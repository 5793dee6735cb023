/* The op table: what we can work out about an op, and how to run it. Each family has a file of rows. */
#pragma once

#include "core/ops/pv-op-context.h"
#include "core/ops/pv-op-set.h"
#include "core/ops/pv-work.h"
#include "core/program/pv-emit.h"

typedef struct PvVariables PvVariables;

/* A call whose inputs have known shapes, and known values where the row needs them. Its outputs have been
 * inferred, and are not all empty. */
typedef struct
{
  PvOpContext context;
  PvProgram *program;
  const PvOperand *in;
  PvOperand *out;
  PvVariables *variables;
  guint64 seed;       /* for a random op that has none of its own */
  PvTensor *restored; /* for a variable: its value in a checkpoint, or NULL */
} PvLowering;

#define PV_ANY_OR_HANDLE (PV_ANY_RUNNABLE | PV_DTYPE_BIT (PV_DTYPE_RESOURCE))

/* The bits of PvOp.needs. */
#define PV_N_NUMBERED_INPUTS 31
#define PV_INPUT(index) (1u << (index))
#define PV_LAST_INPUT (1u << PV_N_NUMBERED_INPUTS)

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

/* One row of the table. */
struct PvOp
{
  const char *name; /* if it cannot be run, several may share the row, separated by spaces */
  PvInferFunc infer;
  const PvOpCost *cost; /* NULL for one operation on each element, which cannot be fused */
  PvLowerFunc lower;    /* NULL if we cannot run it */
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

  guint needs;           /* the inputs whose values decide the shapes or the lowering, as PV_INPUT() bits */
  const char *summary;   /* a line for the inspector, if it runs */
  const PvOpAttr *attrs; /* NULL, or ending in one without a name */
  gboolean shapes_late;  /* its lowering finds shapes that its inference cannot */
};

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

/* The op table: what we can work out about an op, and how to run it. Each family has a file of rows. */
#pragma once

#include "core/ops/pv-program.h"

typedef struct PvOp PvOp;

/* What is known about a tensor before a run. */
typedef struct
{
  PvDType dtype;
  PvShape shape;
} PvFact;

/* One node, with as many inputs as its op takes, each of the type that its op takes. */
typedef struct
{
  const PvOp *op;
  const PvNode *node;
  const PvFact *const *in;
  PvFact *out; /* with their types set, and their shapes unknown until inferred */
  guint n_in;
  guint n_out;
} PvCall;

/* A call in which every shape is known. */
typedef struct
{
  PvCall call;
  PvProgram *program;
  const PvOperand *in;
  PvOperand *out;
} PvLowering;

#define PV_DTYPE_BIT(dtype) (1u << (dtype))
#define PV_FLOATS (PV_DTYPE_BIT (PV_DTYPE_FLOAT32) | PV_DTYPE_BIT (PV_DTYPE_FLOAT64))
#define PV_NUMBERS (PV_FLOATS | PV_DTYPE_BIT (PV_DTYPE_INT32) | PV_DTYPE_BIT (PV_DTYPE_INT64))
#define PV_ANY_RUNNABLE (PV_NUMBERS | PV_DTYPE_BIT (PV_DTYPE_BOOL))

/* An attribute that the catalogue does not list, with the value that a new node gets. */
typedef struct
{
  const char *name;
  PvValue value;
  const char *choices; /* for a string: those allowed, separated by spaces */
} PvOpAttr;

struct PvOp
{
  const char *name;
  gboolean (*infer) (const PvCall *call, GError **error);
  gboolean (*lower) (const PvLowering *lowering, GError **error); /* NULL if we cannot run it */
  guint dtypes;          /* the types of its first output for which it runs */
  int code;              /* tells the functions that several rows share which op they serve */
  const char *summary;   /* a line for the inspector, if it runs */
  const PvOpAttr *attrs; /* NULL, or ending in one without a name */
};

typedef struct
{
  const char *title;
  const PvOp *ops;
} PvOpFamily;

/* Ends in one without a title. */
extern const PvOpFamily pv_op_families[];

#define PV_STRING_VALUE(text)                       \
  {                                                 \
    PV_VALUE_STRING, sizeof (text) - 1, .s = (text) \
  }

/* NULL if the table has no row for the op. */
const PvOp *pv_op_find (const char *name);

/* NULL unless the op's row lists that attribute. */
const PvOpAttr *pv_op_find_attr (const char *op, const char *attr);

/* Sets @error to "NODE (OP): ...". */
#define pv_call_fail(call, error, ...) pv_node_fail ((call)->node, error, PV_ERROR_SHAPE, __VA_ARGS__)

gboolean pv_infer_same (const PvCall *call, GError **error);

/* Each ends in a row without a name. */
extern const PvOp pv_source_ops[], pv_matrix_ops[], pv_nn_ops[], pv_activation_ops[], pv_arithmetic_ops[];

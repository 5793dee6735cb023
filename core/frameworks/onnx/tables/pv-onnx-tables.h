/* ONNX's ops and ONNX Runtime's kernels, which data/onnx describes. All of it is static. A type is a name
 * such as "float" or "seq(int64)". */
#pragma once

#include "core/ops/pv-op-def.h"

#define PV_ONNX_DEFAULT_DOMAIN "ai.onnx"

typedef enum
{
  PV_ONNX_SINGLE,
  PV_ONNX_OPTIONAL,
  PV_ONNX_VARIADIC, /* it takes all remaining values */
  PV_ONNX_MIXED,    /* it takes all remaining values, which may differ in type */
} PvOnnxArity;

/* An input or an output of an op. */
typedef struct
{
  const char *name;
  const char *type; /* a real one, or a variable */
  PvOnnxArity arity;
} PvOnnxSlot;

typedef struct
{
  const PvOnnxSlot *items;
  guint n;
} PvOnnxSlots;

/* The types that a variable or a slot may have. A list of these ends in one without a name. */
typedef struct
{
  const char *name;
  const char *const *types; /* ending in NULL */
} PvOnnxConstraint;

/* One version of an op. */
typedef struct
{
  int since; /* the opset that brought it */
  PvOnnxSlots inputs;
  PvOnnxSlots outputs;
  const PvOnnxConstraint *variables;
  guint64 expandable; /* a bit for each opset at which it can give way to its standard body */
  gboolean is_deprecated;
  PvOpDef def; /* its name has the domain in front, unless that is the default */
} PvOnnxSchema;

typedef struct
{
  int first; /* the versions of the op that it serves */
  int last;
  const PvOnnxConstraint *constraints;
  PvKernel memory; /* says which positions it keeps in host memory */
} PvOnnxKernel;

typedef struct
{
  const PvOnnxKernel *items;
  guint n;
} PvOnnxKernels;

typedef struct
{
  const char *domain;
  const char *name;
  const PvOnnxSchema *schemas; /* the oldest first */
  guint n_schemas;
  PvOnnxKernels cpu;
  PvOnnxKernels cuda;
} PvOnnxOp;

/* A version of an op, with the types that a node gives it. NULL stands for a value that is left out, and ""
 * for a type that is not known. */
typedef struct
{
  const PvOnnxSchema *schema;
  const char *const *inputs;
  const char *const *outputs;
  guint n_inputs;
  guint n_outputs;
} PvOnnxSignature;

/* Sorted by domain, and then by name. */
extern const PvOnnxOp pv_onnx_table[];
extern const guint pv_onnx_table_length;

/* Of the default domain. */
extern const int pv_onnx_latest_opset;

/* Of ONNX Runtime, such as "1.32.0". */
extern const char pv_onnx_release[];

/* The op of that @name in @domain; NULL if there is none. */
const PvOnnxOp *pv_onnx_find_op (const char *domain, const char *name);

/* The version that @self has at @opset; NULL if it has none, or a deprecated one. */
const PvOnnxSchema *pv_onnx_op_find_schema (const PvOnnxOp *self, gint64 opset);

/* The slot that takes the value at @position; NULL if there is none. */
const PvOnnxSlot *pv_onnx_slots_find (PvOnnxSlots self, guint position);

/* The one among @constraints for the variable or the slot @name; NULL if there is none. */
const PvOnnxConstraint *pv_onnx_find_constraint (const PvOnnxConstraint *constraints, const char *name);

/* Borrows the type that @self gives to the variable or the slot @name; NULL if it fills no such slot. */
const char *pv_onnx_signature_get_type (const PvOnnxSignature *self, const char *name);

/* Whether @self is a kernel for that version of its op. */
gboolean pv_onnx_kernel_serves (const PvOnnxKernel *self, const PvOnnxSchema *schema);

/* Whether the types of @signature meet the constraint. */
gboolean pv_onnx_constraint_holds (const PvOnnxConstraint *self, const PvOnnxSignature *signature);

/* The first of the kernels that fits @signature; NULL if none does. */
const PvOnnxKernel *pv_onnx_kernels_find (PvOnnxKernels self, const PvOnnxSignature *signature);

/* Whether @self, which may be NULL, wants the input at @position in host memory. */
gboolean pv_onnx_kernel_reads_on_host (const PvOnnxKernel *self, guint position);

/* Whether @self, which may be NULL, leaves the output at @position in host memory. */
gboolean pv_onnx_kernel_writes_on_host (const PvOnnxKernel *self, guint position);

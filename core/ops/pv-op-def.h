/* What a framework's registries say about an op and its kernels. data/catalogue has TensorFlow's. */
#pragma once

#include "core/graph/pv-graph.h"

/* data/catalogue/roles.tsv explains those from PV_ROLE_METADATA to PV_ROLE_CHANNELS_LAST. */
typedef enum
{
  PV_ROLE_STATEFUL = 1 << 0,
  PV_ROLE_EXEMPT = 1 << 1, /* may be on another device than the resources that it takes */
  PV_ROLE_DATASET = 1 << 2,
  PV_ROLE_HOST_OUTPUT = 1 << 3,
  PV_ROLE_METADATA = 1 << 4,
  PV_ROLE_IDENTITY = 1 << 5,
  PV_ROLE_FORWARDS = 1 << 6,
  PV_ROLE_TENSOR_LIST = 1 << 7,
  PV_ROLE_BOOKKEEPING = 1 << 8,
  PV_ROLE_ASSIGNMENT = 1 << 9,
  PV_ROLE_BARRIER = 1 << 10,
  PV_ROLE_CONSTANT = 1 << 11,
  PV_ROLE_PLACEHOLDER = 1 << 12,
  PV_ROLE_VARIABLE = 1 << 13,
  PV_ROLE_PARAMETER = 1 << 14,
  PV_ROLE_RESTORE = 1 << 15,
  PV_ROLE_INPUT = 1 << 16,
  PV_ROLE_CALL = 1 << 17,
  PV_ROLE_FLOW = 1 << 18,
  PV_ROLE_NEXT_ELEMENT = 1 << 19,
  PV_ROLE_HAS_BODIES = 1 << 20,
  PV_ROLE_CHANNELS_LAST = 1 << 21,

  /* It only stands for a value of the model, such as an input or a weight, and is kept where that is read.
   * The framework has no such node to place, so it cannot be pinned, and no log lists it. */
  PV_ROLE_VALUE = 1 << 22,
} PvRoles;

typedef struct
{
  const char *attr;
  guint64 dtypes;        /* a bit for each type allowed */
  const PvValue *others; /* the allowed values that are not types */
  guint n_others;
} PvConstraint;

typedef struct
{
  const char *label;
  const PvConstraint *constraints;
  guint n_constraints;
  int priority;
  guint64 host_inputs; /* a bit for each argument that it keeps in host memory */
  guint64 host_outputs;
} PvKernel;

typedef struct
{
  const char *device_type;
  const PvKernel *kernels;
  guint n_kernels;
} PvKernelSet;

typedef struct
{
  const char *name;
  PvPrototype prototype;
  const PvAttr *defaults;
  guint n_defaults;
  const PvKernelSet *kernel_sets;
  guint n_kernel_sets;
  PvRoles roles;
  const char *host_output_attr; /* the output is host-only if this holds the string type */
} PvOpDef;

typedef enum
{
  PV_KERNEL_NONE,         /* the device type has no kernel for the op */
  PV_KERNEL_MISMATCH,     /* it has, but none for these attributes */
  PV_KERNEL_ATTR_MISSING, /* a kernel depends on an attribute that the node lacks */
  PV_KERNEL_FOUND,
} PvKernelStatus;

typedef struct
{
  PvKernelStatus status;
  const PvKernel *kernel; /* when found; NULL for a function or an unknown op */
  const char *attr;       /* else the attribute at fault */
} PvKernelMatch;

/* All the ops of a framework, sorted by name. */
typedef struct
{
  const PvOpDef *defs;
  guint n_defs;
} PvCatalogue;

/* The op of that name, which is static; NULL if there is none. */
const PvOpDef *pv_catalogue_find (const PvCatalogue *self, const char *op);

/* Whether any op has a kernel that is for this type of device alone. */
gboolean pv_catalogue_knows_type (const PvCatalogue *self, const char *device_type);

/* Borrows the node's attribute or else its default; NULL if there is neither. @self may be NULL. */
const PvValue *pv_op_def_get_attr (const PvOpDef *self, const PvNode *node, const char *name);

/* The argument that an input or output of @node belongs to, and its place in that; NULL if there is none. */
const PvArg *pv_op_def_find_arg (const PvOpDef *self, const PvNode *node, gboolean is_output, guint port,
                                 guint *offset);

/* The number of tensors that @arg stands for in @node. */
guint pv_op_def_count_slots (const PvOpDef *self, const PvNode *node, const PvArg *arg);

/* The type of one output of @node; PV_DTYPE_UNKNOWN if it has no such output, or does not say. */
PvDType pv_op_def_get_output_type (const PvOpDef *self, const PvNode *node, guint port);

/* Whether the kernels of the set are for that type of device, or for any. */
gboolean pv_kernel_set_serves (const PvKernelSet *self, const char *device_type);

/* Whether the device type has a kernel for the op, for any attributes at all. */
gboolean pv_op_def_has_kernels (const PvOpDef *self, const char *device_type);

/* The kernel that suits the attributes of @node on that type of device, or why none does. */
PvKernelMatch pv_op_def_find_kernel (const PvOpDef *self, const PvNode *node, const char *device_type);

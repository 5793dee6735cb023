/* One node as the op table sees it: what is known of its inputs, and the means to read that with care. */
#pragma once

#include "core/graph/pv-graph.h"

/* Enough for the arithmetic of shapes, paddings and splits. */
#define PV_MAX_KNOWN_VALUES 64

/* An element that is not known. PV_UNKNOWN would not do: -1 is a common value. */
#define PV_NO_VALUE G_MININT64

typedef struct PvOp PvOp;
typedef struct PvTensorInfo PvTensorInfo;

/* What is known about a list of tensors, which is itself a scalar of type variant. */
typedef struct
{
  PvShape element;      /* what holds for all its elements */
  gint64 length;        /* or PV_UNKNOWN */
  gboolean is_unfilled; /* it has been given no element yet, so @element is only what was declared */
} PvListFact;

/* What is known about a tensor before a run. */
struct PvTensorInfo
{
  PvDType dtype;
  PvDType held_dtype; /* of the value behind a handle, or of a list's elements; else unknown */
  PvShape shape;
  const gint64 *values; /* of a small tensor of int32 or int64, or NULL */
  const double *reals;  /* of a small tensor of another type, with NAN for what is not known; or NULL */
  const PvValue
      *handle_shape;       /* for a handle: the shape of what is behind it, or a list of shapes; or NULL */
  const PvTensor *strings; /* the value of a constant of strings, or NULL */
  const PvListFact *list;  /* NULL unless it is a list */
};

/* Stands for an optional input that a node leaves out. It has no elements. */
extern const PvTensorInfo pv_absent_tensor;

/* The node has as many inputs as its op takes, each of the right type, and no list of them is empty. */
typedef struct
{
  const PvOp *op;
  const PvNode *node;
  const PvTensorInfo *const *in;
  PvTensorInfo *out; /* with their types set, and all else unknown until inferred */
  guint n_in;
  guint n_out;
  PvArena *arena; /* for the values of the outputs */
} PvOpContext;

/* The element at @index; PV_NO_VALUE if it is not known, or there is none. */
gint64 pv_tensor_info_get_value (const PvTensorInfo *self, gint64 index);

/* Whether the shape and all the elements are known. */
gboolean pv_tensor_info_is_known (const PvTensorInfo *self);

/* The element at @index as a dimension: PV_UNKNOWN unless it is known and not negative. */
gint64 pv_tensor_info_get_size (const PvTensorInfo *self, gint64 index);

/* The shape of one component of what is behind a handle. */
PvShape pv_tensor_info_get_handle_shape (const PvTensorInfo *self, guint index);

/* The bytes of the tensor, of a list's elements, or of a constant's strings; PV_UNKNOWN if they are not
 * known. */
gint64 pv_tensor_info_get_bytes (const PvTensorInfo *self);

/* Makes @self a handle of a value of that @shape. */
void pv_tensor_info_set_held (PvTensorInfo *self, const PvShape *shape, PvArena *arena);

/* Keeps only what holds for @other too, as where two branches meet. That is never the values. */
void pv_tensor_info_relax (PvTensorInfo *self, const PvTensorInfo *other, PvArena *arena);

/* Whether pv_tensor_info_relax() would leave the shapes in @self as they are. */
gboolean pv_tensor_info_covers (const PvTensorInfo *self, const PvTensorInfo *other);

/* Gives @self room in @arena for its values, all unknown, and returns that. NULL if its type or its shape
 * rule that out. */
gint64 *pv_tensor_info_add_values (PvTensorInfo *self, PvArena *arena);

/* Makes @self describe the constant @tensor, which has to outlive it. Its values are allocated in @arena. */
void pv_tensor_info_set_tensor (PvTensorInfo *self, const PvTensor *tensor, PvArena *arena);

/* Gives @self, which has the shape of @tensor, its elements if they are few: as values or else as reals. */
void pv_tensor_info_set_elements (PvTensorInfo *self, const PvTensor *tensor, PvArena *arena);

/* Borrows what is known of an optional @input; NULL if the node leaves it out. */
const PvTensorInfo *pv_op_context_find_input (const PvOpContext *self, guint input);

/* Sets @error to "NODE (OP): ...". */
#define pv_op_context_fail(context, error, ...) \
  pv_node_fail ((context)->node, error, PV_ERROR_SHAPE, __VA_ARGS__)
#define pv_op_context_refuse(context, error, ...) \
  pv_node_fail ((context)->node, error, PV_ERROR_UNSUPPORTED, __VA_ARGS__)

/* The value of an attribute that the op's row lists, or its default. It is borrowed, and
 * pv_op_context_check_attrs() has vouched for its kind. */
const PvValue *pv_op_context_get_attr (const PvOpContext *self, const char *name);

/* Whether the string attribute @name, which the row lists, is @text. */
gboolean pv_op_context_attr_is (const PvOpContext *self, const char *name, const char *text);

/* Fails unless each attribute that the row lists is of its kind and among its choices, and is there if it is
 * required. */
gboolean pv_op_context_check_attrs (const PvOpContext *self, GError **error);

/* Sets @shape to the one shape that all inputs must have, and fails if they differ. */
gboolean pv_op_context_merge_inputs (const PvOpContext *self, PvShape *shape, GError **error);

/* The shape in an attribute, or one of a list of them. Unknown if there is none. @value may be NULL. */
PvShape pv_value_get_shape (const PvValue *value, guint index);

/* Sets @shape to that of @input, and fails unless it can have @rank. The error calls the input @what. */
gboolean pv_op_context_read_ranked (const PvOpContext *self, guint input, const char *what, int rank,
                                    PvShape *shape, GError **error);

/* Sets @shape to the one that the values of @input spell, and fails if they can spell none. */
gboolean pv_op_context_read_shape (const PvOpContext *self, guint input, PvShape *shape, GError **error);

/* Sets @value to the single value of @input, or to PV_NO_VALUE. It fails if the input is not one number, and
 * calls it @what. */
gboolean pv_op_context_read_scalar (const PvOpContext *self, guint input, const char *what, gint64 *value,
                                    GError **error);

/* Turns @value, which counts from the end if it is negative, into an axis below @rank. The result is
 * PV_UNKNOWN if either is not known. */
gboolean pv_op_context_find_axis (const PvOpContext *self, gint64 value, int rank, int *axis, GError **error);

/* Sets @axis to the one below @rank that the single value of @input names, or to PV_UNKNOWN. A negative value
 * counts from the end. */
gboolean pv_op_context_read_axis (const PvOpContext *self, guint input, int rank, int *axis, GError **error);

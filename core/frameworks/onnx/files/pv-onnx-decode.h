/* Tensors, types and attributes, from messages that have been checked. What they hold is allocated in @arena.
 */
#pragma once

#include "core/base/pv-arena.h"
#include "core/frameworks/onnx/tables/pv-onnx-proto.h"

/* What a file says of a value. */
typedef struct
{
  const char *type; /* interned; "" if it is not given */
  PvShape shape;
  const char *dim_names[PV_MAX_RANK]; /* NULL for a dimension without a name */
  PvTensor *tensor;                   /* of a small constant whose elements we can read; else NULL */
  const char *location;               /* of a constant in another file; else NULL */
} PvOnnxDeclaration;

#define PV_ONNX_UNDECLARED ((PvOnnxDeclaration){ .type = "", .shape = PV_SHAPE_UNKNOWN })

/* A copy of the text of @wire. */
const char *pv_onnx_copy_text (PvWire wire, PvArena *arena);

/* The value under @key among the entries that have that field @number in @message; empty if there is none. */
PvWire pv_onnx_look_up (PvWire message, guint number, const char *key);

/* What the TypeProto @type declares. */
PvOnnxDeclaration pv_onnx_decode_type (PvWire type, PvArena *arena);

/* What the TensorProto @tensor holds. */
PvOnnxDeclaration pv_onnx_decode_tensor (PvWire tensor, PvArena *arena);

/* What the SparseTensorProto @sparse stands for. */
PvOnnxDeclaration pv_onnx_decode_sparse_tensor (PvWire sparse, PvArena *arena);

/* What a Constant with the AttributeProto @attr gives. */
PvOnnxDeclaration pv_onnx_decode_constant (PvWire attr, PvArena *arena);

/* A copy of the elements that the TensorProto @tensor has in itself, as a PvTensor of @dtype holds them. The
 * caller owns it. */
GBytes *pv_onnx_dup_elements (PvWire tensor, PvDType dtype);

/* The same for an AttributeProto with strings or a list of numbers; NULL for any other. */
GBytes *pv_onnx_dup_listed_elements (PvWire attr, PvDType dtype);

/* The value of the AttributeProto @attr. A type, and a tensor that is not small, become the name of their
 * type. A graph is left to the caller. */
PvValue pv_onnx_decode_attr (PvWire attr, PvArena *arena);

/* A value of the string @text, which it borrows. */
PvValue pv_onnx_string_value (const char *text);

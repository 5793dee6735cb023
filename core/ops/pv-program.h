/* Ops lowered to primitives: a list of instructions, each of which fills one buffer. */
#pragma once

#include "core/graph/pv-graph.h"
#include "core/ops/pv-primitive.h"

typedef struct
{
  guint node; /* which needs it */
  guint device;
  gsize size;
  PvTensor *initial; /* what it holds from the start, if no instruction fills it */
} PvBuffer;

typedef struct
{
  guint node;
  guint in[PV_MAX_OPERANDS];
  guint n_in;
  guint out;

  /* Either a copy of @sent to another device, or a primitive. */
  gboolean is_transfer;
  PvEndpoint sent;
  PvPrimitive primitive;
} PvInstruction;

/* A buffer, seen as a tensor. Several may share one buffer. */
typedef struct
{
  guint buffer;
  PvDType dtype;
  PvShape shape;
} PvOperand;

typedef struct
{
  GArray *buffers;
  GArray *instructions; /* in an order in which they can run */

  /* For whom, and where, the functions below emit. */
  guint node;
  guint device;
} PvProgram;

PvProgram *pv_program_new (void);
void pv_program_free (PvProgram *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProgram, pv_program_free)

#define pv_program_get_buffer(self, index) (&g_array_index ((self)->buffers, PvBuffer, index))
#define pv_program_get_instruction(self, index) (&g_array_index ((self)->instructions, PvInstruction, index))

/* Each emits an instruction, unless the result is empty, and returns the result. Shapes are known and fit. */
PvOperand pv_emit_constant (PvProgram *self, PvTensor *tensor);
PvOperand pv_emit_transfer (PvProgram *self, PvEndpoint tensor, const PvOperand *source);
PvOperand pv_emit_unary (PvProgram *self, PvUnary unary, const PvOperand *x); /* sets the count */
PvOperand pv_emit_binary (PvProgram *self, PvBinaryOp op, const PvOperand *a, const PvOperand *b);
PvOperand pv_emit_gemm (PvProgram *self, const PvGemm *gemm, const PvOperand *a, const PvOperand *b);

/* Leaves @axis with a size of 1. */
PvOperand pv_emit_reduce (PvProgram *self, PvBinaryOp op, const PvOperand *x, int axis);

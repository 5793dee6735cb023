/* Ops lowered to primitives: a list of instructions for the devices, with explicit copies between them. */
#pragma once

#include "core/graph/pv-graph.h"
#include "core/program/pv-primitive.h"

/* No memory is that large, and the sizes of any number of buffers can be added up. */
#define PV_MAX_BUFFER_SIZE (G_GINT64_CONSTANT (1) << 44)

/* All who fill a buffer come before all who read it. */
typedef struct
{
  guint node; /* which needs it */
  guint device;
  gsize size;
  gboolean varies;      /* from run to run of the program; else it is filled once, in the set-up */
  gboolean is_imported; /* it is filled before the program runs */
  gboolean is_exported; /* it is needed after the program has run */
  guint replaced;       /* an imported buffer whose memory it may take over; or PV_NONE */
  PvTensor *constant;   /* what is uploaded into it once; or NULL. The program has a reference. */
} PvBuffer;

/* A buffer, seen as a tensor. Several may share one buffer. */
typedef struct
{
  guint buffer;
  PvDType dtype;
  PvShape shape;
} PvOperand;

/* Stands where there is no operand. */
#define PV_NO_OPERAND ((PvOperand){ .buffer = PV_NONE })

/* A handle has the index of its resource in place of a buffer. */
static inline gboolean
pv_operand_has_buffer (const PvOperand *self)
{
  return self->buffer != PV_NONE && self->dtype != PV_DTYPE_RESOURCE;
}

typedef enum
{
  PV_INSTRUCTION_LAUNCH,
  PV_INSTRUCTION_UPLOAD,   /* a constant or a feed, from the host */
  PV_INSTRUCTION_DOWNLOAD, /* a result, to the host */
  PV_INSTRUCTION_SEND,     /* fills a buffer of another device */
  PV_INSTRUCTION_AWAIT,    /* waits until its operand has been sent */
} PvInstructionKind;

typedef struct
{
  PvInstructionKind kind;
  guint node;
  GSList *fused; /* the other nodes whose work it does, as pointers */
  guint device;
  gboolean is_once; /* it belongs to the set-up, not to each step */
  guint in[PV_MAX_OPERANDS];
  guint n_in;
  guint out; /* PV_NONE if it fills no buffer */
  union
  {
    PvPrimitive primitive;
    PvTensor *uploaded;
    PvEndpoint sent; /* with PV_CONTROL, only the news that the node has run */
    guint result;
  };
} PvInstruction;

/* A tensor that each step hands back. */
typedef struct
{
  PvOperand operand;
  guint fetch; /* its index among the results of the step */
} PvResult;

typedef struct
{
  GArray *buffers;
  GArray *instructions; /* in an order in which they can run */
  GArray *results;

  /* For whom, and where, instructions are being added. */
  guint node;
  guint device;

  /*< private >*/
  GPtrArray *tensors;
} PvProgram;

/* An empty program, owned by the caller. */
PvProgram *pv_program_new (void);
void pv_program_free (PvProgram *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProgram, pv_program_free)

#define pv_program_get_buffer(self, index) (&g_array_index ((self)->buffers, PvBuffer, index))
#define pv_program_get_instruction(self, index) (&g_array_index ((self)->instructions, PvInstruction, index))
#define pv_program_get_result(self, index) (&g_array_index ((self)->results, PvResult, index))

/* Adds a buffer that nothing fills yet, for the current node and device. */
PvOperand pv_program_add_buffer (PvProgram *self, PvDType dtype, const PvShape *shape);

/* Adds an instruction that reads the buffer @in and fills @out, either of which may be PV_NONE. The result is
 * borrowed, and valid until the next one is added. */
PvInstruction *pv_program_add (PvProgram *self, PvInstructionKind kind, guint in, guint out);

/* Adds a buffer that is filled with @tensor, to which the program keeps a reference. */
PvOperand pv_program_add_constant (PvProgram *self, PvTensor *tensor);

/* Has each step download @operand, as its result with the index @fetch. */
void pv_program_add_result (PvProgram *self, const PvOperand *operand, guint fetch);

/* Whether @instruction may write its output over the @buffer, if nothing reads that afterwards. */
gboolean pv_program_can_overwrite (const PvProgram *self, const PvInstruction *instruction, guint buffer);

/* Moves all that depends on nothing that varies into the set-up. */
void pv_program_find_constants (PvProgram *self);

/* How many operands name each buffer: an array by buffer, which the caller frees with g_free(). */
guint *pv_program_count_readers (const PvProgram *self);

/* Roughly how many elements the instruction has to touch, counting each as often as it does. */
double pv_program_estimate_work (const PvProgram *self, const PvInstruction *instruction);

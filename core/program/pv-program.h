/* Ops lowered to primitives: a list of instructions for the devices, with explicit copies between them. */
#pragma once

#include "core/graph/pv-graph.h"
#include "core/program/pv-primitive.h"

/* No memory is that large, and the sizes of any number of buffers can be added up. */
#define PV_MAX_BUFFER_SIZE (G_GINT64_CONSTANT (1) << 44)

/* All who fill a buffer come before all who read it, except that a variable is filled again at the end. */
typedef struct
{
  guint node; /* which needs it */
  guint device;
  gsize size;
  gboolean varies;      /* from step to step; else it is filled once, in the set-up */
  gboolean is_variable; /* it carries a value from each step to the next */
} PvBuffer;

/* A buffer, seen as a tensor. Several may share one buffer. */
typedef struct
{
  guint buffer;
  PvDType dtype;
  PvShape shape;
} PvOperand;

/* What a function gives in place of an operand when its precondition fails. */
#define PV_NO_OPERAND ((PvOperand){ .buffer = PV_NONE })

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
  gboolean initialises; /* it serves to give a variable its first value */
  gboolean is_once;     /* it belongs to the set-up, not to each step */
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
  guint node;
  PvTensor *assumed; /* unless NULL, the shapes in the program hold only while it has this value */
} PvResult;

typedef struct
{
  GArray *buffers;
  GArray *instructions; /* in an order in which they can run */
  GArray *results;

  /* For whom, and where, instructions are being added. */
  guint node;
  guint device;
  gboolean initialises;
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

/* Has each step download @operand, and returns its index among the results. */
guint pv_program_add_result (PvProgram *self, const PvOperand *operand);

/* Moves all that depends on no feed, random number or changing variable into the set-up. */
void pv_program_find_constants (PvProgram *self);

/* How many operands name each buffer: an array by buffer, which the caller frees with g_free(). */
guint *pv_program_count_readers (const PvProgram *self);

/* Roughly how many elements the instruction has to touch, counting each as often as it does. */
double pv_program_estimate_work (const PvProgram *self, const PvInstruction *instruction);

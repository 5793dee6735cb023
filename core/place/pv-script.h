/* A placed step as a list of statements, in the order in which a run does them. Each framework writes its own
 * control flow in these terms, and the executor knows no other.
 *
 * A value is made by one statement, and lies on one device. It is *dead* if a switch has gone the other way.
 * A statement that reads or awaits a dead value is passed over, and its outputs are dead too. */
#pragma once

#include "core/place/pv-step.h"

typedef enum
{
  PV_STATEMENT_OP,
  PV_STATEMENT_FEED,
  PV_STATEMENT_FETCH,
  PV_STATEMENT_PASS,   /* each output is the input of the same index */
  PV_STATEMENT_READ,   /* gives the value of the variable that its input refers to */
  PV_STATEMENT_COPY,   /* brings its input to another device */
  PV_STATEMENT_SWITCH, /* its first input picks the one output that lives. That is its second input, or else
                          news. */
  PV_STATEMENT_MERGE,  /* gives the first of its inputs that lives, and perhaps the index of that */

  /* A loop is these four, with any statements between them. */
  PV_STATEMENT_LOOP, /* its outputs are what goes round, and start as its inputs */
  PV_STATEMENT_TEST, /* leaves the loop unless its first input is true. Its outputs are then the other inputs.
                      */
  PV_STATEMENT_REPEAT, /* its inputs are what goes round next */
  PV_STATEMENT_END,
} PvStatementKind;

typedef struct
{
  const guint *items;
  guint n;
} PvValueList;

/* The values in @array, a GArray of guint. */
#define PV_VALUES_OF(array) ((PvValueList){ .items = (const guint *) (array)->data, .n = (array)->len })
#define PV_ONE_VALUE(value) ((PvValueList){ .items = (const guint[]){ value }, .n = 1 })

typedef struct
{
  PvStatementKind kind;
  guint node; /* of the placed graph. In a call that stays whole, it is that call. */
  guint device;
  gboolean is_in_loop;
  PvValueList in; /* PV_NONE stands for an input that is left out */
  PvValueList awaited;
  guint first_out; /* the outputs have the numbers from here on */
  guint n_out;
  guint news; /* the value that says only that it has run; PV_NONE if nothing awaits it */
  union
  {
    struct
    {
      const PvOp *op;
      const PvNode *written;
      PvTensor *restored; /* of a variable: its value in a checkpoint, or NULL */
    };
    PvFeed feed;
    guint fetch;     /* its index among the results */
    PvEndpoint sent; /* what a copy is of; with PV_CONTROL, only news */
    gboolean
        is_indexed; /* a switch takes the number of an output, and the last for any other. Else false is 0. */
    struct
    {
      guint start; /* the positions of a loop's first and last statement */
      guint end;
    };
  };
} PvStatement;

typedef struct
{
  PvDType dtype;   /* unknown for news */
  gboolean is_ref; /* it stands for a variable of that type */
  gboolean can_be_dead;
  gboolean is_invariant; /* it goes round a loop unchanged */
  guint device;
  guint maker;
  guint last_use; /* after this statement it is not needed; set when the script is finished */
} PvScriptValue;

typedef struct
{
  GArray *statements;
  GArray *values;
  guint n_fetches;

  /* For whom, and where, statements are being added. */
  guint node;
  guint device;
  guint pivot; /* a value that each of them awaits, or PV_NONE */

  PvArena *arena; /* for what its statements point to */

  /*< private >*/
  GArray *open_loops;
} PvScript;

/* A tensor of the step, read from a device: its own, or one that it is copied to. */
typedef struct
{
  PvEndpoint tensor;
  guint device;
} PvFetch;

/* An empty script, owned by the caller. It borrows the nodes and the tensors of its statements. */
PvScript *pv_script_new (void);
void pv_script_free (PvScript *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvScript, pv_script_free)

#define pv_script_get_statement(self, position) (&g_array_index ((self)->statements, PvStatement, position))
#define pv_script_get_value(self, value) (&g_array_index ((self)->values, PvScriptValue, value))

/* Adds a statement like @draft for the current node and device, with outputs of these @types. With NULL for
 * those, the outputs are like the last of its inputs. The result is valid until the next statement is added.
 */
PvStatement *pv_script_add (PvScript *self, PvStatement draft, const PvSlot *types);

/* Makes @value the next result of the step. */
void pv_script_add_fetch (PvScript *self, guint value);

/* The value that says that the statement at @position has run. */
guint pv_script_get_news (PvScript *self, guint position);

/* Adds a copy of @value to the current device, and returns its output. @sent is the tensor that it is known
 * as. */
guint pv_script_add_copy (PvScript *self, guint value, PvEndpoint sent);

/* Adds a statement that reads the variable behind @value if that is a reference, and returns what is read. */
guint pv_script_dereference (PvScript *self, guint value);

/* Starts a loop, and returns the first of the values that go round. */
guint pv_script_start_loop (PvScript *self, PvValueList initial, PvValueList awaited);

/* Adds the test of the innermost loop. @in is the condition and then the results, whose first output it
 * returns. */
guint pv_script_add_test (PvScript *self, PvValueList in);

/* Ends the innermost loop. */
void pv_script_end_loop (PvScript *self, PvValueList next);

/* Works out when each value is last used. Nothing may be added afterwards. */
void pv_script_finish (PvScript *self);

/* The inputs of @self and then what it awaits, by one index. */
static inline guint
pv_statement_get_read (const PvStatement *self, guint index)
{
  return index < self->in.n ? self->in.items[index] : self->awaited.items[index - self->in.n];
}

static inline guint
pv_statement_count_reads (const PvStatement *self)
{
  return self->in.n + self->awaited.n;
}

/* Whether @self is one of the four statements that make a loop. */
static inline gboolean
pv_statement_frames_loop (const PvStatement *self)
{
  return self->kind == PV_STATEMENT_LOOP || self->kind == PV_STATEMENT_TEST
         || self->kind == PV_STATEMENT_REPEAT || self->kind == PV_STATEMENT_END;
}

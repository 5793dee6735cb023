/* What the files that write a script share. One writer writes the step, and one more each body of a function
 * that stays whole. */
#pragma once

#include "core/frameworks/tensorflow/run/pv-frames.h"
#include "core/frameworks/tensorflow/run/pv-tf-script.h"

typedef struct
{
  PvScript *script;
  const PvGraph *library; /* the graph that has the functions */
  const PvTyping *typing;
  const PvGraph *graph;
  const PvStep *step;
  const PvOptimised *optimised; /* NULL in the body of a function */
  GHashTable *weights;          /* may be NULL */
  guint device;                 /* of a body */
  guint depth;                  /* of calls */

  PvFrames *frames;
  guint *values;        /* by tensor id; PV_NONE until it is written */
  guint *positions;     /* by node: of the statement whose news is the node's; PV_NONE if it has none */
  GHashTable *arrivals; /* from a value and a device to its copy there */
} PvWriter;

/* pv-tf-script.c */

/* Fills in the tables of a writer that has its other fields. It has to be cleared even if this fails. */
gboolean pv_writer_start (PvWriter *self, GError **error);
void pv_writer_clear (PvWriter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvWriter, pv_writer_clear)

/* Writes the members of a @frame. */
gboolean pv_writer_write_frame (PvWriter *self, guint frame, GError **error);

/* pv-tf-script-values.c: what statements read, and how it gets to their devices. */

/* Has the next statements be for @node, on its device. */
void pv_writer_turn_to (PvWriter *self, guint node);

/* Borrows the place for the value of @tensor on its own device. */
guint *pv_writer_locate (const PvWriter *self, PvEndpoint tensor);

/* @value on the current device. It is copied there once, and that copy is known as one of @tensor. */
guint pv_writer_bring (PvWriter *self, guint value, PvEndpoint tensor);

/* Sets @value to that of an @input of @node, on the current device. */
gboolean pv_writer_read_input (PvWriter *self, guint node, guint input, guint *value, GError **error);

/* A new array of guint with all the inputs of @node. */
GArray *pv_writer_read_inputs (PvWriter *self, guint node, GError **error);

/* Adds to @awaited, an array of guint, the news that @node has to wait for. */
void pv_writer_list_awaited (PvWriter *self, guint node, GArray *awaited);

/* Makes @value that of @tensor unless that is fed, and sends it to the devices of its consumers. */
void pv_writer_give (PvWriter *self, PvEndpoint tensor, guint value);

/* Gives the outputs of the latest statement as those of @node, and sends its news too. */
void pv_writer_conclude (PvWriter *self, guint node);

/* Forgets the copies that have been made from that @position of the script on. */
void pv_writer_forget_copies (PvWriter *self, guint position);

/* pv-tf-script-loops.c */

/* Writes the loop of a @frame. */
gboolean pv_writer_write_loop (PvWriter *self, guint frame, GError **error);

/* Whether @node is a Merge or a Switch that pv_writer_write_loop() writes. */
gboolean pv_writer_is_part_of_loop (const PvWriter *self, guint node);

/* Writes the test of the innermost loop, after its @condition, a LoopCond. */
gboolean pv_writer_write_test (PvWriter *self, guint condition, GError **error);

/* pv-tf-script-calls.c */

/* Whether @node runs functions that have not been expanded. */
gboolean pv_writer_is_call (const PvWriter *self, guint node);

/* Writes such a @node. */
gboolean pv_writer_write_call (PvWriter *self, guint node, GError **error);

static inline GArray *
pv_value_array_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint));
}

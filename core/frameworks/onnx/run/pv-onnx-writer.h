/* What the files that write a model's script share. A value is one of the script, and PV_NONE stands for
 * none. */
#pragma once

#include "core/frameworks/onnx/place/pv-onnx-placer.h"
#include "core/place/pv-script.h"

typedef struct
{
  PvScript *script;
  const PvOptimised *step;
  const PvTyping *typing;
  const PvGraph *graph;
  const PvOnnxFacts *facts;
  GHashTable *weights;
  guint host;

  guint *values;            /* by tensor id. A constant has none, but is written wherever it is read. */
  GHashTable *arrivals;     /* a tensor on a device, to its value there */
  GHashTable *copied_reads; /* an edge to its PvCopiedRead */
  GPtrArray *members;       /* by graph, an array of its nodes that are in the step, in order */
} PvOnnxWriter;

/* pv-onnx-script.c */

/* Writes the nodes of the main graph or of a subgraph, whose inputs have their values. */
gboolean pv_onnx_writer_write_graph (PvOnnxWriter *self, guint graph, GError **error);

/* pv-onnx-script-values.c */

/* Has statements be added for @node, and on its device. */
void pv_onnx_writer_turn_to (PvOnnxWriter *self, guint node);

/* Makes @value that of the output at @port of @node, unless that is fed. */
void pv_onnx_writer_give (PvOnnxWriter *self, guint node, guint port, guint value);

/* The value of @tensor on @device; PV_NONE if it has none yet. */
guint pv_onnx_writer_bring (PvOnnxWriter *self, PvEndpoint tensor, guint device);

/* @value, which need be no tensor of the graph, on @device. */
guint pv_onnx_writer_move (PvOnnxWriter *self, guint value, guint device);

/* Sets @value to that of an @input of @node on @device, after the copy that ONNX Runtime would make for it.
 * With PV_NONE for the device, the value stays wherever that leaves it. An input that is left out has no
 * value. */
gboolean pv_onnx_writer_read (PvOnnxWriter *self, guint node, guint input, guint device, guint *value,
                              GError **error);

/* Forgets what has been brought by the statements from @position on, which may not have run. */
void pv_onnx_writer_forget (PvOnnxWriter *self, guint position);

/* Adds a scalar constant on the current device. */
guint pv_onnx_writer_add_scalar (PvOnnxWriter *self, PvDType dtype, double number);

/* Adds an @op of ONNX's that the current node needs, and returns its one output. @attrs end in one without a
 * name, or are NULL. */
guint pv_onnx_writer_add_op (PvOnnxWriter *self, const char *op, const PvAttr *attrs, PvValueList in,
                             PvDType dtype);

/* pv-onnx-script-flow.c */

/* Writes an If, a Loop or a Scan with its subgraphs. */
gboolean pv_onnx_writer_write_flow (PvOnnxWriter *self, guint owner, GError **error);

/* The values of a placed model and their readers, as ONNX Runtime has them before it adds copies. They differ
 * from the graph's tensors and edges: it duplicates some, adds casts around others, and then removes casts
 * again.
 *
 * A *side* is the device in whose memory a value is written or read. */
#pragma once

#include "core/frameworks/onnx/place/pv-onnx-placer-private.h"

typedef enum
{
  PV_ONNX_VALUE_WRITTEN, /* by a node of its graph */
  PV_ONNX_VALUE_ENTERS,  /* as an input, or from a graph around its own */
  PV_ONNX_VALUE_STORED,
} PvOnnxValueOrigin;

/* A value as one graph sees it. Indices are PV_NONE where there is nothing to point to. */
typedef struct
{
  PvEndpoint tensor; /* whose name it has */
  const char *type;
  PvOnnxValueOrigin origin;
  guint side; /* of one that is written */
  gboolean is_result;
  gboolean is_captured; /* a subgraph reads it */
  guint first_read;
  guint outer;       /* the value that it stands for in a subgraph */
  guint widened;     /* its copy in float, which the nodes on the CPU share */
  guint replacement; /* once its Cast has been removed */
} PvOnnxValue;

typedef struct
{
  const PvEdge *edge; /* NULL if the graph has none for it */
  guint value;
  guint side;
  guint cast; /* that reads */
  guint next; /* of the same value */
  gboolean is_removed;
} PvOnnxRead;

typedef struct
{
  guint node; /* PV_NONE for one that ONNX Runtime has added */
  guint device;
  guint read;
  guint output;
  gint64 rank; /* those of a lower one are visited first */
} PvOnnxCast;

typedef struct
{
  PvOnnxPlacer *placer;
  GArray *values; /* PvOnnxValue; the first are the graph's tensors, by id */
  GArray *reads;  /* PvOnnxRead */
  GArray *casts;  /* PvOnnxCast */

  /*< private >*/
  GHashTable *captured;
} PvOnnxFlow;

#define pv_onnx_flow_get_value(self, index) (&g_array_index ((self)->values, PvOnnxValue, index))
#define pv_onnx_flow_get_read(self, index) (&g_array_index ((self)->reads, PvOnnxRead, index))
#define pv_onnx_flow_get_cast(self, index) (&g_array_index ((self)->casts, PvOnnxCast, index))

/* Declares @read, and sets it to the index of each read of @value, removed ones too. */
#define PV_ONNX_FOR_EACH_READ(read, self, value)                                       \
  for (guint read = pv_onnx_flow_get_value (self, value)->first_read; read != PV_NONE; \
       read = pv_onnx_flow_get_read (self, read)->next)

/* The flow of the nodes that @placer has given devices to. The caller owns it. */
PvOnnxFlow *pv_onnx_flow_new (PvOnnxPlacer *placer);
void pv_onnx_flow_free (PvOnnxFlow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvOnnxFlow, pv_onnx_flow_free)

/* Makes all that reads the value @old read @replacement. */
void pv_onnx_flow_replace (PvOnnxFlow *self, guint old, guint replacement);

/* Borrows the value that has the data of @value, behind subgraphs and removed casts. */
const PvOnnxValue *pv_onnx_flow_trace (const PvOnnxFlow *self, guint value);

/* pv-onnx-casts.c: removes the casts in a row that ONNX Runtime removes even with optimisation off. */
void pv_onnx_remove_casts (PvOnnxFlow *self);

/* pv-onnx-copies.c: lists the copies in the placement, and gives the nodes that stand for values their
 * devices. */
void pv_onnx_add_copies (const PvOnnxFlow *self);

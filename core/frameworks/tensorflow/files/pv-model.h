/* TensorFlow's files that hold graphs: GraphDef, MetaGraph, SavedModel, RunMetadata and TensorBoard's events.
 */
#pragma once

#include "core/formats/pv-json.h"
#include "core/frameworks/tensorflow/files/pv-graphdef.h"
#include "core/frameworks/tensorflow/files/pv-tf-format.h"

/* One of the graphs in a file. */
typedef struct
{
  char *name; /* a meta graph's tags, joined by commas, or what an event file calls it */
  PvProto *proto;
  PvWire graph_def;
  PvWire meta_graph; /* empty if there is none */
} PvModelGraph;

typedef struct
{
  GArray *graphs; /* PvModelGraph; the one that most people want comes first */

  /*< private >*/
  GPtrArray *protos;
} PvModel;

/* Any thread. A new model, which may have no graphs. Errors begin with the line or byte, and so do the
 * sentences about skipped fields that go into @notes, unless that is NULL. */
PvModel *pv_model_parse (GBytes *content, PvTfFormat kind, GPtrArray *notes, PvProgressSink *progress,
                         GError **error);
void pv_model_free (PvModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvModel, pv_model_free)

/* The graph called @name, or the first if that is NULL. It belongs to @self. Tags may be in any order. */
const PvModelGraph *pv_model_find_graph (const PvModel *self, const char *name, GError **error);

/* A new array of the names of the graphs, ending in NULL. */
GStrv pv_model_dup_graph_names (const PvModel *self);

/* A new object: {SIGNATURE: {"inputs": {KEY: TENSOR}, "outputs": {KEY: TENSOR}}}, sorted by name. */
json_t *pv_model_graph_dup_signatures (const PvModelGraph *self);

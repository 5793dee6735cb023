/* TensorFlow's files as the source of a document. Any thread. */
#pragma once

#include "core/document/pv-source.h"
#include "core/frameworks/tensorflow/files/pv-tf-format.h"

#define PV_SAVED_MODEL_BINARY "saved_model.pb"
#define PV_SAVED_MODEL_TEXT "saved_model.pbtxt"

/* By PvTfFormat. */
extern const PvFormat pv_tf_formats[];

/* Fills in the format, the graph and the signatures of @self from its content. @graph_name chooses among
 * several graphs, and may be NULL. @notes gains sentences on what was skipped. */
gboolean pv_tf_read_source (PvSource *self, const char *graph_name, GPtrArray *notes,
                            PvProgressSink *progress, GError **error);

/* The format that the source of @graph probably has, judged without reading the file. */
const PvFormat *pv_tf_guess_format (const PvSource *self, const PvGraph *graph);

/* A new array of the paths that go with the source's graph: its checkpoint, and a SavedModel's other parts.
 * They need not exist. */
GPtrArray *pv_tf_list_companions (const PvSource *self);

/* A new string that changes when the source's weights do; NULL if it has no checkpoint that can be read. */
char *pv_tf_dup_weights_digest (const PvSource *self);

/* Whether the source is a file of that kind. @self may be NULL. */
gboolean pv_source_has_format (const PvSource *self, PvTfFormat format);

/* Whether the source is a SavedModel. @self may be NULL. */
gboolean pv_source_is_saved_model (const PvSource *self);

/* The kind of a source that is one of TensorFlow's files. */
PvTfFormat pv_source_get_tf_format (const PvSource *self);

/* A new copy of the prefix of the checkpoint that goes with the source; NULL if none can. @self may be NULL.
 */
char *pv_source_dup_checkpoint (const PvSource *self);

/* The names of the files and folders that go with a SavedModel's graph. It ends in NULL. */
extern const char *const pv_saved_model_companions[];

/* A new copy of the path of a SavedModel's folder; NULL unless @source is a SavedModel in a folder. */
char *pv_saved_model_dup_folder (const PvSource *source);

/* Whether the file at @path is called as a SavedModel's graph is. */
gboolean pv_saved_model_is_graph_name (const char *path);

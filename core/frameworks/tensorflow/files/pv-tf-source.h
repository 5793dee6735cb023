/* TensorFlow's files as the source of a document. Any thread. */
#pragma once

#include "core/document/pv-source.h"
#include "core/frameworks/tensorflow/files/pv-tf-format.h"

#define PV_SAVED_MODEL_BINARY "saved_model.pb"
#define PV_SAVED_MODEL_TEXT "saved_model.pbtxt"

/* By PvTfFormat. */
extern const PvFormat pv_tf_formats[];

/* PvFrameworkReading describes these four. */
gboolean pv_tf_read_source (PvSource *self, const char *graph_name, GPtrArray *notes,
                            PvProgressSink *progress, GError **error);
const PvFormat *pv_tf_guess_format (const PvSource *self, const PvGraph *graph);
GPtrArray *pv_tf_list_companions (const PvSource *self);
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

/* The folder that has those; NULL unless @source is a SavedModel in a folder. The caller's. */
char *pv_saved_model_dup_folder (const PvSource *source);

/* Whether the file at @path is called as a SavedModel's graph is. */
gboolean pv_saved_model_is_graph_name (const char *path);

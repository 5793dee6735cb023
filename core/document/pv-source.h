/* The file that a graph was read from: where its weights are, what it is written back into, and what is
 * reloaded. */
#pragma once

#include "core/frameworks/pv-framework.h"

/* Immutable once it is shared. Paths are absolute. */
struct PvSource
{
  const PvFramework *framework; /* that reads it */
  const PvFormat *format;
  char *location;     /* the file or folder that was opened; NULL if it was neither */
  char *path;         /* the file with the graph; NULL if that is a pipe, or is not known */
  char *graph_name;   /* which of its graphs; NULL if it can hold only one */
  json_t *signatures; /* {SIGNATURE: {"inputs": {KEY: TENSOR}, "outputs": {KEY: TENSOR}}}, or NULL */

  /* NULL unless the file has been read. A saved document reads it only if it may have weights. */
  GBytes *content;
  GStrv graph_names;
  PvGraph *graph;

  /* What a saved document remembers. Each may be NULL. */
  char *nearby;  /* the same as @location, but found by the way from the document */
  char *digest;  /* of the graph; see pv_source_get_digest() */
  char *weights; /* the same for the checkpoint */

  /* What the search for a document's model came to. Each may be NULL. */
  char *loss;    /* why the model has not been found */
  char *caution; /* how the one that has been found may differ from the one that was read */
};

/* Of a file that a PvGraphReader has read. */
extern const PvFormat pv_foreign_format;

/* Fails on an empty file, and on one that we know but do not read, with what to do instead. */
gboolean pv_source_check_content (GBytes *content, const char *path, GError **error);

/* Any thread. @location and @path may be NULL, and so may @graph_name and @progress. @content is no JSON. */
PvSource *pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
                         GPtrArray *notes, PvProgressSink *progress, GError **error);

/* Any thread. The same for a file or a folder that is yet to be read. */
PvSource *pv_source_read (const char *location, const char *graph_name, GPtrArray *notes,
                          PvProgressSink *progress, GError **error);

/* Any thread. The source as it is now, which in a folder of versions is the newest. */
PvSource *pv_source_read_again (const PvSource *self, const char *graph_name, GPtrArray *notes,
                                PvProgressSink *progress, GError **error);
PvSource *pv_source_ref (PvSource *self);
void pv_source_unref (PvSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSource, pv_source_unref)

/* Any thread. Of the graph in the file, worked out when it is first asked for. NULL if it is not known. */
const char *pv_source_get_digest (const PvSource *self);

/* pv-source-json.c. @document_path, which may be NULL, is that of the document that holds the JSON. A source
 * with no location has none. */
json_t *pv_source_to_json (const PvSource *self, const char *document_path);

/* A new source that has not been read. @graph is the document's own. */
PvSource *pv_source_from_json (json_t *json, const PvGraph *graph, const char *document_path, GError **error);

/* The functions below take a NULL @self. */

/* Whether users know it by the folder that holds it. */
gboolean pv_source_is_folder (const PvSource *self);

/* Whether a document of it is not complete in itself, since the file may have weights and more beside it. */
gboolean pv_source_is_model (const PvSource *self);

/* The one for serving, or else the first that has outputs; NULL if there is none. */
const char *pv_source_get_usual_signature (const PvSource *self);

/* A new array of the names of the tensors that a signature gives out; NULL if there is no such signature. */
GPtrArray *pv_source_dup_outputs (const PvSource *self, const char *signature);

/* The one whose outputs are just these @targets; NULL if there is none. */
const char *pv_source_find_signature (const PvSource *self, const GPtrArray *targets);

/* The tensor that a signature has under @key among its "inputs" or its "outputs"; NULL if there is none. */
const char *pv_source_look_up (const PvSource *self, const char *signature, const char *side,
                               const char *key);

/* The key under which a signature has @tensor among its inputs; NULL if there is none. */
const char *pv_source_find_input_key (const PvSource *self, const char *signature, const char *tensor);

/* A path beside it, without an extension: "model-placed". NULL if it has no location. */
char *pv_source_dup_name_for_copy (const PvSource *self);

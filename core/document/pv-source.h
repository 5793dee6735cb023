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
  char *weights; /* the digest of the checkpoint */

  /* What the search for a document's model came to. Each may be NULL. */
  char *loss;    /* why the model has not been found */
  char *caution; /* how the one that has been found may differ from the one that was read */
};

/* Of a file that a PvGraphReader has read. */
extern const PvFormat pv_foreign_format;

/* Fails on an empty file, and on one that we know but do not read, with what to do instead. */
gboolean pv_source_check_content (GBytes *content, const char *path, GError **error);

/* Any thread. A new source from the @content of a file, which is no JSON. @location, @path, @graph_name and
 * @progress may be NULL. */
PvSource *pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
                         GPtrArray *notes, PvProgressSink *progress, GError **error);

/* Any thread. A new source from the file or folder at @location. @graph_name and @progress may be NULL. */
PvSource *pv_source_read (const char *location, const char *graph_name, GPtrArray *notes,
                          PvProgressSink *progress, GError **error);

/* Any thread. A new source from the place of @self as it is now, which in a folder of versions is the newest.
 * @graph_name and @progress may be NULL. */
PvSource *pv_source_read_again (const PvSource *self, const char *graph_name, GPtrArray *notes,
                                PvProgressSink *progress, GError **error);

PvSource *pv_source_ref (PvSource *self);
void pv_source_unref (PvSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSource, pv_source_unref)

/* Any thread. The digest of the graph in the file, which the source owns and works out at the first call.
 * NULL if it is not known. */
const char *pv_source_get_digest (const PvSource *self);

/* A new absolute path: the folder from which the document at @document_path looks for its source. If the
 * document is a link, that is followed. Otherwise the links that lead to the folder stay in the path. */
char *pv_source_dup_document_folder (const char *document_path);

/* A new JSON object; NULL for a source with no location. @document_path, which may be NULL, is that of the
 * document that is to hold it. */
json_t *pv_source_to_json (const PvSource *self, const char *document_path);

/* A new source that has not been read. @graph is the document's own. */
PvSource *pv_source_from_json (json_t *json, const PvGraph *graph, const char *document_path, GError **error);

/* Whether its graph lies in a file that was made of the one that the user opened. @self may be NULL. */
gboolean pv_source_is_converted (const PvSource *self);

/* Whether users know the source by the folder that holds it. @self may be NULL. */
gboolean pv_source_is_folder (const PvSource *self);

/* Whether a document of the source is not complete in itself, since the file may have weights and more beside
 * it. @self may be NULL. */
gboolean pv_source_is_model (const PvSource *self);

/* The name of the signature for serving, or else of the first that has outputs; NULL if there is none. It is
 * borrowed. @self may be NULL. */
const char *pv_source_get_usual_signature (const PvSource *self);

/* A new array that owns the names of the tensors that @signature gives out; NULL if there is no such
 * signature. @self and @signature may be NULL. */
GPtrArray *pv_source_dup_outputs (const PvSource *self, const char *signature);

/* The name of the signature whose outputs are just @targets, an array of the names of tensors; NULL if there
 * is none. It is borrowed. @self may be NULL. */
const char *pv_source_find_signature (const PvSource *self, const GPtrArray *targets);

/* The tensor that @signature has under @key on that @side, which is "inputs" or "outputs"; NULL if there is
 * none. It is borrowed. @self and @signature may be NULL. */
const char *pv_source_look_up (const PvSource *self, const char *signature, const char *side,
                               const char *key);

/* The key under which @signature has @tensor on that @side; NULL if there is none. It is borrowed. @self
 * and @signature may be NULL. */
const char *pv_source_find_key (const PvSource *self, const char *signature, const char *side,
                                const char *tensor);

/* A new path beside the source, without an extension: "model-placed". NULL if @self is NULL or has no
 * location. */
char *pv_source_dup_name_for_copy (const PvSource *self);

/* The file that a graph was read from: where its weights are, what it is written back into, and what is
 * reloaded. */
#pragma once

#include "core/formats/pv-model.h"

/* Immutable. */
typedef struct
{
  char *location;     /* the file or folder that was opened, absolute; NULL if it was neither */
  char *graph_name;   /* which of its graphs; NULL if it can hold only one */
  json_t *signatures; /* as pv_model_graph_dup_signatures() gives them */

  /* A saved document has only the above. */
  char *path;
  GBytes *content;
  PvFormat format;
  GStrv graph_names;
  PvGraph *graph;
} PvSource;

/* Any thread. @location and @path may be NULL, and so may @graph_name and @watch. @content is no JSON. */
PvSource *pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
                         GPtrArray *notes, PvWatch *watch, GError **error);

/* Any thread. The source as its file is now. */
PvSource *pv_source_read_again (const PvSource *self, const char *graph_name, GPtrArray *notes,
                                PvWatch *watch, GError **error);
PvSource *pv_source_ref (PvSource *self);
void pv_source_unref (PvSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSource, pv_source_unref)

/* NULL if it has no location. */
json_t *pv_source_to_json (const PvSource *self);
PvSource *pv_source_from_json (json_t *json, GError **error);

/* The functions below take a NULL @self. */

/* A saved document does not know its format, and goes by whether its graph had a name among several. */
gboolean pv_source_is_saved_model (const PvSource *self);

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

/* The prefix of the checkpoint that goes with it; NULL if none can. */
char *pv_source_dup_checkpoint (const PvSource *self);

/* A path beside it, without an extension: "model-placed". NULL if it has no location. */
char *pv_source_dup_name_for_copy (const PvSource *self);

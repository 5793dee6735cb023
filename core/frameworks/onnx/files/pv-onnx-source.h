/* ONNX files as sources. The functions are those of PvFrameworkReading, which describes them. */
#pragma once

#include "core/document/pv-source.h"
#include "core/proto/pv-proto.h"

/* There is one, and then one without a key. */
extern const PvFormat pv_onnx_formats[];

gboolean pv_onnx_sniff (GBytes *content);
GBytes *pv_onnx_locate_and_read (const char *location, char **path, GError **error);
GPtrArray *pv_onnx_list_versions (const char *location, guint max_levels);
gboolean pv_onnx_check_format (GBytes *content, const char *path, GError **error);
gboolean pv_onnx_read_source (PvSource *source, const char *graph_name, GPtrArray *notes,
                              PvProgressSink *progress, GError **error);
const PvFormat *pv_onnx_guess_format (const PvSource *source, const PvGraph *graph);
GPtrArray *pv_onnx_list_companions (const PvSource *source);
char *pv_onnx_dup_weights_digest (const PvSource *source);
gboolean pv_onnx_read_library (PvLibrary *library, PvArena *arena, GError **error);

/* The files that hold the external data of @graph, from the model's folder and each once: a new array that
 * borrows them. */
GPtrArray *pv_onnx_list_locations (const PvGraph *graph);

/* The content of the model's file with its weights, owned by the caller. @source may be NULL. */
GBytes *pv_onnx_read_whole_model (const PvSource *source, GError **error);

/* As pv_onnx_read_graph(), but fails unless @proto is still the model of @document. */
PvGraph *pv_onnx_read_again (const PvDocument *document, const PvProto *proto, GHashTable *sites,
                             GError **error);

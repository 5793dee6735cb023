/* The .placeviz format; see docs/formats.md. */
#pragma once

#include "core/document/pv-document.h"
#include "core/formats/pv-value-json.h"

#define PV_DOCUMENT_EXTENSION ".placeviz"

/* Any thread. The text of the document, which the caller owns. The same document always gives the same
 * bytes. */
GBytes *pv_document_print (const PvDocument *self);

/* Any thread. The document as a new JSON object, with only a place kept for the nodes; see
 * pv_graph_add_to_json(). @path is where it is to be saved. @path and @store may be NULL. */
json_t *pv_document_to_json (const PvDocument *self, const char *path, const PvByteStore *store);

/* Any thread. Atomic: when it fails, an older file of that name is as it was. It replaces no input but a
 * document. */
gboolean pv_document_save (const PvDocument *self, const char *path, GError **error);

typedef struct
{
  const char *path; /* where the JSON was read from; or NULL */
  PvDiscoverFunc discover;
  GPtrArray *notes;

  /* These are for a document that is handed from process to process, and else NULL. */
  const PvByteStore *store;
  PvSource *source; /* which has been read already. Its graph serves if the JSON has no nodes. */
} PvDocumentReading;

/* Any thread. A new document, whose graph may still have a cycle, and whose machine may be NULL. */
PvDocument *pv_document_from_json (json_t *json, const PvDocumentReading *reading, GError **error);

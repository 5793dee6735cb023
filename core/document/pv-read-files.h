/* The files that some work was read from, which must not be written over with anything of another kind. All
 * the states of a document share one list, which only grows. Any thread. */
#pragma once

#include "core/document/pv-source.h"

/* The static name of a kind of content. */
typedef const char *PvContent;

#define PV_CONTENT_DOCUMENT "document"
#define PV_CONTENT_MACHINE "machine"
#define PV_CONTENT_TENSOR "tensor"
#define PV_CONTENT_OTHER NULL /* never the same kind as anything */

typedef struct PvReadFiles PvReadFiles;

PvReadFiles *pv_read_files_new (void);
PvReadFiles *pv_read_files_ref (PvReadFiles *self);
void pv_read_files_unref (PvReadFiles *self);

/* The kind of content of a file in @format; PV_CONTENT_OTHER if such a file cannot be rewritten. */
PvContent pv_content_of_format (const PvFormat *format);

/* Adds the file or folder at @path, which holds that kind of @content. */
void pv_read_files_add (PvReadFiles *self, const char *path, PvContent content);

/* Adds the file with the graph, and those with its weights and assets. */
void pv_read_files_add_source (PvReadFiles *self, const PvSource *source);

/* Fails if writing @content to @path would replace one of the files, under whatever name, with another kind.
 * If @path is a folder, it fails if any of them is in it. */
gboolean pv_read_files_check_output (PvReadFiles *self, const char *path, PvContent content, GError **error);

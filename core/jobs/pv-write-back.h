/* Hands the devices back to the framework. */
#pragma once

#include "core/study/pv-study.h"

/* Any thread. A new study like @study, pinned so that each node asks for the device that it has. Fails unless
 * every node has a device. @notes gains a sentence if some nodes cannot keep theirs, since their function's
 * callers disagree. */
PvStudy *pv_study_bake (const PvStudy *study, GPtrArray *notes, GError **error);

/* Any thread. Writes what the nodes ask for into a copy of the graph's file, whose kind it keeps. A graph
 * that has no such file, or has been edited, becomes a GraphDef; a path that ends in .placeviz gets the
 * document, and one in .json the table of layers. Fails if the model is missing, or has given way to another.
 * @notes gains sentences on what was done. */
gboolean pv_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);

/* The extension that suits what pv_write_back() writes, such as ".pb"; "" for a folder. It is borrowed. */
const char *pv_write_back_get_extension (const PvStudy *study);

/* A copy of a SavedModel's folder, with another graph in it. Any thread. */
#pragma once

#include "core/document/pv-read-files.h"

/* Whether @folder has a graph or the weights of one. */
gboolean pv_saved_model_is_in (const char *folder);

/* Makes @folder hold the model of @source, with @graph for its own. A model that was there is replaced whole
 * or not at all, and whatever else is in the folder stays. If the graph @needs_weights and brings none, it
 * takes the place of no model but its own, whose weights it then keeps. */
gboolean pv_saved_model_write_copy (const PvSource *source, GBytes *graph, gboolean needs_weights,
                                    const char *folder, PvReadFiles *read_files, GError **error);

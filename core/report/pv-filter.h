/* What a PvFilter does to a study. */
#pragma once

#include "core/study/pv-study.h"

/* Any thread. A new array with a flag for each node of @study, set for those that the filter leaves out. */
guint8 *pv_filter_dup_hidden (const PvFilter *self, const PvStudy *study);

/* A larger graph is a model, which is opened to be explored and not to be drawn on. */
#define PV_MAX_NODES_OF_DRAWING 40

/* Whether @study has more nodes than a drawing. */
gboolean pv_study_is_of_model (const PvStudy *study);

/* Whether the step is a signature of a model that is made of functions. Most of such a file saves and
 * restores the model, or serves it under another name. */
gboolean pv_study_is_of_signature (const PvStudy *study);

/* Makes @self the first view of @study, unless that is of a saved document, which has its own. A model opens
 * folded and on its step, since much of its file only saves or initialises it. */
void pv_view_prepare_first (PvView *self, const PvStudy *study);

/* Makes the filter leave out @scopes, an array of PvPin, besides those that it has set aside already. */
void pv_filter_set_aside (PvFilter *self, const GArray *scopes);

/* Makes the filter keep only @scopes, an array of PvPin, and their neighbours. An empty array ends that. */
void pv_filter_isolate (PvFilter *self, const GArray *scopes);

/* Drops as little of the filter as it takes for these nodes to show. FALSE if they did already. */
gboolean pv_filter_let_through (PvFilter *self, const PvStudy *study, const guint *nodes, guint n_nodes);

/* A new text for one or more @scopes: "a", or "a and 7 more". */
char *pv_scopes_describe (const PvPins *scopes);

/* What a PvFilter does to a study. */
#pragma once

#include "core/study/pv-study.h"

/* Any thread. A new array with a flag for each node of @study, set for those that the filter leaves out. */
guint8 *pv_filter_dup_hidden (const PvFilter *self, const PvStudy *study);

/* Whether a study that has just been opened shows its step alone. Most of a SavedModel saves and restores it,
 * or serves under another name. */
gboolean pv_filter_starts_with_step (const PvStudy *study);

/* Makes the filter leave out @scopes, an array of PvPin, besides those that it has set aside already. */
void pv_filter_set_aside (PvFilter *self, const GArray *scopes);

/* Makes the filter keep only @scopes, an array of PvPin, and their neighbours. An empty array ends that. */
void pv_filter_isolate (PvFilter *self, const GArray *scopes);

/* Drops as little of the filter as it takes for these nodes to show. FALSE if they did already. */
gboolean pv_filter_let_through (PvFilter *self, const PvStudy *study, const guint *nodes, guint n_nodes);

/* A new text for one or more @scopes: "a", or "a and 7 more". */
char *pv_scopes_describe (const PvPins *scopes);

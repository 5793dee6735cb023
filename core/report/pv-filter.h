/* What a PvFilter does to a study. */
#pragma once

#include "core/study/pv-study.h"

/* Any thread. Flags, by node, for those that it leaves out. */
guint8 *pv_filter_dup_hidden (const PvFilter *self, const PvStudy *study);

/* Whether a study that has just been opened shows its step alone. Most of a SavedModel saves and restores it,
 * or serves under another name. */
gboolean pv_filter_starts_with_step (const PvStudy *study);

/* @scopes is an array of PvPin. */
void pv_filter_set_aside (PvFilter *self, const GArray *scopes);
void pv_filter_isolate (PvFilter *self, const GArray *scopes);

/* Drops as little of the filter as it takes for these nodes to show. FALSE if they did already. */
gboolean pv_filter_let_through (PvFilter *self, const PvStudy *study, const guint *nodes, guint n_nodes);

/* "a", or "a and 7 more". */
char *pv_scopes_describe (const PvPins *scopes);

/* What people type to find nodes, or lines of the log. Every word has to match, in any letter case. A word
 * with one of ^ $ * + ? [ | \ is a regular expression, and name:, op: or device: ties a word to that field.
 */
#pragma once

#include "core/study/pv-study.h"

typedef struct PvQuery PvQuery;

/* A new query for what was typed. Fails on a regular expression that makes no sense. */
PvQuery *pv_query_new (const char *text, GError **error);

void pv_query_free (PvQuery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvQuery, pv_query_free)

/* Whether the query has no words, and so matches everything. */
gboolean pv_query_is_empty (const PvQuery *self);

/* Whether @line matches. A line has no fields, so each word may be anywhere in it. */
gboolean pv_query_matches_line (const PvQuery *self, const char *line);

/* A new array of guint: the nodes of @study that match. One whose whole name was typed comes first. */
GArray *pv_query_find_nodes (const PvQuery *self, const PvStudy *study);

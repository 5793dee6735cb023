/* The lines of the placement log. A line is put into words only when it is shown. */
#pragma once

#include "core/report/pv-query.h"

typedef enum
{
  PV_LOG_PLACED,     /* @index is a node */
  PV_LOG_COPY,       /* @index is a copy between devices */
  PV_LOG_HOST_COPY,  /* @index is a copy within a GPU */
  PV_LOG_FEED_COPY,  /* @index is a feed's way in, or a result's way back */
  PV_LOG_RESULT,     /* from here on a line has @text, and @index is a node or PV_NONE */
  PV_LOG_EXTRA_COPY, /* one that the user asked for */
  PV_LOG_NOTE,

  PV_LOG_ERROR,
} PvLogKind;

typedef struct
{
  PvLogKind kind;
  guint index;
  char *text;
  guint64 n_times; /* that a loop has made the copy; else 0 */
} PvLogLine;

/* A new array of PvLogLine that owns their texts. */
GArray *pv_log_new (void);

/* Adds a line to @log, and takes its @text, which is NULL for the kinds that have none. */
void pv_log_add (GArray *log, PvLogKind kind, guint index, char *text);

/* Adds a line to @log for each node of @study that the framework would log. */
void pv_log_add_placement (GArray *log, const PvStudy *study);

/* Adds a line to @log for each copy of @study, those of the step first. */
void pv_log_add_copies (GArray *log, const PvStudy *study);

/* Adds a line of that @kind to @log for each of @problems, an array of PvProblem. */
void pv_log_add_problems (GArray *log, PvLogKind kind, const GArray *problems);

/* Appends the text of @line to @out, with no newline, and returns @out. */
GString *pv_log_line_append (const PvLogLine *line, const PvStudy *study, GString *out);

/* The text of @line, which the caller owns. */
char *pv_log_line_to_string (const PvLogLine *line, const PvStudy *study);

/* Adds to @matches, an array of guint, the indices of the lines of @log from @first on that match @query. */
void pv_log_filter (const GArray *log, guint first, const PvStudy *study, const PvQuery *query,
                    GArray *matches);

/* A new text of the lines of @log whose indices are in @lines, an array of guint. */
GBytes *pv_log_print (const GArray *log, const GArray *lines, const PvStudy *study);

/* The copy that @line is about, borrowed from @study; NULL if it is about none. */
const PvCopy *pv_log_line_get_copy (const PvLogLine *line, const PvStudy *study);

/* The node that the line is about, or PV_NONE. */
guint pv_log_line_get_node (const PvLogLine *line, const PvStudy *study);

#define pv_log_get_line(log, index) (&g_array_index (log, PvLogLine, index))

/* What the commands of placeviz-cli share. */
#pragma once

#include <jansson.h>

#include "core/advice/pv-proposal.h"
#include "core/jobs/pv-run.h"

typedef enum
{
  PV_EXIT_DONE = 0,
  PV_EXIT_FAILED = 1, /* the graph cannot be placed or run */
  PV_EXIT_USAGE = 2,  /* or a file cannot be read or written */
} PvExit;

typedef struct
{
  PvOptions options;
  GStrv arguments;      /* after the command */
  PvStudy *study;       /* of an empty graph, if no FILE is given */
  PvProposal *proposal; /* that gave the study its placement, or NULL */
  json_t *json;         /* the object that is printed at the end; NULL without --json */
  PvExit status;

  gint64 quiet_until; /* when progress is next worth showing */
  gboolean shows_progress;
} PvCli;

/* Measures the step and lets a cost placer change the study, where the options say so. An @error is one of
 * usage. */
gboolean pv_cli_choose_placement (PvCli *cli, GError **error);

/* A new study of a second file, with the same options. An @error is one of usage or of that file. */
PvStudy *pv_cli_open_other (PvCli *cli, const char *location, GError **error);

/* Adds the nodes from @first to before @end to the JSON, and @copies, an array of PvLogLine. */
void pv_cli_add_placement (PvCli *cli, guint first, guint end, const GArray *copies);

/* Warns of the study's problems of shape and its hazards, and fails for each error of placement. */
void pv_cli_report_problems (PvCli *cli);

/* Reports the prediction and the proposed pins, if the options or the file call for them. */
void pv_cli_report_costs (PvCli *cli);

/* Reports how the study compares with its evidence, if it has any. */
void pv_cli_report_evidence (PvCli *cli);

/* Prints what @observation shows by itself, without a graph. */
void pv_cli_print_diagnosis (const PvObservation *observation);

/* Says why each of @missing_backends, an array of PvMissingBackend, has no device. */
void pv_cli_list_missing (PvCli *cli, const GArray *missing_backends);

/* Prints one line and its end, with any control characters in it spelled out. Whatever may hold a name or a
 * path is printed by this, or as a line of the log. */
void pv_cli_print_line (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Prints @message to stderr in one line, and adds it to the JSON's warnings. */
void pv_cli_warn (PvCli *cli, const char *message);

/* Warns of each of @problems, an array of PvProblem. */
void pv_cli_warn_of (PvCli *cli, const GArray *problems);

/* Prints @message to stderr, adds it to the JSON's errors, and raises the exit status to @status. @node may
 * be NULL. The line ends of @message are kept, so any names in it must come from lines of the log. */
void pv_cli_fail (PvCli *cli, PvExit status, const char *node, const char *message);

/* Prints @message to stderr with its line ends spelled out, adds it to the JSON's errors, and raises the exit
 * status to @status. @node may be NULL. */
void pv_cli_fail_in_one_line (PvCli *cli, PvExit status, const char *node, const char *message);

/* Fails with PV_EXIT_FAILED for each of @problems, an array of PvProblem. */
void pv_cli_fail_with (PvCli *cli, const GArray *problems);

/* A sink whose reports rewrite one line on stderr, if that is a terminal and the work has lasted a while. It
 * borrows @cli. */
PvProgressSink pv_cli_make_progress_sink (PvCli *cli);

/* Rubs out the line of progress, if there is one. */
void pv_cli_erase_progress (PvCli *cli);

/* Prints @lines, an array of PvLogLine, to stdout, unless that is kept for JSON. */
void pv_cli_print_log (const PvCli *cli, const GArray *lines);

/* The array under @key of the JSON, which is made when it is first asked for. It is borrowed. */
json_t *pv_cli_get_array (PvCli *cli, const char *key);

/* The object under @key of the JSON, which is made when it is first asked for. It is borrowed. */
json_t *pv_cli_get_object (PvCli *cli, const char *key);

/* @bytes as a number, or null for PV_UNKNOWN. The caller owns the result. */
json_t *pv_cli_bytes_to_json (gint64 bytes);

/* An object that describes the copy of @line, which may be of any kind. The caller owns the result. */
json_t *pv_cli_copy_to_json (const PvStudy *study, const PvLogLine *line);

/* An array with the names of @nodes, an array of guint. The caller owns the result. */
json_t *pv_cli_names_to_json (const PvGraph *graph, const GArray *nodes);

/* An array with the scope and the device of each of @pins, an array of PvPin. The caller owns the result. */
json_t *pv_cli_pins_to_json (const GArray *pins);

/* An object with the count and the bytes of @total. The caller owns the result. */
json_t *pv_cli_copy_total_to_json (const PvCopyTotal *total);

/* Adds the feed copies of @node, or with PV_NONE all of them, to the JSON. */
void pv_cli_add_feed_copies (PvCli *cli, guint node);

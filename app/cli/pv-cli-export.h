/* The work of the command export, which is left out of a build without Pango and Graphviz. */
#pragma once

#include "app/cli/pv-cli-command.h"

/* The options of export, as they were typed. */
typedef struct
{
  GStrv expand;
  GStrv set_aside;
  gboolean step_only;
  gboolean whole;
  gboolean boundaries_only;
  gboolean dark;
  gboolean transparent;
  gboolean no_caption;
  char *fit;
  char *direction;
  char *scale;
  char *colour_by;
  char *table;
} PvCliExport;

/* Writes the study to the file that -o names, beside that of @before unless that is NULL. An @error is one of
 * usage or of that file. */
gboolean pv_cli_export (PvCli *cli, PvStudy *before, const PvCliExport *given, GError **error);

/* pv-cli-export-command.c: the options that were typed. They last until the program ends. */
const PvCliExport *pv_cli_get_export_options (void);

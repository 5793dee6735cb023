#include "app/cli/pv-cli-export.h"

#include "core/base/pv-file.h"
#include "core/report/pv-filter.h"
#include "ui/scene/export/pv-export.h"

static gboolean
parse_scope (const PvGraph *graph, const char *option, const char *typed, PvPin *scope, GError **error)
{
  if (!pv_pin_init (scope, typed, "", NULL) || !pv_graph_has_scope (graph, scope->scope))
    return pv_fail (error, PV_ERROR_USAGE, _ ("%s: the graph has no scope named '%s'"), option, typed);
  return TRUE;
}

static gboolean
expand_groups (const PvTree *tree, GStrv scopes, guint8 *is_open, GError **error)
{
  PvPin scope;

  for (guint i = 0; scopes && scopes[i]; i++)
    if (g_str_equal (scopes[i], "all"))
      memset (is_open, TRUE, tree->n_items);
    else if (parse_scope (tree->typing->graph, "--expand", scopes[i], &scope, error))
      pv_tree_open_scope (tree, scope.scope, is_open);
    else
      return FALSE;
  return TRUE;
}

/* A table or a DOT file is for programs, which expect every node. */
static gboolean
shows_usual_part (const PvCliExport *given)
{
  return !given->whole && !pv_export_is_listing (pv_cli_get_output ());
}

/* The options add to what a document's view leaves out. */
static gboolean
narrow_filter (const PvCli *cli, const PvCliExport *given, PvFilter *filter, GError **error)
{
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvPin scope;

  for (GStrv typed = given->set_aside; typed && *typed; typed++)
    {
      if (!parse_scope (cli->study->graph, "--set-aside", *typed, &scope, error))
        return FALSE;
      g_array_append_val (scopes, scope);
    }
  pv_filter_set_aside (filter, scopes);
  filter->step_only |=
      given->step_only || (shows_usual_part (given) && pv_filter_starts_with_step (cli->study));
  filter->boundaries_only |= given->boundaries_only;
  return TRUE;
}

/* Time is left out: it takes a run. */
static gboolean
parse_colour_by (const char *typed, PvColourBy *by, GError **error)
{
  for (*by = PV_COLOUR_BY_DEVICE; *by < PV_COLOUR_BY_TIME; (*by)++)
    if (!typed || g_ascii_strcasecmp (typed, pv_colour_by_names[*by]) == 0)
      return TRUE;
  return pv_fail (error, PV_ERROR_USAGE, _ ("--colour-by takes device, kernel, observed or memory, not '%s'"),
                  typed);
}

static gboolean
parse_options (const PvCli *cli, const PvCliExport *given, PvExportOptions *options, GError **error)
{

  char *end = NULL;

  options->theme = given->dark ? &pv_theme_dark : &pv_theme_light;
  options->scale = given->scale ? g_ascii_strtod (given->scale, &end) : cli->study->document->view.zoom;
  options->lists_copies = given->table && g_ascii_strcasecmp (given->table, "copies") == 0;

  if (pv_study_has_only_evidence (cli->study))
    return pv_fail (
        error, PV_ERROR_USAGE,
        _ ("%s says where ops were, but not how they are joined, so there is nothing to draw. explain "
           "tells what it shows, and export MODEL --observed LOG --colour-by observed lays it over its graph"),
        cli->study->evidence->observation->title);
  if (!pv_cli_get_output ())
    return pv_fail (error, PV_ERROR_USAGE, _ ("export needs -o OUT.svg, .png, .pdf, .dot or .csv"));
  if (end && (*end || !(options->scale >= PV_MIN_EXPORT_SCALE && options->scale <= PV_MAX_EXPORT_SCALE)))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--scale takes a number from %g to %g, not '%s'"),
                    PV_MIN_EXPORT_SCALE, PV_MAX_EXPORT_SCALE, given->scale);
  if (given->table && !pv_file_has_extension (pv_cli_get_output (), ".csv"))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--table goes with -o OUT.csv"));
  if (given->table && !options->lists_copies && g_ascii_strcasecmp (given->table, "nodes") != 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--table takes nodes or copies, not '%s'"), given->table);
  return pv_export_check_path (pv_cli_get_output (), error);
}

static gboolean
draw (PvCli *cli, PvTree *tree, const guint8 *is_open, PvColourBy colour_by, const PvExportOptions *options,
      GError **error)
{
  g_autoptr (PvLayout) layout = pv_layout_new (tree, is_open, cli->study->document->positions, NULL);
  g_autoptr (PvPicture) picture = pv_picture_new (layout, cli->study, &(PvOverlay){ .colour_by = colour_by });
  g_autofree char *note = NULL;

  if (layout->failure)
    pv_cli_warn (cli, layout->failure);
  if (!pv_export (picture, options, pv_cli_get_output (), &note, error))
    return FALSE;
  if (note)
    pv_cli_warn (cli, note);
  return TRUE;
}

static gboolean
write_output (PvCli *cli, const PvCliExport *given, const PvExportOptions *options, GError **error)
{
  g_auto (PvView) view = pv_view_copy (&cli->study->document->view);
  g_autofree guint8 *is_hidden = NULL;
  g_autofree guint8 *is_open = NULL;
  g_autoptr (PvTree) tree = NULL;
  PvColourBy colour_by;

  if (!parse_colour_by (given->colour_by, &colour_by, error))
    return FALSE;
  if (!narrow_filter (cli, given, &view.filter, error))
    return FALSE;

  is_hidden = pv_filter_dup_hidden (&view.filter, cli->study);
  tree = pv_tree_new (cli->study->typing, cli->study->document->positions, is_hidden, view.is_flat);
  is_open = pv_tree_dup_open_flags (tree, view.is_open);
  if (!expand_groups (tree, given->expand, is_open, error))
    return FALSE;

  if (pv_export_is_listing (pv_cli_get_output ()))
    return pv_export_listing (cli->study, tree, colour_by, options, pv_cli_get_output (), error);
  return draw (cli, tree, is_open, colour_by, options, error);
}

gboolean
pv_cli_export (PvCli *cli, const PvCliExport *given, GError **error)
{
  g_return_val_if_fail (cli != NULL, FALSE);
  g_return_val_if_fail (given != NULL, FALSE);

  PvExportOptions options = { 0 };

  if (!parse_options (cli, given, &options, error))
    return FALSE;
  if (!write_output (cli, given, &options, error))
    return FALSE;

  if (cli->json)
    json_object_set_new (cli->json, "output", json_string (pv_cli_get_output ()));
  pv_cli_fail_with (cli, cli->study->placement->errors);
  return TRUE;
}

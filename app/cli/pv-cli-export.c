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
  return !given->whole && !pv_file_has_extension (pv_cli_get_output (), ".csv")
         && !pv_file_has_extension (pv_cli_get_output (), ".dot");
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

static PvPicture *
draw (PvCli *cli, const PvCliExport *given, GError **error)
{
  GHashTable *positions = cli->study->document->positions;
  g_auto (PvView) view = pv_view_copy (&cli->study->document->view);
  g_autofree guint8 *is_hidden = NULL;
  g_autofree guint8 *is_open = NULL;
  g_autoptr (PvTree) tree = NULL;
  g_autoptr (PvLayout) layout = NULL;
  PvOverlay overlay = { 0 };

  if (!parse_colour_by (given->colour_by, &overlay.colour_by, error)
      || !narrow_filter (cli, given, &view.filter, error))
    return NULL;

  is_hidden = pv_filter_dup_hidden (&view.filter, cli->study);
  tree = pv_tree_new (cli->study->typing, positions, is_hidden, view.is_flat);
  is_open = pv_tree_dup_open_flags (tree, view.is_open);
  if (!expand_groups (tree, given->expand, is_open, error))
    return NULL;

  layout = pv_layout_new (tree, is_open, positions, NULL);
  if (layout->failure)
    pv_cli_warn (cli, layout->failure);
  return pv_picture_new (layout, cli->study, &overlay);
}

gboolean
pv_cli_export (PvCli *cli, const PvCliExport *given, GError **error)
{
  g_return_val_if_fail (cli != NULL, FALSE);
  g_return_val_if_fail (given != NULL, FALSE);

  PvExportOptions options = { 0 };
  g_autoptr (PvPicture) picture = NULL;
  g_autofree char *note = NULL;

  if (!parse_options (cli, given, &options, error))
    return FALSE;
  picture = draw (cli, given, error);
  if (!picture)
    return FALSE;
  if (!pv_export (picture, &options, pv_cli_get_output (), &note, error))
    return FALSE;

  if (note)
    pv_cli_warn (cli, note);
  if (cli->json)
    json_object_set_new (cli->json, "output", json_string (pv_cli_get_output ()));
  pv_cli_fail_with (cli, cli->study->placement->errors);
  return TRUE;
}

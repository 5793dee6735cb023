#include "app/cli/pv-cli-export.h"

#include "core/base/pv-file.h"
#include "core/report/pv-filter.h"
#include "ui/scene/export/pv-export.h"
#include "ui/scene/fold/pv-folded-tree.h"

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

static gboolean
expands_all (const PvCliExport *given)
{
  return given->expand && g_strv_contains ((const char *const *) given->expand, "all");
}

/* A table or a DOT file is for programs, which expect every node. So does whoever opens every group. */
static void
prepare_view (PvView *view, const PvStudy *study, const PvCliExport *given)
{
  gboolean step_only = view->filter.step_only;
  gboolean is_listing = pv_export_is_listing (pv_cli_get_output ());

  pv_view_prepare_first (view, study);
  if (is_listing || given->whole || expands_all (given))
    view->is_folded = FALSE;
  if (is_listing || given->whole || (expands_all (given) && !pv_study_is_of_signature (study)))
    view->filter.step_only = step_only;
}

/* The options add to what a document's view leaves out. */
static gboolean
narrow_filter (const PvStudy *study, const PvCliExport *given, PvFilter *filter, GError **error)
{
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvPin scope;

  for (GStrv typed = given->set_aside; typed && *typed; typed++)
    {
      if (!parse_scope (study->graph, "--set-aside", *typed, &scope, error))
        return FALSE;
      g_array_append_val (scopes, scope);
    }
  pv_filter_set_aside (filter, scopes);
  filter->step_only |= given->step_only;
  filter->boundaries_only |= given->boundaries_only;
  return TRUE;
}

static gboolean
parse_colour_by (const char *typed, PvColourBy *by, GError **error)
{
  for (*by = PV_COLOUR_BY_DEVICE; *by < PV_N_COLOURINGS; (*by)++)
    if (!typed || g_ascii_strcasecmp (typed, pv_colour_by_names[*by]) == 0)
      return TRUE;
  return pv_fail (error, PV_ERROR_USAGE,
                  _ ("--colour-by takes device, kernel, observed, memory or time, not '%s'"), typed);
}

static gboolean
parse_fit (const char *typed, PvSize *size, GError **error)
{
  g_auto (GStrv) sides = g_regex_split_simple ("\\s*[xX×]\\s*", typed, 0, 0);
  guint64 width;
  guint64 height;

  if (g_strv_length (sides) != 2
      || !g_ascii_string_to_unsigned (sides[0], 10, PV_MIN_PAGE_SIDE, PV_MAX_PAGE_SIDE, &width, NULL)
      || !g_ascii_string_to_unsigned (sides[1], 10, PV_MIN_PAGE_SIDE, PV_MAX_PAGE_SIDE, &height, NULL))
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("--fit takes a size such as 1280x720, with sides from %d to %d, not '%s'"),
                    PV_MIN_PAGE_SIDE, PV_MAX_PAGE_SIDE, typed);
  *size = (PvSize){ .width = (double) width, .height = (double) height };
  return TRUE;
}

static gboolean
parse_page (const PvCli *cli, const PvCliExport *given, PvExportOptions *options, GError **error)
{
  options->page = (PvPageStyle){
    .theme = given->dark ? &pv_theme_dark : &pv_theme_light,
    .is_transparent = given->transparent,
    .has_caption = !given->no_caption,
  };
  options->orientation = cli->study->document->view.orientation;

  if (given->direction && !pv_orientation_parse (given->direction, &options->orientation))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--direction takes automatic, down or right, not '%s'"),
                    given->direction);
  return !given->fit || parse_fit (given->fit, &options->page.size, error);
}

static gboolean
parse_options (const PvCli *cli, const PvCliExport *given, PvExportOptions *options, GError **error)
{
  char *end = NULL;

  if (given->scale)
    options->scale = g_ascii_strtod (given->scale, &end);
  else if (!given->fit)
    options->scale = cli->study->document->view.zoom;
  options->lists_copies = given->table && g_ascii_strcasecmp (given->table, "copies") == 0;

  if (!parse_page (cli, given, options, error))
    return FALSE;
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

/* A new tree of @study. Sets @is_open to new flags for its items. */
static PvTree *
make_tree (const PvStudy *study, const PvCliExport *given, guint8 **is_open, GError **error)
{
  g_auto (PvView) view = pv_view_copy (&study->document->view);
  g_autofree guint8 *is_hidden = NULL;
  g_autoptr (PvTree) tree = NULL;

  prepare_view (&view, study, given);
  if (!narrow_filter (study, given, &view.filter, error))
    return NULL;

  is_hidden = pv_filter_dup_hidden (&view.filter, study);
  tree = pv_tree_new_for_view (study, &view, is_hidden);
  *is_open = pv_tree_dup_open_flags (tree, view.is_open);
  if (!expand_groups (tree, given->expand, *is_open, error))
    return NULL;
  return g_steal_pointer (&tree);
}

static PvPicture *
make_picture (PvCli *cli, PvStudy *study, const PvCliExport *given, const PvOverlay *overlay,
              PvOrientation orientation, PvSize space, GError **error)
{
  g_autofree guint8 *is_open = NULL;
  g_autoptr (PvTree) tree = make_tree (study, given, &is_open, error);
  g_autoptr (PvLayout) layout = NULL;
  PvView view = study->document->view;

  if (!tree)
    return NULL;

  view.orientation = orientation;
  layout = pv_layout_new_fitted (tree, is_open, study->document->positions, &view, space, NULL);
  if (layout->failure)
    pv_cli_warn (cli, layout->failure);
  return pv_picture_new (layout, study, overlay);
}

static gboolean
draw (PvCli *cli, PvStudy *before, const PvCliExport *given, PvColourBy colour_by, PvExportOptions options,
      GError **error)
{
  PvSize space = pv_page_style_get_space (&options.page, before != NULL);
  g_autoptr (PvDifference) difference = before ? pv_difference_new (before, cli->study) : NULL;
  PvOverlay overlay = { .colour_by = colour_by, .difference = difference };
  g_autoptr (PvPicture) picture =
      make_picture (cli, cli->study, given, &overlay, options.orientation, space, error);
  g_autoptr (PvPicture) old = NULL;
  g_autofree char *note = NULL;

  if (!picture)
    return FALSE;
  if (before)
    {
      overlay.difference = NULL;
      old = make_picture (cli, before, given, &overlay, options.orientation, space, error);
      if (!old)
        return FALSE;
    }

  options.page.before = old;
  if (!pv_export (picture, &options, pv_cli_get_output (), &note, error))
    return FALSE;
  if (note)
    pv_cli_warn (cli, note);
  return TRUE;
}

static gboolean
write_output (PvCli *cli, PvStudy *before, const PvCliExport *given, const PvExportOptions *options,
              GError **error)
{
  g_autofree guint8 *is_open = NULL;
  g_autoptr (PvTree) tree = NULL;
  PvColourBy colour_by;

  if (!parse_colour_by (given->colour_by, &colour_by, error))
    return FALSE;
  if (before
      && !pv_read_files_check_output (before->document->read_files, pv_cli_get_output (), PV_CONTENT_OTHER,
                                      error))
    return FALSE;
  if (!pv_export_is_listing (pv_cli_get_output ()))
    return draw (cli, before, given, colour_by, *options, error);
  if (before)
    return pv_fail (error, PV_ERROR_USAGE, _ ("diff draws two pictures, so -o takes OUT.svg, .png or .pdf"));

  tree = make_tree (cli->study, given, &is_open, error);
  return tree && pv_export_listing (cli->study, tree, colour_by, options, pv_cli_get_output (), error);
}

gboolean
pv_cli_export (PvCli *cli, PvStudy *before, const PvCliExport *given, GError **error)
{
  g_return_val_if_fail (cli != NULL, FALSE);
  g_return_val_if_fail (given != NULL, FALSE);

  PvExportOptions options = { 0 };

  if (!parse_options (cli, given, &options, error))
    return FALSE;
  if (!write_output (cli, before, given, &options, error))
    return FALSE;

  if (cli->json)
    json_object_set_new (cli->json, "output", json_string (pv_cli_get_output ()));
  if (!before)
    pv_cli_fail_with (cli, cli->study->placement->errors);
  return TRUE;
}

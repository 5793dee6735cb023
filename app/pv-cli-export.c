#include "app/pv-cli.h"
#include "ui/scene/pv-export.h"

static gboolean
expand_groups (const PvTree *tree, GStrv scopes, guint8 *is_open, GError **error)
{
  for (guint i = 0; scopes && scopes[i]; i++)
    {
      PvPin scope;

      if (g_str_equal (scopes[i], "all"))
        memset (is_open, TRUE, tree->n_items);
      else if (pv_pin_init (&scope, scopes[i], "", NULL)
               && pv_graph_has_scope (tree->typing->graph, scope.scope))
        pv_tree_open_scope (tree, scope.scope, is_open);
      else
        return pv_fail (error, PV_ERROR_USAGE, _ ("--expand: the graph has no scope named '%s'"), scopes[i]);
    }
  return TRUE;
}

gboolean
pv_cli_export (PvCli *cli, GError **error)
{
  const PvDocument *document = cli->study->document;
  g_autoptr (PvTree) tree = pv_tree_new (cli->study->typing, document->positions);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, document->view.is_open);
  g_autoptr (PvLayout) layout = NULL;
  g_autoptr (PvPicture) picture = NULL;
  g_autofree char *note = NULL;

  if (!cli->output)
    return pv_fail (error, PV_ERROR_USAGE, _ ("export needs -o OUT.svg, OUT.png or OUT.pdf"));
  if (!pv_export_check_path (cli->output, error) || !expand_groups (tree, cli->expand, is_open, error))
    return FALSE;

  layout = pv_layout_new (tree, is_open, document->positions, NULL);
  picture = pv_picture_new (layout, cli->study);
  if (!pv_export (picture, &pv_theme_light, document->view.zoom, cli->output, &note, error))
    return FALSE;

  if (note)
    pv_cli_warn (cli, note);
  if (cli->json)
    json_object_set_new (cli->json, "output", json_string (cli->output));
  pv_cli_fail_with (cli, cli->study->placement->errors);
  return TRUE;
}

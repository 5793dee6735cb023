/* Takes the place of pv-cli-export.c in a build without Pango and Graphviz. */
#include "app/cli/pv-cli-export.h"

gboolean
pv_cli_export (PvCli *cli, PvStudy *before, const PvCliExport *given, GError **error)
{
  g_return_val_if_fail (cli != NULL, FALSE);
  g_return_val_if_fail (given != NULL, FALSE);

  return pv_fail (
      error, PV_ERROR_USAGE,
      _ ("this build draws no pictures; install libpango1.0-dev and libgraphviz-dev, and build again"));
}

#include "core/run/pv-fast-paths.h"

const char *
pv_fast_path_get_name (PvFastPaths path)
{
  switch (path)
    {
    case PV_FAST_PATH_EPILOGUES:
      return "epilogues";
    case PV_FAST_PATH_GRAPHS:
      return "graphs";
    case PV_FAST_PATH_TENSOR_CORES:
      return "tensor-cores";
    case PV_FAST_PATH_TF32:
      return "tf32";
    }
  g_return_val_if_reached (NULL);
}

/* 0 if no path has that name. */
static PvFastPaths
parse_name (const char *name)
{
  if (g_ascii_strcasecmp (name, "all") == 0)
    return PV_ALL_FAST_PATHS;
  PV_FOR_EACH_FAST_PATH (path, PV_ALL_FAST_PATHS)
    if (g_ascii_strcasecmp (name, pv_fast_path_get_name (path)) == 0)
      return path;
  return 0;
}

gboolean
pv_fast_paths_find_allowed (gboolean asks_for_tf32, PvFastPaths *allowed, GError **error)
{
  const char *list = g_getenv (PV_NO_FAST_PATHS_VARIABLE);
  g_auto (GStrv) names = g_strsplit_set (list ? list : "", ",;: ", -1);

  g_return_val_if_fail (allowed != NULL, FALSE);

  *allowed = asks_for_tf32 ? PV_ALL_FAST_PATHS : PV_ALL_FAST_PATHS & ~PV_FAST_PATH_TF32;
  for (GStrv name = names; *name; name++)
    {
      if (**name != '\0' && !parse_name (*name))
        return pv_fail (error, PV_ERROR_USAGE,
                        _ ("%s has '%s', which is not epilogues, graphs, tensor-cores, tf32 or all"),
                        PV_NO_FAST_PATHS_VARIABLE, *name);
      *allowed &= ~parse_name (*name);
    }
  return TRUE;
}

/* For a build without Graphviz. */
#include "core/formats/pv-dot.h"

PvGraph *
pv_dot_read (GBytes *content, GPtrArray *notes, GError **error)
{
  g_set_error (error, PV_ERROR, PV_ERROR_UNSUPPORTED,
               _ ("it is DOT, and this Placeviz was built without Graphviz"));
  return NULL;
}

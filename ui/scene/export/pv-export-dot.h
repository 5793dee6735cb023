#pragma once

#include "ui/scene/export/pv-page.h"

/* New bytes with the nodes of @study as a Graphviz graph, without groups or positions. @shading is of that
 * study, and @is_hidden has a flag for each node that is to be left out. */
GBytes *pv_export_dot (const PvStudy *study, const PvShading *shading, const guint8 *is_hidden,
                       const PvPageStyle *style, PvOrientation orientation);

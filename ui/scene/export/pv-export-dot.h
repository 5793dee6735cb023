#pragma once

#include "ui/scene/paint/pv-picture.h"
#include "ui/scene/paint/pv-theme.h"

/* Appends the nodes that @is_hidden does not flag as a Graphviz graph, without groups or positions. */
void pv_export_dot (const PvPicture *picture, const guint8 *is_hidden, const PvTheme *theme, GString *out);

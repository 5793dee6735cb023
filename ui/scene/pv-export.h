#pragma once

#include "ui/scene/pv-picture.h"
#include "ui/scene/pv-theme.h"

/* Fails unless the extension of @path names a format that we write. */
gboolean pv_export_check_path (const char *path, GError **error);

/* Any thread. Writes the whole picture with its legend, at a @zoom that is never so small that it hides the
 * text. @note is set if the format had no room for that. */
gboolean pv_export (const PvPicture *picture, const PvTheme *theme, double zoom, const char *path,
                    char **note, GError **error);

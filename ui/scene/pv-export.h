#pragma once

#include "ui/scene/pv-picture.h"
#include "ui/scene/pv-theme.h"

/* Fails unless the extension of @path names a format that we write. */
gboolean pv_export_check_path (const char *path, GError **error);

/* Any thread. Writes the whole picture with its legend. @note is set if it had to be scaled down. */
gboolean pv_export (const PvPicture *picture, const PvTheme *theme, const char *path, char **note,
                    GError **error);

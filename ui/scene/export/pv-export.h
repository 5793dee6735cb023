#pragma once

#include "core/base/pv-file.h"
#include "ui/scene/export/pv-page.h"

#define PV_MIN_EXPORT_SCALE 0.5
#define PV_MAX_EXPORT_SCALE 4.0

typedef struct
{
  PvPageStyle page;
  double scale;              /* it is brought within the limits above; 0 is 1 */
  PvOrientation orientation; /* for a DOT file, which is laid out by whoever reads it */
  gboolean lists_copies;     /* a CSV has those for its rows, and not the nodes */
} PvExportOptions;

/* Main thread only. A static array of the formats that can be written, which ends in one with no name. */
const PvFileKind *pv_export_get_kinds (void);

/* Fails unless the extension of @path names a format that we write. */
gboolean pv_export_check_path (const char *path, GError **error);

/* Any thread. New bytes with the picture and its legend, in the format that the extension of @path names.
 * @note is set to NULL, or to a new sentence if the format had no room for that scale. */
GBytes *pv_export_render (const PvPicture *picture, const PvExportOptions *options, const char *path,
                          char **note, GError **error);

/* Any thread. Writes the picture and its legend to @path, in the format that its extension names. @note is
 * set to NULL, or to a new sentence if the format had no room for that scale. */
gboolean pv_export (const PvPicture *picture, const PvExportOptions *options, const char *path, char **note,
                    GError **error);

/* How many pixels a PNG has for each of its page. */
double pv_export_options_get_png_scale (const PvExportOptions *self);

/* Whether the extension of @path names a format that lists nodes without drawing them, as CSV and DOT do. */
gboolean pv_export_is_listing (const char *path);

/* Any thread. Writes the nodes of @study that @tree does not leave out to @path, for which
 * pv_export_is_listing() has to hold. It needs no layout, and ignores the scale and the area of @options. */
gboolean pv_export_listing (const PvStudy *study, const PvTree *tree, PvColourBy colour_by,
                            const PvExportOptions *options, const char *path, GError **error);

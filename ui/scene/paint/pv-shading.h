/* What the colours of a picture stand for. Each node has a shade: its device, or a grade of something else.
 */
#pragma once

#include "core/place/pv-timeline.h"
#include "core/study/pv-study.h"
#include "ui/scene/paint/pv-theme.h"

typedef enum
{
  PV_COLOUR_BY_DEVICE,
  PV_COLOUR_BY_KERNEL,
  PV_COLOUR_BY_OBSERVED,
  PV_COLOUR_BY_MEMORY,
  PV_COLOUR_BY_TIME,
  PV_N_COLOURINGS,
} PvColourBy;

/* "device", "kernel", "observed", "memory" and "time", then NULL. */
extern const char *const pv_colour_by_names[PV_N_COLOURINGS + 1];

typedef struct
{
  PvColourBy by;
  gboolean has_data;     /* times, or evidence, if it is by one of those */
  gboolean is_predicted; /* the times are */
  guint *shades;         /* by node; PV_NONE for no device, or an amount that is not known */
  gint64 *amounts;       /* by node: bytes, nanoseconds or PV_UNKNOWN. NULL unless it is by one of those. */
  guint *places;         /* by device: its place in the palette */
  const PvMachine *machine;
} PvShading;

/* Gives each node its shade. @self borrows the study's machine, and has to be cleared. @of_run is a timeline
 * of the study's placement, or NULL. */
void pv_shading_init (PvShading *self, const PvStudy *study, PvColourBy by, const PvTimeline *of_run);
void pv_shading_clear (PvShading *self);

/* The colour of @shade, which may be PV_NONE. */
PvColour pv_shading_get_colour (const PvShading *self, const PvTheme *theme, guint shade);

/* How many shades there can be, beside PV_NONE. Not for shading by device. */
guint pv_shading_count_grades (const PvShading *self);

/* The static heading of the legend. Not for shading by device. */
const char *pv_shading_get_title (const PvShading *self);

/* What the legend calls @shade; borrowed. Not for shading by device. */
const char *pv_shading_get_label (const PvShading *self, guint shade);

/* The shade of @amount; PV_NONE for PV_UNKNOWN. Only for shading by memory or by time. */
guint pv_shading_grade (const PvShading *self, gint64 amount);

/* A new string with @amount as a size or a duration. Only for shading by memory or by time. */
char *pv_shading_dup_amount (const PvShading *self, gint64 amount);

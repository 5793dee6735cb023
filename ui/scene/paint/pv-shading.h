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
  gboolean has_data; /* times, or evidence, if it is by one of those */
  guint *shades;     /* by node; PV_NONE for no device, or an amount that is not known */
  gint64 *amounts;   /* by node: bytes, nanoseconds or PV_UNKNOWN. NULL unless it is by one of those. */
  guint *places;     /* by device: its place in the palette */
  const PvMachine *machine;
} PvShading;

/* @of_run is a timeline of the study's placement, or NULL. */
void pv_shading_init (PvShading *self, const PvStudy *study, PvColourBy by, const PvTimeline *of_run);
void pv_shading_clear (PvShading *self);

PvColour pv_shading_get_colour (const PvShading *self, const PvTheme *theme, guint shade);

/* The rest is not for shading by device. */
guint pv_shading_count_grades (const PvShading *self);
const char *pv_shading_get_title (const PvShading *self);
const char *pv_shading_get_label (const PvShading *self, guint shade);

/* And these are for amounts alone. */
guint pv_shading_grade (const PvShading *self, gint64 amount);
char *pv_shading_dup_amount (const PvShading *self, gint64 amount);

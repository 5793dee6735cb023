/* Non-maximum suppression: of the boxes that a detector has found, those that overlap a better one are
 * dropped. */
#pragma once

#include <glib.h>

#define PV_N_BOX_COORDINATES 4

typedef struct
{
  float corners[PV_N_BOX_COORDINATES]; /* a row and a column, and then the opposite ones */
  float score;
  gint64 index;
  gint64 class;
  guint n_compared; /* the kept boxes that have had their effect on the score */
} PvScoredBox;

typedef struct
{
  gint64 most;
  double overlap; /* beyond which the worse of two boxes goes */
  double score;   /* that a box has to exceed */
  double sigma;   /* if this is positive, an overlap lowers the score instead */
} PvSuppression;

/* A GCompareFunc that puts the better box first. */
int pv_scored_box_compare (gconstpointer a, gconstpointer b);

/* A new array of those of the @boxes that are kept, the best first. Both are arrays of PvScoredBox, and
 * scores may be lowered in both. */
GArray *pv_boxes_suppress (GArray *boxes, const PvSuppression *limits);

/* Some further pins, with what they would do. Any thread. */
#pragma once

#include "core/report/pv-difference.h"

typedef struct
{
  GArray *pins;  /* PvPin, each for a whole scope, so that --pin can say the same */
  char *subject; /* what moves, in a few words; NULL where that is much */
  guint device;  /* where the subject goes */
  PvDifference *difference;
} PvMove;

typedef enum
{
  PV_COPY_END_PRODUCER,
  PV_COPY_END_CONSUMERS,
  PV_N_COPY_ENDS,
} PvCopyEnd;

/* A new move that adds @pins, an array of PvPin, to those of @study. NULL if no node then moves, or if not
 * all can be placed. */
PvMove *pv_move_new (PvStudy *study, const GArray *pins);

/* A new move that takes one @end of @copy to the device of the other: alone or with its whole layer,
 * whichever is faster. NULL if it cannot go there. */
PvMove *pv_move_new_for_copy (PvStudy *study, const PvCopy *copy, PvCopyEnd end);

void pv_move_free (PvMove *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvMove, pv_move_free)

/* The predicted schedule after the move, which owns it. */
const PvSchedule *pv_move_get_schedule (const PvMove *self);

/* The microseconds that the move is predicted to save. It is negative if the step gets slower. */
double pv_move_get_gain (const PvMove *self);

/* A new document: that of @study, with the pins of the move. */
PvDocument *pv_move_apply (const PvMove *self, const PvStudy *study);

/* Takes both moves, either of which may be NULL, and returns the one that fits better, or else is faster. */
PvMove *pv_move_choose (PvMove *first, PvMove *second);

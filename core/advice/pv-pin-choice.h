/* Runs a cost placer, turns what it finds into pins, and chooses the best set of them. */
#pragma once

#include "core/advice/pv-pin-space.h"
#include "core/advice/pv-proposal.h"

typedef struct
{
  GArray *pins;         /* PvPin */
  PvSchedule *schedule; /* what they really do */

  /* The best that was found with more pins than were allowed, if that is better; else 0 pins. */
  guint n_more_pins;
  double makespan_with_more;
} PvPinChoice;

/* Any thread. The best pins that the placer of @options finds, or none. The caller owns the pins and the
 * schedule. If @progress, which may be NULL, cancels the search, they are the best so far. */
PvPinChoice pv_choose_pins (const PvPinSpace *space, const PvPlacerOptions *options,
                            PvProgressSink *progress);

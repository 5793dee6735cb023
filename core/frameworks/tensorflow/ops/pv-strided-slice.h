/* What the inputs and the five masks of a StridedSlice mean. */
#pragma once

#include "core/ops/pv-op-context.h"

/* By axis of the input, except for @result. */
typedef struct
{
  gint64 start[PV_MAX_RANK];
  gint64 step[PV_MAX_RANK];
  PvShape taken;
  PvShape result; /* that, with the new axes and without the shrunk ones */
} PvStridedSlice;

/* The shapes say what is known. The rest holds only if all of the call is. */
gboolean pv_strided_slice_describe (const PvOpContext *context, PvStridedSlice *slice, GError **error);

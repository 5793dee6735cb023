#pragma once

#include "core/ops/pv-op-set.h"

/* A heading, or an op of the catalogue. */
typedef struct
{
  const char *heading;
  const PvOpDef *def;
  const PvOp *runnable; /* its row, if it can be run; else NULL */
} PvOpEntry;

/* An array of PvOpEntry, owned by the caller: the ops whose names hold every word that was @typed, in any
 * letter case, or that go by it. With @needs_input, those without inputs are left out. Those that can run
 * come first: by family if nothing was typed, and else the closest match first. */
GArray *pv_op_search (const PvOpSet *ops, const char *typed, gboolean needs_input);

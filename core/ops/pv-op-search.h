#pragma once

#include "core/ops/pv-op-set.h"

/* A heading, or an op of the catalogue. */
typedef struct
{
  const char *heading;
  const PvOpDef *def;
  const PvOp *runnable; /* its row, if it can be run; else NULL */
} PvOpEntry;

/* An array of PvOpEntry, owned by the caller: the ops whose names hold every word of @query, in any letter
 * case. Those that can run come first: by family if there is no query, and else the closest match first. */
GArray *pv_op_search (const PvOpSet *ops, const char *query);

/* A placed step, lowered to a program. */
#pragma once

#include <gio/gio.h>

#include "core/place/pv-optimised.h"

/* A tensor of the step, read from a device: its own, or one that it is copied to. */
typedef struct
{
  PvEndpoint tensor;
  guint device;
} PvFetch;

typedef struct
{
  const PvOptimised *optimised;
  const PvShapes *shapes; /* inferred with the step's feeds */
  const GArray *fetches;  /* PvFetch */
  guint64 seed;           /* for the random ops that have none */
  GHashTable *weights; /* the index of a variable's node to the PvTensor that it starts with; may be NULL */
} PvPlanRequest;

/* The program for @request, owned by the caller. The fetches are the last of its results. If the step cannot
 * run, this returns NULL, and adds everything that is in the way to @problems, an array of PvProblem. Where a
 * shape depends on what the step computes, that part is run here. Any thread. */
PvProgram *pv_plan (const PvPlanRequest *request, GCancellable *cancellable, GArray *problems);

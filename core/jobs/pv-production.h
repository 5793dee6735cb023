/* All that it takes to run the step of a study: its weights, its scripts and an executor. */
#pragma once

#include "core/run/pv-executor.h"
#include "core/study/pv-study.h"

typedef struct
{
  PvExecutor *executor; /* which has not been set up yet */

  /*< private >*/
  GHashTable *weights;
  PvStep *initialisers;
  PvScript *prologue; /* the script of those; or NULL */
  PvScript *script;
} PvProduction;

/* Any thread. A new production that keeps @fetches, an array of PvFetch, and borrows @study. If there can be
 * none, it adds the reasons to @problems, an array of PvProblem, and returns NULL. */
PvProduction *pv_production_new (const PvStudy *study, const GArray *fetches, guint64 seed,
                                 PvFastPaths fast_paths, GArray *problems);
void pv_production_free (PvProduction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProduction, pv_production_free)

/* Whether a step can run, as far as that can be told without planning it. */
#pragma once

#include "core/study/pv-study.h"

typedef struct
{
  char *obstacle; /* one sentence on the ops that Placeviz lacks; NULL if it lacks none */
  char *unfed;    /* the names of the inputs that have no values, as a list; NULL if there are none */
} PvReadiness;

/* Any thread. What stands in the way of running the step of @study. It has to be cleared. */
PvReadiness pv_readiness_find (const PvStudy *study);

void pv_readiness_clear (PvReadiness *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvReadiness, pv_readiness_clear)

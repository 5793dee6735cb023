/* Changes of one step that mend a problem. */
#pragma once

#include "core/study/pv-study.h"

typedef enum
{
  PV_REMEDY_UNPIN,
  PV_REMEDY_ALLOW_SOFT,
  PV_REMEDY_ADD_DEVICE,
  PV_REMEDY_FEED,
  PV_N_REMEDIES,
} PvRemedy;

const char *pv_remedy_get_label (PvRemedy self);
gboolean pv_remedy_applies (PvRemedy self, const PvStudy *study, const PvProblem *problem);

/* For a remedy that applies. */
PvDocument *pv_remedy_apply (PvRemedy self, const PvStudy *study, const PvProblem *problem, GError **error);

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

/* The translated text of the remedy's button, which is static. */
const char *pv_remedy_get_label (PvRemedy self);

/* Whether the remedy can mend @problem, which is one of the study's. */
gboolean pv_remedy_applies (PvRemedy self, const PvStudy *study, const PvProblem *problem);

/* A new document: the study's, with the remedy applied to @problem. pv_remedy_applies() must hold. */
PvDocument *pv_remedy_apply (PvRemedy self, const PvStudy *study, const PvProblem *problem, GError **error);

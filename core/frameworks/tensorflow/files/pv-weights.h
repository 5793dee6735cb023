#pragma once

#include "core/study/pv-study.h"

/* Any thread. A new table from the node of each variable that the step uses to its PvTensor, read from the
 * checkpoint beside the document's source. It is empty if the graph restores none of them. Fails if the
 * model is missing, or has given way to another. */
GHashTable *pv_study_read_weights (const PvStudy *study, GError **error);

/* Any thread. New sentences if the step uses variables that the graph restores, but there is no checkpoint to
 * look for, so that initialisers stand in; else NULL. */
char *pv_study_dup_weights_caution (const PvStudy *study);

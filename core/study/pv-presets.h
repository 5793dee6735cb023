/* Machines that people often want. */
#pragma once

#include "core/study/pv-study.h"

/* The translated name of the preset at @index, which is static; NULL past the last preset. */
const char *pv_preset_get_label (guint index);

/* A new document: the study's, on the machine of the preset at @index. */
PvDocument *pv_preset_apply (guint index, const PvStudy *study, GError **error);

/* A new document that spreads its variables over @n_tasks, on a machine that has them and a worker. */
PvDocument *pv_preset_set_ps_tasks (const PvDocument *self, guint n_tasks, GError **error);

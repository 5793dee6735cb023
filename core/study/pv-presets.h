/* Machines that people often want. */
#pragma once

#include "core/study/pv-study.h"

/* NULL past the last one. */
const char *pv_preset_get_label (guint index);

/* The study's document on that machine. */
PvDocument *pv_preset_apply (guint index, const PvStudy *study, GError **error);

/* A document that spreads its variables over @n_tasks, on a machine that has them and a worker. */
PvDocument *pv_preset_set_ps_tasks (const PvDocument *self, guint n_tasks, GError **error);

/* What a study has to assume or leave out, which people should be told when a graph opens. */
#pragma once

#include "core/study/pv-study.h"

/* Adds a sentence or two on each to @notes, which frees them. */
void pv_study_add_cautions (const PvStudy *study, GPtrArray *notes);

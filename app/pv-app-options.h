/* The options that both programs take. */
#pragma once

#include "core/study/pv-open.h"

/* Parsing fills in @options. */
void pv_app_options_add (GOptionGroup *group, PvOptions *options);

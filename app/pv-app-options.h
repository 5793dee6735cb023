/* The options that both programs take. */
#pragma once

#include "core/study/pv-open.h"

/* Adds the options to @group. Parsing fills in @options, which must last until then, and which the caller
 * clears. */
void pv_app_options_add (GOptionGroup *group, PvOptions *options);

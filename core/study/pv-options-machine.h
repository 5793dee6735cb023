/* The options that choose the machine. */
#pragma once

#include "core/study/pv-options.h"

/* Gives @document, which is not shared yet, the machine that @options ask for. Where they name none, it keeps
 * its own, or else gets the one of @observation, which may be NULL, or else the one that its nodes ask for.
 * @typing is that of its graph. */
gboolean pv_options_apply_machine (const PvOptions *options, PvDocument *document, const PvTyping *typing,
                                   const PvObservation *observation, GPtrArray *notes, GError **error);

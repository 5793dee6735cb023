/* What each node asks for: its own device string, with the user's scopes laid over it. */
#pragma once

#include "core/device/pv-pins.h"
#include "core/ops/pv-typing.h"

/* Interned device strings, by node. Free only the array. */
const char **pv_requests_new (const PvGraph *graph, const PvPins *pins);

/* Whether the pins for a node alone could as well be for its scope, which is all that other programs have. */
gboolean pv_requests_survive_widening (const PvGraph *graph, const PvPins *pins);

/* Flags by node: whether one of the @scopes, an array of PvPin, covers it. */
guint8 *pv_requests_find_covered (const PvGraph *graph, const GArray *scopes);

/* The two halves of pv_requests_new(): the strings as the pins would leave them in the file, and what the
 * bodies of calls and their helpers then inherit. The second returns @requests. */
const char **pv_requests_new_own (const PvGraph *graph, const PvPins *pins);
const char **pv_requests_inherit (const char **requests, const PvGraph *graph);

/* What each node asks for: its own device string, with the user's scopes laid over it. */
#pragma once

#include "core/device/pv-pins.h"
#include "core/ops/pv-typing.h"

/* The names by which pins cover @self, which are borrowed. */
static inline PvPinned
pv_node_get_pinned (const PvNode *self)
{
  return (PvPinned){ .name = self->name, .path = self->path };
}

/* What each node asks for under @pins: an interned device string for each, in an array that the caller frees.
 */
const char **pv_requests_new (const PvGraph *graph, const PvPins *pins);

/* Whether the pins for a node alone could as well be for its scope, which is all that other programs have. */
gboolean pv_requests_survive_widening (const PvGraph *graph, const PvPins *pins);

/* Whether one of the @scopes, an array of PvPin, covers a node: a flag for each, in an array that the caller
 * frees. */
guint8 *pv_requests_find_covered (const PvGraph *graph, const GArray *scopes);

/* The device strings as @pins would leave them in the file, before anything is inherited: an interned one for
 * each node, in an array that the caller frees. */
const char **pv_requests_new_own (const PvGraph *graph, const PvPins *pins);

/* Adds to @requests, from pv_requests_new_own(), what the bodies of calls and their helpers inherit. Returns
 * @requests. */
const char **pv_requests_inherit (const char **requests, const PvGraph *graph);

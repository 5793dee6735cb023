/* What a DOT file says that the reader does not take in. */
#pragma once

#include <cgraph.h>
#include <glib.h>

/* Adds a sentence to @notes for each kind of slip in @dot. */
void pv_dot_note_slips (Agraph_t *dot, GPtrArray *notes);

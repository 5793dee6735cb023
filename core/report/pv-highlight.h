/* A part of the graph that is picked out from the rest. It is described by names, so it outlasts edits. */
#pragma once

#include "core/study/pv-study.h"

typedef enum
{
  PV_HIGHLIGHT_NONE,
  PV_HIGHLIGHT_INPUTS,     /* all that the scopes depend on */
  PV_HIGHLIGHT_CONSUMERS,  /* all that depends on them */
  PV_HIGHLIGHT_COLOCATION, /* the nodes that have to share a device with the first */
  PV_HIGHLIGHT_SCOPES,     /* just those, such as the matches of a search */
} PvHighlightKind;

typedef struct
{
  PvHighlightKind kind;
  PvPins *scopes; /* whose specs are ignored */
} PvHighlight;

/* A new array with a flag for each node of @study, set for those that are picked out. NULL for no
 * highlight. */
guint8 *pv_highlight_dup_lit (const PvHighlight *self, const PvStudy *study);

/* The member whose request or kernels decided the device of a colocation group; PV_NONE for other kinds. */
guint pv_highlight_find_decider (const PvHighlight *self, const PvStudy *study);

/* A new text such as "Inputs of loss/Mean"; NULL for a highlight that needs no explaining. */
char *pv_highlight_dup_title (const PvHighlight *self, const PvStudy *study);

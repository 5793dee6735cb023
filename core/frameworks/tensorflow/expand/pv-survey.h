/* Decides, before anything is built, which nodes of a graph and its functions expand. */
#pragma once

#include "core/graph/pv-graph.h"

typedef enum
{
  PV_SITE_CALL,
  PV_SITE_DIRECT_CALL, /* its op is the name of the function */
  PV_SITE_IF,
  PV_SITE_CASE,
  PV_SITE_WHILE,
} PvSiteKind;

/* A node that expands. Its inputs and outputs suit its functions, which all have bodies. */
typedef struct
{
  PvSiteKind kind;
  gboolean is_compiled; /* it is a call that XLA compiles, or lies in one */
  guint n_callees;
  const PvFunctionDef
      *callees[]; /* the function; the branches, "then" first; or the condition and the body */
} PvSite;

/* Tables from PvNode to PvSite, in which no function leads back to itself. */
typedef struct
{
  GHashTable *sites;
  GHashTable *compiled_sites; /* for where a function is called within a compiled call */
} PvSurvey;

/* A new survey. @notes, unless NULL, gains sentences on the nodes that have to stay whole. Fails if the
 * expansion would exceed a limit. */
PvSurvey *pv_survey_new (const PvGraph *graph, GPtrArray *notes, GError **error);
void pv_survey_free (PvSurvey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSurvey, pv_survey_free)

/* Whether a loop with this body hands that input, a resource, back unchanged. */
gboolean pv_loop_keeps_input (const PvFunctionDef *body, guint input);

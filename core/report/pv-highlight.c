#include "core/report/pv-highlight.h"

#include "core/graph/pv-reach.h"
#include "core/report/pv-filter.h"

/* PV_NONE if it is gone. */
static guint
find_member (const PvHighlight *self, const PvStudy *study)
{
  if (self->kind != PV_HIGHLIGHT_COLOCATION)
    return PV_NONE;
  return pv_graph_find (study->graph, pv_pins_get_pin (self->scopes, 0)->scope);
}

static guint8 *
light_scopes (const PvHighlight *self, const PvStudy *study)
{
  g_autoptr (GArray) scopes = pv_pins_dup_array (self->scopes);

  return pv_requests_find_covered (study->graph, scopes);
}

static guint8 *
light_reach (const PvHighlight *self, const PvStudy *study, PvDirection direction)
{
  g_autofree guint8 *is_start = light_scopes (self, study);
  guint8 *is_lit = g_new0 (guint8, study->graph->n_nodes + 1);

  pv_graph_reach (study->graph, is_start, direction, G_MAXUINT, is_lit);
  return is_lit;
}

static guint8 *
light_group (const PvHighlight *self, const PvStudy *study)
{
  guint member = find_member (self, study);
  guint8 *is_lit = g_new0 (guint8, study->graph->n_nodes + 1);

  if (member == PV_NONE)
    return is_lit;
  for (guint node = 0; node < study->graph->n_nodes; node++)
    is_lit[node] = study->placement->groups[node] == study->placement->groups[member];
  return is_lit;
}

guint8 *
pv_highlight_dup_lit (const PvHighlight *self, const PvStudy *study)
{
  switch (self->kind)
    {
    case PV_HIGHLIGHT_NONE:
      return NULL;
    case PV_HIGHLIGHT_INPUTS:
      return light_reach (self, study, PV_UPSTREAM);
    case PV_HIGHLIGHT_CONSUMERS:
      return light_reach (self, study, PV_DOWNSTREAM);
    case PV_HIGHLIGHT_COLOCATION:
      return light_group (self, study);
    case PV_HIGHLIGHT_SCOPES:
      return light_scopes (self, study);
    }
  g_return_val_if_reached (NULL);
}

guint
pv_highlight_find_decider (const PvHighlight *self, const PvStudy *study)
{
  guint member = find_member (self, study);

  return member == PV_NONE ? PV_NONE : study->placement->explainer->find_decider (study->placement, member);
}

static char *
describe_group (const PvHighlight *self, const PvStudy *study)
{
  g_autofree guint8 *is_lit = light_group (self, study);
  guint decider = pv_highlight_find_decider (self, study);
  guint n_members = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    n_members += is_lit[node];
  if (decider == PV_NONE)
    return g_strdup_printf (_ ("Colocation group of %u; no member decided its device"), n_members);
  return g_strdup_printf (_ ("Colocation group of %u, decided by %s"), n_members,
                          study->graph->nodes[decider]->name);
}

char *
pv_highlight_dup_title (const PvHighlight *self, const PvStudy *study)
{
  g_autofree char *subject = self->scopes ? pv_scopes_describe (self->scopes) : NULL;

  switch (self->kind)
    {
    case PV_HIGHLIGHT_INPUTS:
      return g_strdup_printf (_ ("Inputs of %s"), subject);
    case PV_HIGHLIGHT_CONSUMERS:
      return g_strdup_printf (_ ("Consumers of %s"), subject);
    case PV_HIGHLIGHT_COLOCATION:
      return describe_group (self, study);
    case PV_HIGHLIGHT_NONE:
    case PV_HIGHLIGHT_SCOPES:
      break;
    }
  return NULL;
}

#include "core/jobs/pv-production.h"

#include "core/run/pv-obstacles.h"

static PvScript *
write_script (const PvProduction *self, const PvStudy *study, const PvOptimised *step, const GArray *fetches,
              GArray *problems)
{
  g_autoptr (GError) error = NULL;
  guint culprit = PV_NONE;
  PvScript *script = study->framework->jobs.write_script (step, fetches, self->weights, &culprit, &error);

  if (!script)
    pv_problems_add_failure (problems, culprit, error);
  return script;
}

static gboolean
write_scripts (PvProduction *self, const PvStudy *study, const GArray *fetches, GArray *problems)
{
  g_autoptr (GError) error = NULL;
  guint n_earlier = problems->len;

  self->weights = study->framework->jobs.read_weights (study, &error);
  if (!self->weights)
    pv_problems_add_failure (problems, PV_NONE, error);
  else if (study->framework->jobs.find_initialisers)
    self->initialisers = study->framework->jobs.find_initialisers (study, self->weights);
  pv_list_obstacles (study->placement, study->step, self->initialisers, study->shapes, problems);
  if (problems->len > n_earlier)
    return FALSE;

  if (self->initialisers)
    {
      g_autoptr (PvOptimised) as_placed = pv_optimised_new (study->placement, self->initialisers);

      self->prologue = write_script (self, study, as_placed, NULL, problems);
      if (!self->prologue)
        return FALSE;
    }
  self->script = write_script (self, study, study->optimised, fetches, problems);
  return self->script != NULL;
}

PvProduction *
pv_production_new (const PvStudy *study, const GArray *fetches, guint64 seed, PvFastPaths fast_paths,
                   GArray *problems)
{
  g_autoptr (PvProduction) self = g_new0 (PvProduction, 1);

  if (write_scripts (self, study, fetches, problems))
    {
      self->executor = pv_executor_new (study->placement, self->prologue, self->script, seed, fast_paths);
      return g_steal_pointer (&self);
    }

  for (guint i = 0; i < problems->len; i++)
    pv_problems_get (problems, i)->node =
        pv_graph_get_shown_node (study->graph, pv_problems_get (problems, i)->node);
  return NULL;
}

void
pv_production_free (PvProduction *self)
{
  g_clear_pointer (&self->executor, pv_executor_free);
  g_clear_pointer (&self->script, pv_script_free);
  g_clear_pointer (&self->prologue, pv_script_free);
  g_clear_pointer (&self->initialisers, pv_step_unref);
  g_clear_pointer (&self->weights, g_hash_table_unref);
  g_free (self);
}

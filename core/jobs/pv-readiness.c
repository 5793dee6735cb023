#include "core/jobs/pv-readiness.h"

#include "core/base/pv-text.h"
#include "core/run/pv-obstacles.h"
#include "core/study/pv-open-inputs.h"

#define MAX_NAMED 3

static char *
describe_lacks (const PvStudy *study)
{
  g_autoptr (GPtrArray) lacks = pv_list_lacks (study->typing, study->step->runs);
  g_autofree char *list = pv_text_list (lacks, MAX_NAMED);

  if (lacks->len == 0)
    return NULL;
  return g_strdup_printf (_ ("This graph is placed, but cannot run here, because Placeviz does not run %s."),
                          list);
}

static char *
list_unfed (const PvStudy *study)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && pv_typing_has_role (study->typing, node, PV_ROLE_PLACEHOLDER))
      g_ptr_array_add (names, pv_study_dup_input_name (study, (PvEndpoint){ .node = node, .port = 0 }));
  return names->len > 0 ? pv_text_list (names, MAX_NAMED) : NULL;
}

PvReadiness
pv_readiness_find (const PvStudy *study)
{
  g_return_val_if_fail (study != NULL, (PvReadiness){ 0 });

  return (PvReadiness){ .obstacle = describe_lacks (study), .unfed = list_unfed (study) };
}

void
pv_readiness_clear (PvReadiness *self)
{
  g_clear_pointer (&self->obstacle, g_free);
  g_clear_pointer (&self->unfed, g_free);
}

#include "core/report/pv-guard.h"

#include <inttypes.h>

#include "core/base/pv-text.h"
#include "core/graph/pv-scope-index.h"
#include "core/report/pv-copy-facts.h"

const char *
pv_breach_kind_get_key (PvBreachKind kind)
{
  static const char *const keys[PV_N_BREACH_KINDS] = {
    [PV_BREACH_UNPLACED] = "unplaced",
    [PV_BREACH_COPY_BUDGET] = "copy_budget",
    [PV_BREACH_UNKNOWN_SIZE] = "unknown_size",
    [PV_BREACH_STRAY_PIN] = "stray_pin",
    [PV_BREACH_MEMORY] = "memory",
    [PV_BREACH_OFF_GPU] = "off_gpu",
  };

  g_return_val_if_fail (kind < PV_N_BREACH_KINDS, NULL);

  return keys[kind];
}

static void
clear_breach (gpointer breach)
{
  g_free (((PvBreach *) breach)->message);
}

/* Takes @message. */
static void
add_breach (GArray *breaches, PvBreachKind kind, guint node, char *message)
{
  PvBreach breach = { .kind = kind, .node = node, .message = message };

  g_array_append_val (breaches, breach);
}

static void
check_errors (const PvStudy *study, GArray *breaches)
{
  for (guint i = 0; i < study->placement->errors->len; i++)
    {
      const PvProblem *error = pv_problems_get (study->placement->errors, i);

      add_breach (breaches, PV_BREACH_UNPLACED, error->blames_node ? error->node : PV_NONE,
                  g_strdup (error->message));
    }
}

static void
add_unknown_size (const PvStudy *study, const PvCopy *copy, GArray *breaches)
{
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, copy->tensor);
  g_autofree char *route = pv_copy_dup_route (copy, study);

  add_breach (
      breaches, PV_BREACH_UNKNOWN_SIZE, pv_graph_get_shown_node (study->graph, copy->tensor.node),
      g_strdup_printf (_ ("The copy of '%s', %s, has an unknown size, so it cannot be held to the budget."),
                       tensor, route));
}

static void
check_budget (const PvStudy *study, gint64 budget, GArray *breaches)
{
  const PvCopy *largest = NULL;
  g_autofree char *tensor = NULL;
  g_autofree char *size = NULL;

  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);

      if (!copy->in_step)
        continue;
      if (copy->bytes == PV_UNKNOWN)
        add_unknown_size (study, copy, breaches);
      else if (!largest || copy->bytes > largest->bytes)
        largest = copy;
    }
  if (!largest || study->copies->in_step.bytes <= budget)
    return;

  tensor = pv_graph_dup_tensor_name (study->graph, largest->tensor);
  size = pv_text_size (largest->bytes);
  add_breach (breaches, PV_BREACH_COPY_BUDGET, PV_NONE,
              g_strdup_printf (_ ("The step copies %" PRId64 " bytes between devices, more than the %" PRId64
                                  " allowed. The largest is '%s', with %s."),
                               study->copies->in_step.bytes, budget, tensor, size));
}

static void
check_pins (const PvStudy *study, GArray *breaches)
{
  const PvPins *pins = study->document->pins;
  g_autoptr (PvScopeIndex) scopes = pv_pins_get_n_pins (pins) > 0 ? pv_scope_index_new (study->graph) : NULL;

  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    {
      const char *scope = pv_pins_get_pin (pins, i)->scope;

      if (!pv_scope_index_has (scopes, scope))
        add_breach (breaches, PV_BREACH_STRAY_PIN, PV_NONE,
                    g_strdup_printf (_ ("The pin on '%s' matches no node."), scope));
    }
}

static void
check_memory (const PvStudy *study, GArray *breaches)
{
  const PvPrediction *prediction = pv_study_get_prediction (study);

  for (guint device = 0; prediction && device < study->machine->n_devices; device++)
    {
      char *shortage = pv_prediction_dup_shortage (prediction, device);

      if (shortage)
        add_breach (breaches, PV_BREACH_MEMORY, PV_NONE, shortage);
    }
}

/* NULL unless @node has a device that is no GPU. */
static const PvDevice *
get_device_off_gpu (const PvStudy *study, guint node)
{
  const PvDevice *device = node == PV_NONE ? NULL : pv_placement_get_device (study->placement, node);

  return device && !pv_device_is_gpu (device) ? device : NULL;
}

static char *
describe_fall (const PvStudy *study, guint node, const PvDevice *old_device)
{
  const char *name = study->graph->nodes[node]->name;
  const char *label = pv_placement_get_device (study->placement, node)->label;
  g_autofree char *reason = pv_study_dup_reason (study, node);

  if (!old_device)
    return g_strdup_printf (_ ("'%s' is new, and on %s. %s"), name, label, reason);
  return g_strdup_printf (_ ("'%s' was on %s, and is now on %s. %s"), name, old_device->label, label, reason);
}

static void
check_baseline (const PvStudy *study, const PvStudy *baseline, GArray *breaches)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint old;

      if (!pv_optimised_runs (study->optimised, node) || !pv_typing_is_listed (study->typing, node)
          || !get_device_off_gpu (study, node))
        continue;
      old = pv_graph_find (baseline->graph, study->graph->nodes[node]->name);
      if (!get_device_off_gpu (baseline, old))
        add_breach (
            breaches, PV_BREACH_OFF_GPU, node,
            describe_fall (study, node,
                           old == PV_NONE ? NULL : pv_placement_get_device (baseline->placement, old)));
    }
}

GArray *
pv_guard_check (const PvGuard *self, const PvStudy *study)
{
  GArray *breaches;

  g_return_val_if_fail (self != NULL && study != NULL, NULL);

  breaches = g_array_new (FALSE, FALSE, sizeof (PvBreach));
  g_array_set_clear_func (breaches, clear_breach);
  check_errors (study, breaches);
  if (self->max_copy_bytes != PV_UNKNOWN)
    check_budget (study, self->max_copy_bytes, breaches);
  check_pins (study, breaches);
  check_memory (study, breaches);
  if (self->baseline)
    check_baseline (study, self->baseline, breaches);
  return breaches;
}

#include "core/frameworks/tensorflow/place/pv-cautions.h"

#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/place/pv-reason.h"
#include "core/graph/pv-callees.h"

#define MAX_NAMES_LISTED 3

static void
note_unknown_types (const PvMachine *machine, const PvCatalogue *catalogue, GPtrArray *notes)
{
  for (guint i = 0; i < machine->n_types; i++)
    if (!pv_device_type_is_gpu (machine->types[i]) && !pv_catalogue_knows_type (catalogue, machine->types[i]))
      g_ptr_array_add (
          notes,
          g_strdup_printf (
              _ ("TensorFlow's tables know no kernels of the device type %s, which comes from a plug-in. Only the ops that run on any type are placed there, so it may really get far more."),
              machine->types[i]));
}

static gboolean
has_hidden_function (const PvStudy *study, guint node)
{
  const PvNode *subject = study->graph->nodes[node];
  g_autoptr (GPtrArray) callees = NULL;

  if (pv_graph_is_helper (study->graph, node) || !study->step->runs[node])
    return FALSE;
  if (pv_graph_get_function (study->graph, subject->op))
    return TRUE;

  callees = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < subject->n_attrs; i++)
    if (subject->attrs[i].name[0] != '_')
      pv_node_list_callees (subject, subject->attrs[i].name, callees);
  for (guint i = 0; i < callees->len; i++)
    if (pv_graph_get_function (study->graph, callees->pdata[i]))
      return TRUE;
  return FALSE;
}

/* Such as that of a dataset op, which TensorFlow places only when the op runs it. */
static void
note_hidden_functions (const PvStudy *study, GPtrArray *notes)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *list = NULL;

  for (guint node = 0; study->graph->library.functions && node < study->graph->n_nodes; node++)
    if (has_hidden_function (study, node))
      g_ptr_array_add (names, g_strdup_printf ("'%s'", study->graph->nodes[node]->name));
  if (names->len == 0)
    return;

  list = pv_text_list (names, MAX_NAMES_LISTED);
  g_ptr_array_add (
      notes,
      g_strdup_printf (
          ngettext (
              "%s runs a function that is not shown. TensorFlow places its ops apart from the graph, so their devices, copies and times are missing here.",
              "%s run functions that are not shown. TensorFlow places their ops apart from the graph, so those devices, copies and times are missing here.",
              names->len),
          list));
}

static void
note_unknown_variables (const PvStudy *study, GPtrArray *notes)
{
  guint count = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && pv_shapes_is_captured_variable (study->shapes, node)
        && pv_shapes_get_variable_bytes (study->shapes, node) == PV_UNKNOWN)
      count++;
  if (count == 0)
    return;

  g_ptr_array_add (
      notes,
      g_strdup_printf (
          ngettext (
              "The file does not record the shape of %u captured variable, so sizes and memory are too small or unknown. Write it with graph.as_graph_def(add_shapes=True).",
              "The file does not record the shapes of %u captured variables, so sizes and memory are too small or unknown. Write it with graph.as_graph_def(add_shapes=True).",
              count),
          count));
}

void
pv_study_add_cautions (const PvStudy *study, GPtrArray *notes)
{
  char *assumption = pv_placement_dup_assumption (study->placement);

  if (assumption)
    g_ptr_array_add (notes, assumption);
  if (study->graph->n_nodes > 0 && !pv_typing_has_given_costs (study->typing))
    note_unknown_types (study->machine, study->graph->library.ops->catalogue, notes);
  note_hidden_functions (study, notes);
  note_unknown_variables (study, notes);
}

/* A node of a function, or the stand-in of a call. Neither can be edited. */
#include "core/graph/pv-value-text.h"
#include "ui/inspector/pv-inspector.h"

#define MAX_INPUTS_SHOWN 20
#define MAX_VALUE_CHARACTERS 120

/* The group of a call has the name of its stand-in. */
static char *
dup_role (const PvStudy *study, guint node, const char *name)
{
  guint named = node == PV_NONE ? pv_graph_find (study->graph, name) : node;
  const PvLineage *lineage = node == PV_NONE ? NULL : pv_graph_get_lineage (study->graph, node);

  if (named != PV_NONE && pv_graph_is_compiled_call (study->graph, named))
    return g_strdup (
        _ ("XLA compiles this call, so it is one op on one device. Its body is shown, and its time is "
           "predicted from that."));
  if (!lineage || !lineage->stands_in)
    return NULL;
  return g_strdup_printf (
      _ ("It stands for a %s, and gives out its results. Its request is that of the whole call."),
      lineage->written->op);
}

void
pv_inspect_lineage (PvForm *form, guint node)
{
  g_return_if_fail (form != NULL);

  const PvStudy *study = form->picture->study;
  const PvFunctionDef *function = pv_study_find_function (study, form->row.subject.scope);
  g_autofree char *sharing = pv_study_dup_shared_function_note (study, form->row.subject.scope);
  g_autofree char *home = function ? g_strdup_printf (_ ("In the function %s."), function->name) : NULL;
  g_autofree char *role = dup_role (study, node, form->row.subject.scope);

  if (role)
    pv_form_add_text (form, NULL, role, "detail");
  if (home)
    pv_form_add_text (form, NULL, home, "detail");
  if (sharing)
    pv_form_add_text (form, NULL, sharing, "reason");
}

static void
add_inputs (PvForm *form, guint node)
{
  const PvStudy *study = form->picture->study;
  guint count = 0;

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);

      if (edge->to != node || pv_edge_is_control (edge))
        continue;
      if (count == 0)
        pv_form_add_heading (form, _ ("Inputs"));
      if (count++ >= MAX_INPUTS_SHOWN)
        continue;
      pv_form_add_tensor (form, pv_edge_get_source (edge), PV_NONE, TRUE);
      PV_FOR_EACH_COPY_ON (copy, study, i)
        pv_form_add_copy (form, pv_copies_get (study->copies->between, copy), TRUE);
    }
  pv_form_add_overflow (form, count, MAX_INPUTS_SHOWN);
}

void
pv_inspect_inlined (PvForm *form, guint node)
{
  g_return_if_fail (form != NULL);

  const PvGraph *graph = form->picture->study->graph;
  const PvNode *written = graph->expansion ? pv_graph_get_lineage (graph, node)->written : graph->nodes[node];
  guint n_shown = 0;

  add_inputs (form, node);
  for (const PvAttr *attr = written->attrs; attr < written->attrs + written->n_attrs; attr++)
    {
      g_autofree char *text = NULL;
      g_autofree char *start = NULL;

      if (attr->value.kind == PV_VALUE_OPAQUE || attr->name[0] == '_')
        continue;
      text = pv_value_to_string (&attr->value);
      if (!text || !text[0])
        continue;
      if (n_shown++ == 0)
        pv_form_add_heading (form, _ ("Attributes"));
      start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_VALUE_CHARACTERS));
      pv_form_add_text (form, attr->name, start, NULL);
    }
}

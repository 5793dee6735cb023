#include "core/frameworks/onnx/pv-onnx-stages.h"

#include "core/base/pv-text.h"
#include "core/frameworks/onnx/ops/pv-onnx-ops.h"
#include "core/frameworks/onnx/place/pv-onnx-placer.h"
#include "core/frameworks/onnx/write/pv-onnx-write-back.h"

#define MAX_SHAPES_NAMED 3

/* Only one of the two branches of an If runs, and nothing tells which. */
#define SHARE_OF_BRANCH 0.5

enum
{
  OPTIMISE_ON,
  OPTIMISE_OFF,
};

static const PvSettingChoice levels[] = {
  [OPTIMISE_ON] = {
    .key = "on",
    .synonym = "default",
    .title = N_ ("Optimised (an estimate)"),
    .menu_label = N_ ("At its _default level of optimisation, as an estimate"),
    .description = N_ ("As ONNX Runtime places a model once it has folded constants. What it folds is estimated, and what it fuses is left out."),
  },
  [OPTIMISE_OFF] = {
    .key = "off",
    .title = N_ ("Optimisation off"),
    .menu_label = N_ ("With optimisation _off, exactly"),
    .description = N_ ("As ONNX Runtime places a model under ORT_DISABLE_ALL."),
  },
  { 0 },
};

const PvSetting pv_onnx_settings[] = {
  {
      .key = "optimise",
      .role = PV_SETTING_RUNTIME,
      .usual = OPTIMISE_ON,
      .title = N_ ("How ONNX Runtime loads the model"),
      .option = "optimise",
      .option_value = "on|off",
      .option_help = N_ ("Whether to estimate what ONNX Runtime folds before it places a model"),
      .choices = levels,
      .choices_in_words = N_ ("optimisation is 'on' or 'off'"),
  },
  { 0 },
};

/* The reader has inlined all that there is to inline. */
PvGraph *
pv_onnx_expand (PvGraph *graph, GPtrArray *notes, GError **error)
{
  return pv_graph_sort (graph, error);
}

/* ONNX Runtime runs even the nodes that no output needs. */
GArray *
pv_onnx_list_default_targets (const PvDocument *document, const PvTyping *typing)
{
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      PvEndpoint whole = { .node = node, .port = PV_CONTROL };
      guint n_before = targets->len;

      for (guint port = 0; port < typing->node_types[node].n_outputs; port++)
        if (pv_onnx_node_gives_result (typing->graph->nodes[node], port))
          g_array_append_vals (targets, &(PvEndpoint){ .node = node, .port = (int) port }, 1);
      if (targets->len == n_before && pv_graph_is_sink (typing->graph, node)
          && pv_typing_is_listed (typing, node))
        g_array_append_val (targets, whole);
    }
  return targets;
}

/* No setting bears on them. */
void
pv_onnx_adjust_requests (const char **requests, const PvDocument *document, const PvTyping *typing)
{
}

gboolean
pv_onnx_is_optimised (const PvDocument *document)
{
  return pv_settings_get (&document->settings, PV_SETTING_RUNTIME) == OPTIMISE_ON;
}

PvPlacement *
pv_onnx_place_document (const PvStudy *study, const PvDocument *document)
{
  return pv_onnx_place (study->typing, pv_document_dup_requests (document, study->typing, document->pins),
                        document->machine, study->file_shapes);
}

/* A session places the whole model, whatever is fetched. */
gboolean
pv_onnx_is_placed_by (const PvStudy *study, const PvPlacement *placement)
{
  return TRUE;
}

PvOptimised *
pv_onnx_optimise_step (const PvStudy *study, PvPlacement *placement, PvOptimiseFlags flags)
{
  return pv_onnx_optimise (placement, study->step);
}

/* How often @owner runs each of its subgraphs; PV_UNKNOWN for a loop that cannot be counted. */
static double
count_turns (const PvShapes *shapes, guint owner)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  PvOpContext context = pv_shapes_get_call (shapes, owner, scratch);

  if (g_str_equal (context.node->op, "If"))
    return SHARE_OF_BRANCH;
  return (double) pv_onnx_count_turns (&context);
}

/* An owner comes after the nodes of its subgraphs. */
PvLoops *
pv_onnx_find_loops (const PvShapes *shapes, const PvStep *step)
{
  const PvGraph *graph = shapes->typing->graph;
  const PvOnnxFacts *facts = pv_onnx_get_facts (shapes->typing);
  g_autofree double *inner_turns = NULL;
  PvLoops *loops;

  if (facts->n_graphs == 1)
    return NULL;

  loops = pv_loops_new (graph->n_nodes);
  inner_turns = g_new0 (double, graph->n_nodes);
  for (guint node = graph->n_nodes; node-- > 0;)
    {
      guint owner = facts->owners[facts->nodes[node].graph];
      double turns;

      if (owner != PV_NONE && owner > node)
        loops->turns[node] = inner_turns[owner];
      if (!pv_node_get_attr (graph->nodes[node], PV_ONNX_N_INPUTS_ATTR))
        continue;

      turns = count_turns (shapes, node);
      if (turns < 0 && step->runs[node])
        loops->n_uncounted++;
      inner_turns[node] = MIN (loops->turns[node] * (turns < 0 ? 1 : turns), G_MAXINT32);
    }
  return loops;
}

/* One problem stands for all such nodes, since a pin on a layer can make hundreds. */
GArray *
pv_onnx_list_hazards (const PvOptimised *optimised, const PvCopies *copies)
{
  const PvGraph *graph = optimised->placement->typing->graph;
  const PvOnnxChoice *choices = pv_onnx_get_outcome (optimised->placement)->choices;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_autofree char *list = NULL;
  GArray *hazards = pv_problems_new ();
  guint first = PV_NONE;

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      const char *source = choices[node].breaks_load ? graph->nodes[choices[node].shape_source]->name : NULL;

      if (source && g_hash_table_add (seen, (gpointer) source))
        g_ptr_array_add (sources, (gpointer) source);
      if (source && first == PV_NONE)
        first = node;
    }
  if (first == PV_NONE)
    return hazards;

  list = pv_text_list (sources, MAX_SHAPES_NAMED);
  pv_problems_add (
      hazards, PV_PROBLEM_HAZARD, first,
      _ ("%s (%s): ONNX Runtime %s crashes as it loads the model, because this node is pinned to the CPU and "
         "reads a shape from a node that is not. Pin %s to the CPU too, or leave this node unpinned."),
      graph->nodes[first]->name, graph->nodes[first]->op, pv_onnx_release, list);
  return hazards;
}

static guint
count_gpus (const PvMachine *machine)
{
  guint n_gpus = 0;

  for (guint device = 0; device < machine->n_devices; device++)
    n_gpus += pv_device_is_gpu (&machine->devices[device]) ? 1 : 0;
  return n_gpus;
}

static gboolean
has_annotations (const PvGraph *graph)
{
  for (guint node = 0; node < graph->n_nodes; node++)
    if (graph->nodes[node]->device[0])
      return TRUE;
  return FALSE;
}

void
pv_onnx_add_cautions (const PvStudy *study, GPtrArray *notes)
{
  if (pv_onnx_is_optimised (study->document))
    g_ptr_array_add (
        notes,
        g_strdup_printf (_ ("Placed as by ONNX Runtime %s, with an estimate of what it folds first. With "
                            "optimisation off (--optimise off), nothing is estimated."),
                         pv_onnx_release));
  if (count_gpus (study->machine) > 1)
    g_ptr_array_add (
        notes,
        g_strdup (_ ("One session of ONNX Runtime uses only one GPU, so work on another is a what-if. It "
                     "would take a model that is cut in two, with a session for each part.")));
  if (has_annotations (study->graph))
    g_ptr_array_add (
        notes,
        g_strdup_printf (_ ("The model's annotations count only in a session that has %s set to \"%s\"."),
                         PV_ONNX_ANNOTATION_OPTION, PV_ONNX_ANNOTATION_RULES));
}

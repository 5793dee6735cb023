/* A node's inputs, each an entry: this is how edges are drawn from the keyboard. */
#include "ui/inspector/pv-inspector.h"
#include "ui/state/pv-drawing.h"

#define MAX_INPUTS_SHOWN 20
#define MAX_NODES_COMPLETED 3000

/* An empty text disconnects. "^x" is a control edge. */
static PvDocument *
set_input (const PvRow *row, const char *text, GError **error)
{
  const PvStudy *study = pv_row_get_study (row);
  g_autofree char *name = g_strstrip (g_strdup (text));
  guint node = pv_graph_find (study->graph, row->subject.scope);
  PvSocket target = { .node = row->subject.scope, .is_output = FALSE, .port = (int) row->index };
  PvSocket loosened = { 0 };
  gboolean was_data, was_connected;
  PvEndpoint source;

  if (node == PV_NONE)
    return NULL;
  was_data = row->index < study->graph->nodes[node]->n_data_inputs;
  was_connected = row->index < study->graph->nodes[node]->n_inputs;

  if (name[0] == '\0' && !was_connected)
    return NULL;
  if (name[0] == '\0')
    return pv_drawing_connect (row->graph_view, (PvInput){ 0 }, loosened, target, error);
  if (!pv_typing_find_tensor (study->typing, name, &source, error))
    return NULL;

  if (was_connected && !was_data)
    source.port = PV_CONTROL;
  if (was_connected && source.port == PV_CONTROL)
    loosened = target;
  return pv_drawing_connect (row->graph_view,
                             (PvInput){ .node = study->graph->nodes[source.node]->name, .port = source.port },
                             target, loosened, error);
}

static void
clear_input_cb (GtkEntry *entry)
{
  const PvRow *row = pv_row_from_widget (GTK_WIDGET (entry));

  pv_row_commit (row, set_input, "");
}

static GtkListStore *
list_names (const PvGraph *graph)
{
  GtkListStore *names = gtk_list_store_new (1, G_TYPE_STRING);

  for (guint i = 0; i < graph->n_nodes && graph->n_nodes <= MAX_NODES_COMPLETED; i++)
    if (pv_graph_is_top_level (graph, i))
      gtk_list_store_insert_with_values (names, NULL, -1, 0, graph->nodes[i]->name, -1);
  return names;
}

static GtkEntry *
add_entry (PvForm *form, const char *label, const char *name, const char *text, GtkListStore *names)
{
  g_autoptr (GtkEntryCompletion) completion = g_object_new (
      GTK_TYPE_ENTRY_COMPLETION, "model", names, "inline-completion", TRUE, "popup-completion", FALSE, NULL);
  GtkEntry *entry = pv_form_add_entry (form, label, name, text, set_input);

  gtk_entry_completion_set_text_column (completion, 0);
  gtk_entry_set_completion (entry, completion);
  return entry;
}

static void
add_input (PvForm *form, guint node, guint input, GtkListStore *names)
{
  const PvStudy *study = form->picture->study;
  const PvNodeTypes *types = &study->typing->node_types[node];
  const PvNode *consumer = study->graph->expansion ? pv_graph_get_lineage (study->graph, node)->written
                                                   : study->graph->nodes[node];
  const PvEdge *edge = pv_graph_get_input (study->graph, node, input);
  guint arg = input < consumer->n_data_inputs ? types->inputs[input].arg : PV_NONE;
  g_autofree char *name = g_strdup_printf (_ ("Input %u"), input);
  g_autofree char *text = pv_input_to_string (&consumer->inputs[input]);
  const char *label = name;
  GtkEntry *entry;
  guint copy;

  if (arg != PV_NONE && types->prototype->inputs[arg].name)
    label = types->prototype->inputs[arg].name;
  else if (edge && pv_edge_is_control (edge))
    label = _ ("waits for");

  form->row.index = input;
  entry = add_entry (form, label, name, text, names);
  g_object_set (entry, "placeholder-text", _ ("Not connected"), "secondary-icon-name", "edit-clear-symbolic",
                "secondary-icon-tooltip-text", _ ("Disconnect"), NULL);
  g_signal_connect (entry, "icon-release", G_CALLBACK (clear_input_cb), NULL);
  if (!edge || pv_edge_is_control (edge))
    return;

  copy = study->copies->by_edge[edge - study->graph->edges];
  pv_form_add_shape (form, pv_edge_get_source (edge));
  if (copy != PV_NONE)
    pv_form_add_copy (form, pv_copies_get (study->copies->between, copy), TRUE);
}

void
pv_inspect_inputs (PvForm *form, guint node)
{
  g_return_if_fail (form != NULL);

  const PvGraph *graph = form->picture->study->graph;
  g_autoptr (GtkListStore) names = list_names (graph);
  guint n_inputs = graph->nodes[node]->n_inputs;

  pv_form_add_heading (form, _ ("Inputs"));

  for (guint input = 0; input < MIN (n_inputs, MAX_INPUTS_SHOWN); input++)
    add_input (form, node, input, names);
  pv_form_add_overflow (form, n_inputs, MAX_INPUTS_SHOWN);

  form->row.index = PV_ANY_INPUT;
  gtk_entry_set_placeholder_text (add_entry (form, _ ("another"), _ ("Another input"), "", names),
                                  _ ("node, or ^node"));
}

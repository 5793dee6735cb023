/* Graphviz's process: answers the questions of ui/scene/layout/pv-layers.h on stdin until that ends. */
#include <gvc.h>
#include <math.h>

#include "ui/scene/layout/pv-layers.h"

#define INCH 72.0
#define LAYER_PITCH 72.0 /* a box's height plus the gap below it */

/* dot makes heavier edges straighter. */
#define SHORT_ARC_WEIGHT "3"
#define LANE_WEIGHT "8"
#define LANE_END_WEIGHT "1"

typedef struct
{
  Agraph_t *graph;
  Agsym_t *width;
  Agsym_t *weight;
  GPtrArray *nodes; /* the boxes, then the lanes of each arc in turn */
} Drawing;

/* Older versions take their strings as char *. */
static Agsym_t *
declare (Agraph_t *graph, int kind, const char *name, const char *value)
{
  return agattr (graph, kind, (char *) name, (char *) value);
}

static Agnode_t *
add_node (Drawing *self, double width)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  Agnode_t *node;

  g_snprintf (text, sizeof text, "%u", self->nodes->len);
  node = agnode (self->graph, text, TRUE);
  agxset (node, self->width, g_ascii_dtostr (text, sizeof text, width / INCH));
  g_ptr_array_add (self->nodes, node);
  return node;
}

/* An arc has one piece more than it has lanes. */
static const char *
get_weight (int piece, int n_lanes)
{
  if (n_lanes == 0)
    return SHORT_ARC_WEIGHT;
  return piece > 0 && piece < n_lanes ? LANE_WEIGHT : LANE_END_WEIGHT;
}

/* A chain of thin nodes comes out straighter than the spline that dot would draw through the same gaps. */
static void
add_arc (Drawing *self, PvArc arc, int n_lanes)
{
  Agnode_t *tail = self->nodes->pdata[arc.from];

  for (int i = 0; i <= n_lanes; i++)
    {
      Agnode_t *head = i < n_lanes ? add_node (self, 1) : self->nodes->pdata[arc.to];

      agxset (agedge (self->graph, tail, head, NULL, TRUE), self->weight, (char *) get_weight (i, n_lanes));
      tail = head;
    }
}

static void
keep_apart (Drawing *self, const char *rank, int first, int n_nodes)
{
  Agraph_t *layer;

  if (n_nodes == 0)
    return;
  layer = agsubg (self->graph, (char *) rank, TRUE);
  agset (layer, (char *) "rank", (char *) rank);
  for (int i = first; i < first + n_nodes; i++)
    agsubnode (layer, self->nodes->pdata[i], TRUE);
}

static int
count_lanes (const PvSpot *spots, PvArc arc)
{
  return spots ? MAX (spots[arc.to].layer - spots[arc.from].layer - 1, 0) : 0;
}

/* With no @spots only the layers are wanted, and the rest is done as cheaply as dot allows. */
static void
start_drawing (Drawing *self, const PvLayersQuestion *question, const PvSpot *spots)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  self->graph = agopen ((char *) "layers", Agdirected, NULL);
  self->width = declare (self->graph, AGNODE, "width", "1");
  self->weight = declare (self->graph, AGEDGE, "weight", "1");
  declare (self->graph, AGRAPH, "nodesep", g_ascii_dtostr (text, sizeof text, PV_BOX_GAP / INCH));
  declare (self->graph, AGRAPH, "ranksep", "0.5");
  declare (self->graph, AGRAPH, "rank", "");
  declare (self->graph, AGRAPH, "splines", "none");
  declare (self->graph, AGNODE, "height", "0.5");
  declare (self->graph, AGNODE, "shape", "box");
  declare (self->graph, AGNODE, "fixedsize", "true");
  declare (self->graph, AGNODE, "label", "");
  if (!spots)
    {
      declare (self->graph, AGRAPH, "nslimit", "0");
      declare (self->graph, AGRAPH, "mclimit", "0.01");
    }

  g_ptr_array_set_size (self->nodes, 0);
  for (int i = 0; i < question->n_boxes; i++)
    add_node (self, question->widths[i]);
  for (int i = 0; i < question->n_arcs; i++)
    add_arc (self, pv_layers_get_arcs (question)[i], count_lanes (spots, pv_layers_get_arcs (question)[i]));
  keep_apart (self, "source", 0, question->n_entries);
  keep_apart (self, "sink", question->n_boxes - question->n_exits, question->n_exits);
}

/* A spot for each box and lane; NULL if dot fails. */
static PvSpot *
draw (GVC_t *context, const PvLayersQuestion *question, const PvSpot *layers)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  Drawing drawing = { .nodes = nodes };
  double top = -G_MAXDOUBLE;
  PvSpot *spots;

  start_drawing (&drawing, question, layers);
  if (gvLayout (context, drawing.graph, "dot") != 0)
    return NULL;

  spots = g_new0 (PvSpot, nodes->len);
  for (guint i = 0; i < nodes->len; i++)
    top = MAX (top, ND_coord ((Agnode_t *) nodes->pdata[i]).y);
  for (guint i = 0; i < nodes->len; i++)
    {
      pointf centre = ND_coord ((Agnode_t *) nodes->pdata[i]);

      spots[i] = (PvSpot){ (gint32) lround ((top - centre.y) / LAYER_PITCH), (gint32) lround (centre.x) };
    }
  gvFreeLayout (context, drawing.graph);
  agclose (drawing.graph);
  return spots;
}

static gboolean
answer_question (GVC_t *context, const PvLayersQuestion *question)
{
  g_autofree PvSpot *layers = draw (context, question, NULL);
  g_autofree PvSpot *spots = NULL;
  g_autoptr (GArray) answer = g_array_new (FALSE, FALSE, sizeof (gint32));
  guint32 size;

  if (!layers)
    return FALSE;
  spots = draw (context, question, layers);
  if (!spots)
    return FALSE;

  /* The layers are those that the lanes were made for. */
  for (int i = 0; i < question->n_boxes; i++)
    g_array_append_vals (answer, &(PvSpot){ layers[i].layer, spots[i].x }, 2);
  for (int i = 0, lane = question->n_boxes; i < question->n_arcs; i++)
    {
      gint32 n_lanes = count_lanes (layers, pv_layers_get_arcs (question)[i]);

      g_array_append_val (answer, n_lanes);
      while (n_lanes-- > 0)
        g_array_append_val (answer, spots[lane++].x);
    }

  size = answer->len * (guint32) sizeof (gint32);
  if (fwrite (&size, sizeof size, 1, stdout) != 1)
    return FALSE;
  if (fwrite (answer->data, size, 1, stdout) != 1)
    return FALSE;
  return fflush (stdout) == 0;
}

int
main (void)
{
  GVC_t *context = gvContext ();
  guint32 size;

  while (fread (&size, sizeof size, 1, stdin) == 1)
    {
      g_autofree PvLayersQuestion *question = g_malloc (size);

      if (fread (question, size, 1, stdin) != 1)
        return EXIT_FAILURE;
      if (!answer_question (context, question))
        return EXIT_FAILURE;
    }
  return gvFreeContext (context);
}

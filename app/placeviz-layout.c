/* Graphviz's process: answers the questions of ui/scene/pv-layers.h on stdin until that ends. */
#include <gvc.h>
#include <math.h>

#include "ui/scene/pv-layers.h"

#define POINTS_PER_INCH_ 72.0
#define LAYER_PITCH 72.0 /* a box's height plus the gap below it */
#define N_BISECTIONS 12

/* Older versions take their strings as char *. */
static Agsym_t *
declare (Agraph_t *graph, int kind, const char *name, const char *value)
{
  return agattr (graph, kind, (char *) name, (char *) value);
}

static void
keep_apart (Agraph_t *graph, const char *rank, Agnode_t **nodes, int n_nodes)
{
  Agraph_t *layer = n_nodes > 0 ? agsubg (graph, (char *) rank, TRUE) : NULL;

  if (layer)
    agset (layer, (char *) "rank", (char *) rank);
  for (int i = 0; i < n_nodes; i++)
    agsubnode (layer, nodes[i], TRUE);
}

static Agraph_t *
build_graph (const PvLayersQuestion *question, Agnode_t **nodes, Agedge_t **edges)
{
  Agraph_t *graph = agopen ((char *) "layers", Agdirected, NULL);
  Agsym_t *width = declare (graph, AGNODE, "width", "1");
  const PvArc *arcs = pv_layers_get_arcs (question);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  declare (graph, AGRAPH, "nodesep", g_ascii_dtostr (text, sizeof text, PV_BOX_GAP / POINTS_PER_INCH_));
  declare (graph, AGRAPH, "ranksep", "0.5");
  declare (graph, AGRAPH, "rank", "");
  declare (graph, AGNODE, "height", "0.5");
  declare (graph, AGNODE, "shape", "box");
  declare (graph, AGNODE, "fixedsize", "true");
  declare (graph, AGNODE, "label", "");
  declare (graph, AGEDGE, "arrowhead", "none");

  for (int i = 0; i < question->n_boxes; i++)
    {
      g_snprintf (text, sizeof text, "%d", i);
      nodes[i] = agnode (graph, text, TRUE);
      agxset (nodes[i], width, g_ascii_dtostr (text, sizeof text, question->widths[i] / POINTS_PER_INCH_));
    }
  for (int i = 0; i < question->n_arcs; i++)
    edges[i] = agedge (graph, nodes[arcs[i].from], nodes[arcs[i].to], NULL, TRUE);
  keep_apart (graph, "source", nodes, question->n_entries);
  keep_apart (graph, "sink", nodes + question->n_boxes - question->n_exits, question->n_exits);
  return graph;
}

static pointf
evaluate (const pointf *p, double t)
{
  double s = 1 - t, w[] = { s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t };

  return (pointf){ w[0] * p[0].x + w[1] * p[1].x + w[2] * p[2].x + w[3] * p[3].x,
                   w[0] * p[0].y + w[1] * p[1].y + w[2] * p[2].y + w[3] * p[3].y };
}

/* Where a spline, which only ever falls, is at the height @y. */
static double
find_crossing (const bezier *spline, double y)
{
  const pointf *piece = spline->list;
  double low = 0, high = 1;

  while (piece[3].y > y && piece + 4 < spline->list + spline->size)
    piece += 3;
  for (int i = 0; i < N_BISECTIONS; i++)
    *(evaluate (piece, (low + high) / 2).y > y ? &low : &high) = (low + high) / 2;
  return evaluate (piece, low).x;
}

static void
put (GArray *answer, double value)
{
  gint32 rounded = (gint32) lround (value);

  g_array_append_val (answer, rounded);
}

static void
put_lanes (GArray *answer, Agedge_t *edge)
{
  double top = ND_coord (agtail (edge)).y;
  long n_lanes = ED_spl (edge) ? lround ((top - ND_coord (aghead (edge)).y) / LAYER_PITCH) - 1 : 0;

  put (answer, (double) n_lanes);
  for (long lane = 1; lane <= n_lanes; lane++)
    put (answer, find_crossing (ED_spl (edge)->list, top - (double) lane * LAYER_PITCH));
}

static gboolean
answer_question (GVC_t *context, const PvLayersQuestion *question)
{
  g_autofree Agnode_t **nodes = g_new0 (Agnode_t *, question->n_boxes);
  g_autofree Agedge_t **edges = g_new0 (Agedge_t *, question->n_arcs);
  g_autoptr (GArray) answer = g_array_new (FALSE, FALSE, sizeof (gint32));
  Agraph_t *graph = build_graph (question, nodes, edges);
  double top = -G_MAXDOUBLE;
  guint32 size;

  if (gvLayout (context, graph, "dot") != 0)
    return FALSE;

  for (int i = 0; i < question->n_boxes; i++)
    top = MAX (top, ND_coord (nodes[i]).y);
  for (int i = 0; i < question->n_boxes; i++)
    {
      put (answer, (top - ND_coord (nodes[i]).y) / LAYER_PITCH);
      put (answer, ND_coord (nodes[i]).x);
    }
  for (int i = 0; i < question->n_arcs; i++)
    put_lanes (answer, edges[i]);
  gvFreeLayout (context, graph);
  agclose (graph);

  size = answer->len * (guint32) sizeof (gint32);
  return fwrite (&size, sizeof size, 1, stdout) == 1 && fwrite (answer->data, size, 1, stdout) == 1
         && fflush (stdout) == 0;
}

int
main (void)
{
  GVC_t *context = gvContext ();
  guint32 size;

  while (fread (&size, sizeof size, 1, stdin) == 1)
    {
      g_autofree PvLayersQuestion *question = g_malloc (size);

      if (fread (question, size, 1, stdin) != 1 || !answer_question (context, question))
        return EXIT_FAILURE;
    }
  return gvFreeContext (context);
}

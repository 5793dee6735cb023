/* A loop's turns are known if its condition compares counters with limits, and shape inference knows the
 * first value and the stride of each counter, and each limit. */
#include "core/frameworks/tensorflow/optimise/pv-turns.h"

#include <math.h>

#include "core/graph/pv-sort.h"

/* No condition or chain of forwarding nodes is followed further, so that a malformed graph cannot hang us. */
#define MAX_DEPTH 8
#define MAX_HOPS 1000

/* Keeps the times of nested loops finite. */
#define MAX_TURNS 1e15

/* Frame 0 is what lies in no loop. */
typedef struct
{
  const char *name;
  guint parent;
  double turns; /* for each turn of its parent; NAN if that is not known */
} Frame;

typedef struct
{
  const PvShapes *shapes;
  const PvGraph *graph;
  GArray *frames; /* Frame, each after its parent */
  guint *by_node; /* the frame of its outputs */
} Counter;

/* A value that is @first in the first turn, and grows by @stride in each. NAN stands for what is not known.
 */
typedef struct
{
  double first;
  double stride;
} Progression;

static gboolean
has_op (const Counter *self, guint node, const char *op)
{
  const char *own = self->graph->nodes[node]->op;

  return g_str_equal (g_str_has_prefix (own, "Ref") ? own + strlen ("Ref") : own, op);
}

static Frame *
get_frame (const Counter *self, guint frame)
{
  return &g_array_index (self->frames, Frame, frame);
}

static guint
enter_frame (Counter *self, guint parent, const char *name)
{
  Frame frame = { .name = name, .parent = parent, .turns = NAN };

  for (guint i = self->frames->len; i-- > parent + 1;)
    if (get_frame (self, i)->parent == parent && g_str_equal (get_frame (self, i)->name, name))
      return i;
  g_array_append_val (self->frames, frame);
  return self->frames->len - 1;
}

static guint
find_frame (Counter *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);
  guint frame = 0;

  for (guint i = 0; i < in.n; i++)
    frame = MAX (frame, self->by_node[in.items[i]->from]);
  if (has_op (self, node, "Enter"))
    return enter_frame (self, frame, pv_node_get_string (self->graph->nodes[node], "frame_name", ""));
  if (has_op (self, node, "Exit"))
    return get_frame (self, frame)->parent;
  return frame;
}

/* The node of the result is PV_NONE if @node is, or if it has no such data input. */
static PvEndpoint
get_input (const Counter *self, guint node, guint input)
{
  const PvEdge *edge = node == PV_NONE ? NULL : pv_graph_get_input (self->graph, node, input);

  if (!edge || pv_edge_is_control (edge))
    return (PvEndpoint){ .node = PV_NONE };
  return pv_edge_get_source (edge);
}

/* Goes back from @tensor through the nodes that only pass it on. */
static PvEndpoint
trace (const Counter *self, PvEndpoint tensor)
{
  for (guint hop = 0; hop < MAX_HOPS && tensor.node != PV_NONE; hop++)
    {
      guint node = tensor.node;

      if (has_op (self, node, "IdentityN"))
        tensor = get_input (self, node, (guint) tensor.port);
      else if (has_op (self, node, "Identity") || has_op (self, node, "Switch")
               || has_op (self, node, "Enter"))
        tensor = get_input (self, node, 0);
      else
        break;
    }
  return tensor;
}

/* The edge on which the head of a loop gets its value for the next turn; NULL if @node is no such head. */
static const PvEdge *
find_way_back (const Counter *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (pv_edge_is_loop_back (self->graph, in.items[i]))
      return in.items[i];
  return NULL;
}

static double
get_constant (const Counter *self, PvEndpoint tensor)
{
  gint64 value = PV_NO_VALUE;

  if (tensor.node != PV_NONE)
    value = pv_tensor_info_get_value (pv_shapes_get (self->shapes, tensor), 0);
  return value == PV_NO_VALUE ? (double) NAN : (double) value;
}

static double
find_stride (const Counter *self, guint head, const PvEdge *way_back)
{
  guint next = trace (self, get_input (self, way_back->from, 0)).node;

  if (next == head)
    return 0;
  if (next == PV_NONE || !(has_op (self, next, "AddV2") || has_op (self, next, "Add")))
    return NAN;

  for (guint side = 0; side < 2; side++)
    if (trace (self, get_input (self, next, side)).node == head)
      return get_constant (self, trace (self, get_input (self, next, 1 - side)));
  return NAN;
}

static Progression
find_progression (const Counter *self, PvEndpoint tensor, guint depth)
{
  PvEndpoint source = trace (self, tensor);
  const PvEdge *way_back = source.node == PV_NONE ? NULL : find_way_back (self, source.node);
  Progression outside;

  if (!way_back || depth == MAX_DEPTH)
    return (Progression){ .first = get_constant (self, source), .stride = 0 };

  outside = find_progression (self, get_input (self, source.node, way_back->input == 0), depth + 1);
  return (Progression){
    .first = outside.stride == 0 ? outside.first : (double) NAN,
    .stride = find_stride (self, source.node, way_back),
  };
}

/* The turns for which input @lower of @comparison, less @slack, stays below its other input. */
static double
count_turns_below (const Counter *self, guint comparison, guint lower, double slack)
{
  Progression low = find_progression (self, get_input (self, comparison, lower), 0);
  Progression high = find_progression (self, get_input (self, comparison, 1 - lower), 0);
  double gap = high.first - low.first + slack;
  double closing = low.stride - high.stride;

  if (isnan (gap) || !(closing > 0))
    return NAN;
  return fmax (ceil (gap / closing), 0);
}

/* The turns for which @condition holds; NAN if that is not known. */
static double
count_turns (const Counter *self, PvEndpoint condition, guint depth)
{
  guint node = trace (self, condition).node;
  double first;
  double second;

  if (node == PV_NONE || depth == MAX_DEPTH)
    return NAN;
  if (has_op (self, node, "Less"))
    return count_turns_below (self, node, 0, 0);
  if (has_op (self, node, "LessEqual"))
    return count_turns_below (self, node, 0, 1);
  if (has_op (self, node, "Greater"))
    return count_turns_below (self, node, 1, 0);
  if (has_op (self, node, "GreaterEqual"))
    return count_turns_below (self, node, 1, 1);
  if (!has_op (self, node, "LogicalAnd"))
    return NAN;

  first = count_turns (self, get_input (self, node, 0), depth + 1);
  second = count_turns (self, get_input (self, node, 1), depth + 1);
  return isnan (first) || isnan (second) ? (double) NAN : fmin (first, second);
}

/* Returns the number of the step's loops whose turns are not known. */
static guint
count_turns_of_frames (Counter *self, const PvStep *step)
{
  guint n_uncounted = 0;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (step->runs[node] && self->by_node[node] != 0 && has_op (self, node, "LoopCond"))
      {
        Frame *frame = get_frame (self, self->by_node[node]);

        frame->turns = count_turns (self, get_input (self, node, 0), 0);
        if (isnan (frame->turns))
          n_uncounted++;
      }
  return n_uncounted;
}

static double
count_turns_in_step (const Counter *self, guint frame)
{
  double turns = 1;

  for (; frame != 0; frame = get_frame (self, frame)->parent)
    if (!isnan (get_frame (self, frame)->turns))
      turns = fmin (turns * get_frame (self, frame)->turns, MAX_TURNS);
  return turns;
}

static guint
find_last_turn (const Counter *self, guint exit)
{
  guint head = trace (self, get_input (self, exit, 0)).node;
  const PvEdge *way_back = head == PV_NONE ? NULL : find_way_back (self, head);

  return way_back ? way_back->from : PV_NONE;
}

PvLoops *
pv_tf_find_loops (const PvShapes *shapes, const PvStep *step)
{
  const PvGraph *graph = shapes->typing->graph;
  g_autoptr (GArray) frames = NULL;
  g_autofree guint *by_node = NULL;
  Counter self = { .shapes = shapes, .graph = graph };
  PvLoops *loops;

  if (!pv_graph_has_backward_edges (graph))
    return NULL;

  frames = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Frame)), 1);
  by_node = g_new0 (guint, graph->n_nodes);
  self.frames = frames;
  self.by_node = by_node;
  for (guint node = 0; node < graph->n_nodes; node++)
    by_node[node] = find_frame (&self, node);

  loops = pv_loops_new (graph->n_nodes);
  loops->n_uncounted = count_turns_of_frames (&self, step);
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      /* An Enter runs once, before the loop that it leads into. */
      guint frame = has_op (&self, node, "Enter") ? get_frame (&self, by_node[node])->parent : by_node[node];

      loops->turns[node] = count_turns_in_step (&self, frame);
      if (has_op (&self, node, "Exit"))
        loops->last_turns[node] = find_last_turn (&self, node);
    }
  return loops;
}

/* Ops that cannot run on the GPU, and the copies that they cause. */
#include <string.h>

#include "core/advice/pv-findings-private.h"
#include "core/base/pv-text.h"
#include "core/place/pv-off-gpu.h"
#include "core/study/pv-open-inputs.h"

/* Each takes a few placements of the whole graph. */
#define MAX_FALLBACKS_TRIED 2

#define MAX_CAUSES_NAMED 3
#define MAX_OPS_NAMED 6
#define MAX_REMEDIES_NAMED 2

/* A share of the step's time. Copies that take less are not worth a word. */
#define NOTABLE_SHARE 0.01

/* Nodes that fall back for one cause, that feed each other on the CPU and so share their copies, or that
 * lie in one layer. */
typedef struct
{
  GPtrArray *groups; /* PvOffGpuGroup, borrowed; the largest first */
  GArray *nodes;     /* guint */
  PvCopyCost cost;
  double computing; /* the microseconds of its nodes */
} Fallback;

static void
free_fallback (gpointer data)
{
  g_autofree Fallback *self = data;

  g_ptr_array_unref (self->groups);
  g_array_unref (self->nodes);
}

static gboolean
is_fallback (const PvOffGpuGroup *group)
{
  return group->in_step && group->kind <= PV_OFF_GPU_NO_KERNEL;
}

static guint
find_leader (const guint *leaders, guint group)
{
  while (leaders[group] != group)
    group = leaders[group];
  return group;
}

static void
join (guint *leaders, guint one_group, guint other_group)
{
  guint one = find_leader (leaders, one_group);
  guint other = find_leader (leaders, other_group);

  leaders[MAX (one, other)] = MIN (one, other);
}

static gboolean
can_be_joined (const PvOffGpuGroup *group)
{
  return is_fallback (group) && group->kind != PV_OFF_GPU_DRAGGED;
}

/* A new array with, for each of the @groups, an earlier one that it goes with, or else itself. */
static guint *
join_neighbours (const PvGraph *graph, const GPtrArray *groups)
{
  g_autofree guint *numbers = g_new0 (guint, graph->n_nodes + 1); /* by node: 1 + its group */
  guint *leaders = g_new0 (guint, groups->len + 1);

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];

      leaders[i] = i;
      for (guint k = 0; k < group->nodes->len && can_be_joined (group); k++)
        numbers[g_array_index (group->nodes, guint, k)] = i + 1;
    }
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    if (numbers[edge->from] > 0 && numbers[edge->to] > 0)
      join (leaders, numbers[edge->from] - 1, numbers[edge->to] - 1);
  return leaders;
}

/* The place in the chain of the layer that has all of @nodes; PV_NONE if there is none. */
static guint
find_common_layer (const PvLayerMap *layers, const GArray *nodes)
{
  guint link = pv_layer_map_get_link_of (layers, g_array_index (nodes, guint, 0));

  for (guint i = 1; i < nodes->len; i++)
    if (pv_layer_map_get_link_of (layers, g_array_index (nodes, guint, i)) != link)
      return PV_NONE;
  return link;
}

static void
join_within_layers (const PvLayerMap *layers, const GPtrArray *groups, guint *leaders)
{
  g_autofree guint *numbers = g_new0 (guint, layers->n_links + 1); /* by layer: 1 + its last group */

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];
      guint link = can_be_joined (group) ? find_common_layer (layers, group->nodes) : PV_NONE;

      if (link == PV_NONE)
        continue;
      if (numbers[link] > 0)
        join (leaders, numbers[link] - 1, i);
      numbers[link] = i + 1;
    }
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvOffGpuGroup *const *) b)->nodes->len,
                     (*(const PvOffGpuGroup *const *) a)->nodes->len);
}

static Fallback *
new_fallback (const GPtrArray *groups, const guint *leaders, guint leader)
{
  Fallback *self = g_new (Fallback, 1);

  *self = (Fallback){ .groups = g_ptr_array_new (), .nodes = g_array_new (FALSE, FALSE, sizeof (guint)) };
  for (guint i = leader; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];

      if (find_leader (leaders, i) != leader)
        continue;
      g_ptr_array_add (self->groups, (gpointer) group);
      g_array_append_vals (self->nodes, group->nodes->data, group->nodes->len);
    }
  g_ptr_array_sort (self->groups, compare_sizes);
  return self;
}

/* Sets the flags in @is_told of the copies to and from its nodes. */
static void
count_copies (Fallback *self, const PvStudy *study, guint8 *is_told)
{
  g_autofree guint8 *is_member = g_new0 (guint8, study->graph->n_nodes + 1);

  for (guint i = 0; i < self->nodes->len; i++)
    is_member[g_array_index (self->nodes, guint, i)] = TRUE;
  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (study->graph, i);

      if (!is_member[edge->from] && !is_member[edge->to])
        continue;
      PV_FOR_EACH_COPY_ON (index, study, i)
        {
          const PvCopy *copy = pv_copies_get (study->copies->between, index);
          gboolean touches_gpu = pv_device_is_gpu (&study->machine->devices[copy->from])
                                 || pv_device_is_gpu (&study->machine->devices[copy->to]);

          if (is_told[index] || !pv_copy_is_costly (copy) || !touches_gpu || !study->step->runs[edge->to])
            continue;
          is_told[index] = TRUE;
          pv_copy_cost_add (&self->cost, copy, study);
        }
    }
}

static void
time_computing (Fallback *self, const PvSchedule *schedule)
{
  for (guint i = 0; i < self->nodes->len; i++)
    {
      guint task = schedule->workload->tasks[g_array_index (self->nodes, guint, i)];

      if (task != PV_NONE)
        self->computing += schedule->workload->times[schedule->devices[task]][task];
    }
}

static guint
get_first_node (const PvOffGpuGroup *group)
{
  return g_array_index (group->nodes, guint, 0);
}

static void
describe_each_cause (const Fallback *self, const PvStudy *study, GString *message)
{
  for (guint i = 0; i < MIN (self->groups->len, MAX_CAUSES_NAMED); i++)
    {
      const PvOffGpuGroup *group = self->groups->pdata[i];
      g_autofree char *member = pv_study_dup_short_name (study, get_first_node (group));

      if (group->nodes->len == 1)
        /* Translators: a node, and a clause such as "CUDA has no kernel for Atan". */
        pv_text_add_sentence (message, _ ("For '%s', %s."), member, group->why);
      else
        pv_text_add_sentence (message, _ ("For %u of them, %s."), group->nodes->len, group->why);
    }
}

/* A new list of the ops that fall back for that @kind of cause, without their constants and tables; NULL if
 * there are none. */
static char *
list_ops (const Fallback *self, const PvGraph *graph, PvOffGpuKind kind)
{
  g_autoptr (GPtrArray) ops = g_ptr_array_new ();

  for (guint i = 0; i < self->groups->len; i++)
    {
      const PvOffGpuGroup *group = self->groups->pdata[i];
      const PvNode *node = graph->nodes[get_first_node (group)];

      if (group->kind == kind && node->n_inputs > 0
          && !g_ptr_array_find_with_equal_func (ops, node->op, g_str_equal, NULL))
        g_ptr_array_add (ops, (gpointer) node->op);
    }
  return ops->len > 0 ? pv_text_list (ops, MAX_OPS_NAMED) : NULL;
}

/* For more causes than can each have a sentence. Returns FALSE, and says nothing, if no kernel is missing. */
static gboolean
list_missing_kernels (const Fallback *self, const PvGraph *graph, GString *message)
{
  g_autofree char *without_kernel = list_ops (self, graph, PV_OFF_GPU_NO_KERNEL);
  g_autofree char *without_type = list_ops (self, graph, PV_OFF_GPU_NO_KERNEL_FOR_TYPE);

  if (without_kernel)
    pv_text_add_sentence (message, _ ("There is no GPU kernel for %s."), without_kernel);
  if (without_type)
    pv_text_add_sentence (message, _ ("The GPU kernels of %s lack the types used here."), without_type);
  return without_kernel || without_type;
}

static void
describe_several_causes (const Fallback *self, const PvStudy *study, const char *device, GString *message)
{
  const PvLayerMap *layers = pv_study_get_layers (study);
  guint link = find_common_layer (layers, self->nodes);

  if (link == PV_NONE)
    pv_text_add_sentence (message, _ ("%u nodes fall back to %s."), self->nodes->len, device);
  else
    pv_text_add_sentence (message, _ ("%u nodes of '%s' fall back to %s."), self->nodes->len,
                          pv_layer_map_get_link (layers, link)->title, device);
  if (self->groups->len <= MAX_CAUSES_NAMED || !list_missing_kernels (self, study->graph, message))
    describe_each_cause (self, study, message);
}

static void
describe_causes (const Fallback *self, const PvStudy *study, GString *message)
{
  const PvOffGpuGroup *largest = self->groups->pdata[0];
  const char *device = pv_placement_get_device (study->placement, get_first_node (largest))->label;
  g_autofree char *name = pv_study_dup_short_name (study, get_first_node (largest));

  if (self->nodes->len == 1)
    pv_text_add_sentence (message, _ ("'%s' runs on %s: %s."), name, device, largest->why);
  else if (self->groups->len == 1)
    pv_text_add_sentence (message, _ ("'%s' and %u more run on %s: %s."), name, self->nodes->len - 1, device,
                          largest->why);
  else
    describe_several_causes (self, study, device, message);
}

/* Returns whether the framework knows any. */
static gboolean
describe_remedies (const Fallback *self, const PvPlacement *placement, GString *message)
{
  guint n_named = 0;

  for (guint i = 0; placement->explainer->dup_remedy && i < self->groups->len && n_named < MAX_REMEDIES_NAMED;
       i++)
    {
      g_autofree char *remedy =
          placement->explainer->dup_remedy (placement, get_first_node (self->groups->pdata[i]));

      if (!remedy || strstr (message->str, remedy))
        continue;
      pv_text_add_sentence (message, "%s", remedy);
      n_named++;
    }
  return n_named > 0;
}

static void
add_fallback (PvSurvey *self, const Fallback *fallback)
{
  g_autofree char *copies = pv_copy_total_dup_per_run (&fallback->cost.total);
  g_autoptr (PvMove) move = NULL;
  GString *message = g_string_new (NULL);
  PvFinding *finding;

  /* At the least sizes a CPU may seem faster than it will ever be. */
  gboolean can_price_moves = !pv_study_lacks_sizes (self->study);

  if (can_price_moves)
    move = pv_survey_find_move (self, fallback->cost.largest);
  describe_causes (fallback, self->study, message);

  /* Translators: %s is a total such as "3 copies per run, 602 kB". */
  pv_text_add_sentence (message, _ ("That costs %s."), copies);
  if (!describe_remedies (fallback, self->study->placement, message) && can_price_moves && !move)
    pv_text_add_sentence (message, "%s",
                          _ ("Moving its neighbours does not help; another op or type in the model would."));

  finding = pv_survey_add_for_copy (self, PV_FINDING_FALLBACK, message, fallback->cost.largest, move);
  g_array_append_vals (finding->nodes, fallback->nodes->data, fallback->nodes->len);
}

/* Where no size is known, the number of copies has to decide. */
static int
compare_costs (gconstpointer a, gconstpointer b)
{
  const Fallback *x = *(const Fallback *const *) a;
  const Fallback *y = *(const Fallback *const *) b;

  if (x->cost.total.n_unknown > 0 || y->cost.total.n_unknown > 0)
    return PV_COMPARE (y->cost.total.count, x->cost.total.count);
  return PV_COMPARE (y->cost.time + y->computing, x->cost.time + x->computing);
}

void
pv_survey_fallbacks (PvSurvey *self, guint8 *is_told)
{
  const PvStudy *study = self->study;
  const PvSchedule *schedule = self->prediction->schedule;
  g_autoptr (GPtrArray) groups = pv_list_off_gpu (study->placement, study->step, study->copies);
  g_autofree guint *leaders = join_neighbours (study->graph, groups);
  g_autoptr (GPtrArray) fallbacks = g_ptr_array_new_with_free_func (free_fallback);

  if (groups->len > 1)
    join_within_layers (pv_study_get_layers (study), groups, leaders);
  for (guint i = 0; i < groups->len; i++)
    {
      Fallback *fallback;

      if (!is_fallback (groups->pdata[i]) || leaders[i] != i)
        continue;
      fallback = new_fallback (groups, leaders, i);
      count_copies (fallback, study, is_told);
      time_computing (fallback, schedule);
      if (fallback->cost.total.n_unknown > 0 || fallback->cost.time > NOTABLE_SHARE * schedule->makespan)
        g_ptr_array_add (fallbacks, fallback);
      else
        free_fallback (fallback);
    }
  g_ptr_array_sort (fallbacks, compare_costs);
  for (guint i = 0; i < MIN (fallbacks->len, MAX_FALLBACKS_TRIED); i++)
    add_fallback (self, fallbacks->pdata[i]);
}

void
pv_survey_mention_fallbacks (const PvSurvey *self, GString *message)
{
  const PvStudy *study = self->study;
  g_autoptr (GPtrArray) groups = pv_list_off_gpu (study->placement, study->step, study->copies);
  guint n_nodes = 0;

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];

      if (is_fallback (group))
        n_nodes += group->nodes->len;
    }
  if (n_nodes > 0)
    pv_text_add_sentence (message,
                          ngettext ("%u node cannot run on a GPU, but that costs little copying.",
                                    "%u nodes cannot run on a GPU, but that costs little copying.", n_nodes),
                          n_nodes);
}

/* Each node is content with some labels, and dynamic programming over the scopes finds the fewest pins that
 * content them all. It first counts on colocation to bring nodes along. Where the rule placer then proves
 * that wrong, the group is held to a stricter standard, and it tries again. */
#include "core/advice/pv-pin-space.h"

#define MAX_ROUNDS 8
#define MAX_PINS_PRUNED 120
#define IMPOSSIBLE (G_MAXUINT / 4)

typedef enum
{
  STANDARD_TRUSTING,
  STANDARD_EVERY_MEMBER, /* has a label that leads to the device */
  STANDARD_EXACT,        /* has the label that names it */
} Standard;

typedef struct
{
  const PvPinSpace *space;
  const guint *groups; /* by node */
  guint8 *devices;     /* by node: where it is wanted; as under the rules, if it does not matter */

  /* By group. */
  guint8 *matters;
  guint8 *standards;
} Cover;

static gboolean
is_content_without (const Cover *self, guint node)
{
  const PvPinSpace *space = self->space;

  if (space->influences[node] >= PV_INFLUENCE_FOLLOWS_CONSUMERS)
    return pv_pin_space_follow (space, node, self->devices) == self->devices[node];
  return space->leaders[self->groups[node]] != node
         || space->outcomes[PV_NO_LABEL][node] == self->devices[node];
}

static gboolean
is_content (const Cover *self, guint node, guint label)
{
  const PvPinSpace *space = self->space;
  guint group = self->groups[node];
  guint wanted = self->devices[node];
  guint exact_label = wanted + 1;
  gboolean exact_label_works = space->outcomes[exact_label][node] == wanted;
  guint outcome = space->outcomes[label][node];

  if (self->standards[group] == STANDARD_EXACT && exact_label_works)
    return label == exact_label;
  if (self->standards[group] != STANDARD_TRUSTING)
    return outcome == wanted && (label != PV_NO_LABEL || !exact_label_works);
  if (!self->matters[group])
    return outcome != PV_BARRED;
  if (label == PV_NO_LABEL)
    return is_content_without (self, node);
  if (outcome == wanted)
    return TRUE;

  /* A leader that needs a pin of its own will overrule the members that yield. */
  return space->influences[node] == PV_INFLUENCE_YIELDING
         && !is_content_without (self, space->leaders[group]);
}

/* The best label for a pin on a scope that has these @costs. */
static PvSpecId
find_cheapest (const guint *costs, guint n_labels)
{
  guint best = 1;

  for (guint label = 2; label < n_labels; label++)
    if (costs[label] < costs[best])
      best = label;
  return (PvSpecId) best;
}

/* A new array, by scope and label: the fewest pins that it takes within the scope, if it has that label. */
static guint *
count_pins (const Cover *self)
{
  const PvScopeTree *tree = self->space->tree;
  gsize n_labels = self->space->specs->len;
  guint *costs = g_new0 (guint, tree->n * n_labels);

  for (guint scope = tree->n; scope-- > 1;)
    {
      guint node = tree->items[scope].node;
      guint *own = &costs[scope * n_labels];
      guint *outer = &costs[tree->items[scope].parent * n_labels];
      guint pinned;

      for (guint label = 0; node != PV_NONE && label < n_labels; label++)
        if (!is_content (self, node, label))
          own[label] = IMPOSSIBLE;
      pinned = 1 + own[find_cheapest (own, (guint) n_labels)];
      for (guint label = 0; label < n_labels; label++)
        outer[label] = MIN (outer[label] + MIN (own[label], pinned), IMPOSSIBLE);
    }
  return costs;
}

/* Where a pin is as good on a scope as further in, the scope gets it; but not the whole graph. */
static GArray *
choose_pins (const Cover *self)
{
  const PvScopeTree *tree = self->space->tree;
  gsize n_labels = self->space->specs->len;
  g_autofree guint *costs = count_pins (self);
  g_autofree PvSpecId *own = g_new0 (PvSpecId, tree->n);
  g_autofree PvSpecId *inherited = g_new0 (PvSpecId, tree->n);

  for (guint scope = 0; scope < tree->n; scope++)
    {
      const guint *cost = &costs[scope * n_labels];
      PvSpecId outer = inherited[tree->items[scope].parent];
      PvSpecId cheapest = find_cheapest (cost, (guint) n_labels);

      if (cost[cheapest] + (scope == 0) < cost[outer])
        own[scope] = cheapest;
      inherited[scope] = own[scope] ? own[scope] : outer;
    }
  return pv_pin_space_list_pins (self->space, own);
}

static gboolean
is_misplaced (const Cover *self, const PvPlacement *placement, guint node)
{
  if (self->matters[self->groups[node]])
    return placement->devices[node] != self->devices[node];
  return !pv_pin_space_allows (self->space, placement, node);
}

/* FALSE if every group is as it should be. */
static gboolean
raise_standards (Cover *self, const PvPlacement *placement)
{
  guint n_nodes = self->space->study->graph->n_nodes;
  g_autofree guint8 *is_wrong = g_new0 (guint8, n_nodes + 1);
  gboolean has_wrong = FALSE;

  for (guint node = 0; node < n_nodes; node++)
    if (is_misplaced (self, placement, node))
      {
        is_wrong[self->groups[node]] = TRUE;
        has_wrong = TRUE;
      }
  for (guint group = 0; group < n_nodes; group++)
    self->standards[group] = (guint8) MIN (self->standards[group] + is_wrong[group], STANDARD_EXACT);
  return has_wrong;
}

static void
set_goal (Cover *self, const guint *wanted)
{
  const PvStudy *study = self->space->study;
  const PvPlacement *rules = pv_placement_get_original (study->placement);
  g_autofree guint8 *homes = g_new0 (guint8, study->graph->n_nodes + 1);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (wanted[node] != PV_NONE)
      {
        self->matters[self->groups[node]] = TRUE;
        homes[self->groups[node]] = (guint8) wanted[node];
      }
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint group = self->groups[node];

      self->devices[node] = self->matters[group] ? homes[group] : (guint8) rules->devices[node];
    }
}

GArray *
pv_pin_space_cover_nodes (const PvPinSpace *space, const guint *wanted)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  guint n_nodes = space->study->graph->n_nodes;
  Cover self = {
    .space = space,
    .groups = space->study->placement->groups,
    .devices = pv_arena_new0 (arena, guint8, n_nodes),
    .matters = pv_arena_new0 (arena, guint8, n_nodes),
    .standards = pv_arena_new0 (arena, guint8, n_nodes),
  };

  set_goal (&self, wanted);
  for (guint round = 1;; round++)
    {
      g_autoptr (GArray) pins = choose_pins (&self);
      g_autoptr (PvPlacement) placement = pv_study_place_with (space->study, pins);

      if (round == MAX_ROUNDS || !raise_standards (&self, placement))
        return g_steal_pointer (&pins);
      if (round + 1 == MAX_ROUNDS)
        memset (self.standards, STANDARD_EXACT, n_nodes);
    }
}

GArray *
pv_pin_space_cover (const PvPinSpace *space, const PvSchedule *wanted)
{
  guint n_nodes = space->study->graph->n_nodes;
  g_autofree guint *by_node = g_new (guint, n_nodes + 1);

  for (guint node = 0; node < n_nodes; node++)
    {
      guint task = wanted->workload->tasks[node];

      by_node[node] = task == PV_NONE ? PV_NONE : wanted->devices[task];
    }
  return pv_pin_space_cover_nodes (space, by_node);
}

static gboolean
has_same_step (const PvPinSpace *space, const PvPlacement *placement, const PvPlacement *reference)
{
  const PvWorkload *workload = pv_study_get_workload (space->study);

  for (guint node = 0; node < space->study->graph->n_nodes; node++)
    {
      gboolean is_task = workload->tasks[node] != PV_NONE || space->study->step->runs[node];

      if (is_task && placement->devices[node] != reference->devices[node])
        return FALSE;
      if (!is_task && !pv_pin_space_allows (space, placement, node))
        return FALSE;
    }
  return TRUE;
}

void
pv_pin_space_prune (const PvPinSpace *self, GArray *pins)
{
  g_autoptr (PvPlacement) reference = NULL;

  if (pins->len > MAX_PINS_PRUNED)
    return;

  reference = pv_study_place_with (self->study, pins);
  for (guint i = pins->len; i-- > 0;)
    {
      PvPin pin = g_array_index (pins, PvPin, i);
      g_autoptr (PvPlacement) placement = NULL;

      g_array_remove_index (pins, i);
      placement = pv_study_place_with (self->study, pins);
      if (!has_same_step (self, placement, reference))
        g_array_insert_val (pins, i, pin);
    }
}

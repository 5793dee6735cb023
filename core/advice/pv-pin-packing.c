/* What people do by hand with a model that is too large: the first layers on one GPU, the next on another. */
#include "core/advice/pv-pin-space.h"

typedef struct
{
  const PvScopeTree *tree;
  double *sizes; /* by scope; a gradient counts with its twin */
  guint *first_children;
} Sizes;

static gboolean
is_gradient (const PvScopeTree *tree, guint scope)
{
  for (guint twin = tree->items[scope].next_twin; twin != scope; twin = tree->items[twin].next_twin)
    if (twin < scope)
      return TRUE;
  return FALSE;
}

/* A group counts where its leader is. */
static void
add_tasks (Sizes *self, const PvPinSpace *space)
{
  const PvWorkload *workload = pv_study_get_workload (space->study);

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint group = space->study->placement->groups[workload->nodes[task]];
      guint scope = self->tree->by_node[space->leaders[group]];

      self->sizes[scope] += workload->memory[task];
    }
}

static void
sum_sizes (Sizes *self)
{
  for (guint scope = self->tree->n; scope-- > 1;)
    {
      guint owner = self->tree->items[scope].parent;

      for (guint twin = self->tree->items[scope].next_twin; twin != scope;
           twin = self->tree->items[twin].next_twin)
        if (twin < scope && !is_gradient (self->tree, twin))
          owner = twin;
      self->sizes[owner] += self->sizes[scope];
      if (is_gradient (self->tree, scope))
        self->sizes[scope] = 0;
      self->first_children[self->tree->items[scope].parent] = scope;
    }
}

static guint
skip_scope (const PvScopeTree *tree, guint scope)
{
  while (scope != 0 && tree->items[scope].next_sibling == PV_NONE)
    scope = tree->items[scope].parent;
  return tree->items[scope].next_sibling;
}

static void
label_with_twins (const PvScopeTree *tree, guint scope, guint device, PvSpecId *labels)
{
  guint twin = scope;

  do
    {
      labels[twin] = (PvSpecId) (device + 1);
      twin = tree->items[twin].next_twin;
    }
  while (twin != scope);
}

static GArray *
list_gpus (const PvMachine *machine)
{
  GArray *gpus = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < machine->n_devices; i++)
    if (pv_device_is_gpu (&machine->devices[machine->preferred[i]]))
      g_array_append_val (gpus, machine->preferred[i]);
  return gpus;
}

void
pv_pin_space_pack (const PvPinSpace *self, double grain, PvSpecId *labels)
{
  const PvScopeTree *tree = self->tree;
  const double *capacities = pv_study_get_workload (self->study)->capacities;
  g_autoptr (GArray) gpus = list_gpus (self->study->machine);
  g_autofree double *by_scope = g_new0 (double, tree->n);
  g_autofree guint *first_children = g_new0 (guint, tree->n);
  Sizes sizes = { .tree = tree, .sizes = by_scope, .first_children = first_children };
  double used = 0;

  add_tasks (&sizes, self);
  sum_sizes (&sizes);
  memset (labels, PV_NO_LABEL, tree->n);
  for (guint scope = first_children[0], filling = 0; scope != PV_NONE && scope != 0 && filling < gpus->len;)
    {
      guint device = g_array_index (gpus, guint, filling);
      gboolean fits = used + by_scope[scope] <= capacities[device] || filling + 1 == gpus->len;
      gboolean is_split =
          !fits && tree->items[scope].has_children && by_scope[scope] > grain * capacities[device];
      double least_worth_a_pin = grain * grain * capacities[device] / 4;

      if (!fits && !is_split)
        {
          filling++;
          used = 0;
          continue;
        }

      /* The first GPU is where the rules put a node anyway. */
      if (filling > 0 && by_scope[scope] > least_worth_a_pin)
        label_with_twins (tree, scope, device, labels);
      if (is_split)
        scope = first_children[scope];
      else
        {
          used += by_scope[scope];
          scope = skip_scope (tree, scope);
        }
    }
}

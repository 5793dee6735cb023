#include "core/frameworks/tensorflow/expand/pv-survey.h"

#include "core/graph/pv-callees.h"

#define MAX_DEPTH 100
#define MAX_NOTES 5

/* An input or an output takes up to this many helpers. They are not counted as nodes, but have to fit too. */
#define HELPERS_PER_TENSOR 4
#define MAX_HELPERS (4.0 * PV_MAX_NODES)

static const struct
{
  const char *op;
  PvSiteKind kind;
  const char *attrs[2];
} site_ops[] = {
  { .op = "PartitionedCall", .kind = PV_SITE_CALL, .attrs = { "f" } },
  { .op = "StatefulPartitionedCall", .kind = PV_SITE_CALL, .attrs = { "f" } },
  { .op = "If", .kind = PV_SITE_IF, .attrs = { "then_branch", "else_branch" } },
  { .op = "StatelessIf", .kind = PV_SITE_IF, .attrs = { "then_branch", "else_branch" } },
  { .op = "Case", .kind = PV_SITE_CASE, .attrs = { "branches" } },
  { .op = "StatelessCase", .kind = PV_SITE_CASE, .attrs = { "branches" } },
  { .op = "While", .kind = PV_SITE_WHILE, .attrs = { "cond", "body" } },
  { .op = "StatelessWhile", .kind = PV_SITE_WHILE, .attrs = { "cond", "body" } },
};

/* Of a graph or a body, once it is expanded. */
typedef struct
{
  double n_nodes;
  double n_helpers;
  guint depth;
  gboolean is_known; /* FALSE while it is being surveyed */
} Size;

/* One surveys the graph as the placer sees it. Another surveys what lies within compiled calls, where XLA
 * takes in every function and every loop, however it is marked. */
typedef struct Surveyor Surveyor;
struct Surveyor
{
  const PvGraph *top;
  GHashTable *sites;
  GHashTable *sizes;  /* PvFunctionDef to Size */
  Surveyor *compiler; /* the second of the two */
  GPtrArray *notes;
  guint n_left_whole;
};

static gboolean
is_compiled (const Surveyor *self, const PvNode *node)
{
  return self == self->compiler || pv_node_get_bool (node, "_XlaMustCompile", FALSE);
}

/* As opposed to a condition or a loop. */
static gboolean
is_call (PvSiteKind kind)
{
  return kind == PV_SITE_CALL || kind == PV_SITE_DIRECT_CALL;
}

/* FALSE unless the node asks to be expanded. */
static gboolean
find_callees (const Surveyor *self, const PvNode *node, PvSiteKind *kind, GPtrArray *names)
{
  *kind = PV_SITE_DIRECT_CALL;
  if (pv_graph_get_function (self->top, node->op))
    g_ptr_array_add (names, g_strdup (node->op));
  for (guint i = 0; i < G_N_ELEMENTS (site_ops) && names->len == 0; i++)
    for (guint k = 0; k < G_N_ELEMENTS (site_ops[i].attrs) && site_ops[i].attrs[k]
                      && g_str_equal (node->op, site_ops[i].op);
         k++)
      {
        *kind = site_ops[i].kind;
        pv_node_list_callees (node, site_ops[i].attrs[k], names);
      }
  if (names->len == 0)
    return FALSE;
  if (is_call (*kind) || self == self->compiler)
    return TRUE;
  return !is_compiled (self, node) && pv_node_get_bool (node, "_lower_using_switch_merge", FALSE);
}

gboolean
pv_loop_keeps_input (const PvFunctionDef *body, guint input)
{
  for (guint i = 0; body->prototype.inputs[input].dtype == PV_DTYPE_RESOURCE && i < body->prototype.n_outputs;
       i++)
    if (body->results[i].node == input)
      return TRUE;
  return FALSE;
}

static gboolean
has_loop_variable (const PvFunctionDef *body)
{
  for (guint i = 0; i < body->prototype.n_inputs; i++)
    if (!pv_loop_keeps_input (body, i))
      return TRUE;
  return FALSE;
}

static gboolean
suits_its_functions (const PvGraph *graph, guint node, const PvSite *site)
{
  const PvFunctionDef *last = site->callees[site->n_callees - 1];
  guint n_inputs = graph->nodes[node]->n_data_inputs, n_outputs = last->prototype.n_outputs;
  guint n_selectors = site->kind == PV_SITE_IF || site->kind == PV_SITE_CASE;

  for (guint i = 0; i < site->n_callees; i++)
    if (site->callees[i]->prototype.n_inputs + n_selectors != n_inputs
        || site->callees[i]->prototype.n_outputs != (site->kind == PV_SITE_WHILE && i == 0 ? 1 : n_outputs))
      return FALSE;
  if (site->kind != PV_SITE_CASE && site->n_callees != (is_call (site->kind) ? 1 : 2))
    return FALSE;
  if (pv_graph_get_in_edges (graph, node).n != graph->nodes[node]->n_inputs)
    return FALSE;
  if (pv_graph_count_used_outputs (graph, node) > n_outputs)
    return FALSE;
  if (site->kind == PV_SITE_WHILE)
    return n_outputs == n_inputs && has_loop_variable (last);
  return TRUE;
}

/* The rest of a sentence; NULL if the function can be expanded here. */
static char *
find_obstacle (const Surveyor *self, const PvFunctionDef *callee, const char *name)
{
  const Size *size = g_hash_table_lookup (self->sizes, callee);

  if (!callee)
    return g_strdup_printf (_ ("the file lacks its function '%s'"), name);
  if (!callee->body)
    /* Translators: the last %s is a whole clause that says what is wrong. */
    return g_strdup_printf (_ ("in its function '%s', %s"), name, callee->flaw);
  return size && !size->is_known ? g_strdup_printf (_ ("its call of '%s' is recursive"), name) : NULL;
}

static gboolean
asks_to_stay_whole (const Surveyor *self, const char *name)
{
  const PvFunctionDef *function = pv_graph_get_function (self->top, name);

  return function && function->stays_whole;
}

/* NULL if the node stays whole. */
static PvSite *
make_site (Surveyor *self, const PvGraph *graph, guint node)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree PvSite *site = NULL;
  g_autofree char *obstacle = NULL;
  PvSiteKind kind;

  if (!find_callees (self, graph->nodes[node], &kind, names))
    return NULL;
  site = g_malloc0 (sizeof (PvSite) + names->len * sizeof (PvFunctionDef *));
  *site = (PvSite){ .kind = kind,
                    .is_compiled = is_compiled (self, graph->nodes[node]),
                    .n_callees = names->len };
  if (is_call (kind) && !site->is_compiled && asks_to_stay_whole (self, names->pdata[0]))
    return NULL;
  for (guint i = 0; i < names->len && !obstacle; i++)
    {
      site->callees[i] = pv_graph_get_function (self->top, names->pdata[i]);
      obstacle = find_obstacle (site->is_compiled ? self->compiler : self, site->callees[i], names->pdata[i]);
    }
  if (!obstacle && suits_its_functions (graph, node, site))
    return g_steal_pointer (&site);

  if (self->notes && self->n_left_whole++ < MAX_NOTES)
    g_ptr_array_add (
        self->notes,
        /* Translators: the last %s is a whole clause that gives the cause. */
        g_strdup_printf (_ ("'%s' is left whole, and placed as one op: %s."), graph->nodes[node]->name,
                         obstacle ? obstacle : _ ("its inputs and outputs do not suit its function")));
  return NULL;
}

static Size survey_graph (Surveyor *self, const PvGraph *graph, guint depth);

static Size
survey_function (Surveyor *self, const PvFunctionDef *function, guint depth)
{
  Size *size = g_hash_table_lookup (self->sizes, function);

  if ((function->stays_whole && self != self->compiler) || depth > MAX_DEPTH)
    return (Size){ 0 };
  if (!size)
    {
      size = g_new0 (Size, 1);
      g_hash_table_insert (self->sizes, (gpointer) function, size);
      *size = survey_graph (self, function->body, depth);
      size->n_nodes -= function->prototype.n_inputs;
    }
  return *size;
}

static Size
survey_graph (Surveyor *self, const PvGraph *graph, guint depth)
{
  Size size = { .n_nodes = graph->n_nodes, .is_known = TRUE };

  for (guint node = 0; node < graph->n_nodes && self->top->library.functions; node++)
    {
      PvSite *site = make_site (self, graph, node);

      if (site)
        g_hash_table_insert (self->sites, (gpointer) graph->nodes[node], site);
      for (guint i = 0; site && i < site->n_callees; i++)
        {
          const PvPrototype *prototype = &site->callees[i]->prototype;
          Size inner =
              survey_function (site->is_compiled ? self->compiler : self, site->callees[i], depth + 1);

          size.n_nodes += inner.n_nodes;
          size.n_helpers += inner.n_helpers + 1.0
                            + (is_call (site->kind) ? 1.0 : HELPERS_PER_TENSOR / 2.0)
                                  * (prototype->n_inputs + prototype->n_outputs);
          size.depth = MAX (size.depth, inner.depth + 1);
        }
    }
  return size;
}

static gboolean
check_size (Size size, GError **error)
{
  if (size.depth > MAX_DEPTH)
    return pv_fail (error, PV_ERROR_FILE, _ ("its calls are nested more than %d deep"), MAX_DEPTH);
  if (size.n_nodes > PV_MAX_NODES || size.n_helpers > MAX_HELPERS)
    return pv_fail (error, PV_ERROR_FILE,
                    size.depth > 0
                        ? _ ("with its calls expanded, it is larger than the limit of 2,000,000 nodes")
                        : _ ("it is larger than the limit of 2,000,000 nodes"));
  return TRUE;
}

static GHashTable *
new_table (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

PvSurvey *
pv_survey_new (const PvGraph *graph, GPtrArray *notes, GError **error)
{
  g_autoptr (PvSurvey) self = g_new (PvSurvey, 1);
  g_autoptr (GHashTable) sizes = new_table ();
  g_autoptr (GHashTable) compiled_sizes = new_table ();
  Surveyor compiler = { .top = graph, .sites = new_table (), .sizes = compiled_sizes, .compiler = &compiler };
  Surveyor surveyor = {
    .top = graph, .sites = new_table (), .sizes = sizes, .compiler = &compiler, .notes = notes
  };

  *self = (PvSurvey){ .sites = surveyor.sites, .compiled_sites = compiler.sites };
  if (!check_size (survey_graph (&surveyor, graph, 0), error))
    return NULL;
  if (surveyor.n_left_whole > MAX_NOTES)
    g_ptr_array_add (notes, g_strdup_printf (_ ("So are %u more."), surveyor.n_left_whole - MAX_NOTES));
  return g_steal_pointer (&self);
}

void
pv_survey_free (PvSurvey *self)
{
  g_hash_table_unref (self->sites);
  g_hash_table_unref (self->compiled_sites);
  g_free (self);
}

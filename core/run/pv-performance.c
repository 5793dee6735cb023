/* The leader's way through a script: it turns loops, does the ops of the host, and has routines do the rest.
 */
#include "core/ops/pv-host-call.h"
#include "core/run/pv-executor-private.h"

/* Beyond this, a new routine takes the place of the latest, so that a loop with more turns still keeps most.
 */
#define MAX_ROUTINES_AT_ONE_POSITION 256

/* The routines that start at one position. */
typedef struct
{
  GPtrArray *routines;
  guint latest; /* a loop mostly needs this one again, or the next */
} Repertoire;

static void
free_repertoire (gpointer data)
{
  g_autofree Repertoire *self = data;

  g_ptr_array_unref (self->routines);
}

PvPerformance *
pv_performance_new (PvExecutor *executor, const PvScript *script, guint64 seed)
{
  PvPerformance *self = g_new (PvPerformance, 1);

  self->state = (PvRunState){
    .script = script,
    .values = g_new0 (PvDatum *, script->values->len + 1),
    .resources = executor->resources,
    .n_devices = executor->n_queues,
    .seed = seed,
    .read = pv_executor_read_datum,
    .data = executor,
  };
  self->routines = g_hash_table_new_full (NULL, NULL, NULL, free_repertoire);
  return self;
}

void
pv_performance_free (PvPerformance *self)
{
  for (guint i = 0; i < self->state.script->values->len; i++)
    pv_datum_unref (self->state.values[i]);
  g_free (self->state.values);
  g_hash_table_unref (self->routines);
  g_free (self);
}

static Repertoire *
get_repertoire (PvPerformance *self, guint position)
{
  Repertoire *repertoire = g_hash_table_lookup (self->routines, GUINT_TO_POINTER (position));

  if (repertoire)
    return repertoire;
  repertoire = g_new0 (Repertoire, 1);
  repertoire->routines = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_routine_free);
  g_hash_table_insert (self->routines, GUINT_TO_POINTER (position), repertoire);
  return repertoire;
}

static void
make_room (PvPerformance *self, GPtrArray *routines)
{
  for (guint i = routines->len; i-- > 0;)
    if (i + 1 == MAX_ROUTINES_AT_ONE_POSITION
        || pv_plan_is_outdated (((PvRoutine *) routines->pdata[i])->plan, &self->state))
      g_ptr_array_remove_index (routines, i);
}

static PvRoutine *
add_routine (PvPerformance *self, Repertoire *repertoire, guint position, GError **error)
{
  PvExecutor *executor = self->state.data;
  g_autoptr (PvRoutine) routine = NULL;
  PvPlan *plan;

  make_room (self, repertoire->routines);
  plan = pv_plan_new (&self->state, position, &executor->culprit, error);
  routine = plan ? pv_routine_new (executor, plan, error) : NULL;
  if (!routine)
    return NULL;

  routine->is_in_loop = pv_script_get_statement (self->state.script, position)->is_in_loop;
  routine->has_siblings = repertoire->routines->len > 0;
  if (!pv_routine_set_up (routine, &self->state, error))
    return NULL;
  repertoire->latest = repertoire->routines->len;
  g_ptr_array_add (repertoire->routines, routine);
  return g_steal_pointer (&routine);
}

/* Borrows a routine for the statements from @position on. Making one counts as setting up. */
static PvRoutine *
find_routine (PvPerformance *self, guint position, GError **error)
{
  Repertoire *repertoire = get_repertoire (self, position);
  PvRoutine *routine;
  PvPhase clock;

  for (guint i = 0; i < repertoire->routines->len; i++)
    {
      guint index = (repertoire->latest + i) % repertoire->routines->len;

      routine = repertoire->routines->pdata[index];
      if (!pv_plan_fits (routine->plan, &self->state))
        continue;
      repertoire->latest = index;
      return routine;
    }

  clock = pv_executor_switch_clock (self->state.data, PV_PHASE_SET_UP);
  routine = add_routine (self, repertoire, position, error);
  pv_executor_switch_clock (self->state.data, clock);
  return routine;
}

/* Lets go of @value unless it is needed after the statement at @position. */
static void
release (PvPerformance *self, guint value, guint position)
{
  if (value != PV_NONE && pv_script_get_value (self->state.script, value)->last_use <= position)
    pv_datum_replace (&self->state.values[value], NULL);
}

static void
release_reads (PvPerformance *self, const PvStatement *statement, guint position)
{
  for (guint i = 0; i < pv_statement_count_reads (statement); i++)
    release (self, pv_statement_get_read (statement, i), position);
}

/* Takes @datum. */
static void
define (PvPerformance *self, guint value, PvDatum *datum, guint position)
{
  pv_datum_replace (&self->state.values[value], datum);
  release (self, value, position);
}

static gboolean
reads_dead_value (const PvPerformance *self, const PvStatement *statement)
{
  for (guint i = 0; i < pv_statement_count_reads (statement); i++)
    if (pv_statement_get_read (statement, i) != PV_NONE
        && !self->state.values[pv_statement_get_read (statement, i)])
      return TRUE;
  return FALSE;
}

/* A new array with references to the inputs. One that has no further use is then the array's alone. */
static GPtrArray *
take_inputs (PvPerformance *self, const PvStatement *statement, guint position)
{
  GPtrArray *inputs = g_ptr_array_new_full (statement->in.n, (GDestroyNotify) pv_datum_unref);

  for (guint i = 0; i < statement->in.n; i++)
    g_ptr_array_add (inputs, statement->in.items[i] != PV_NONE
                                 ? pv_datum_ref (self->state.values[statement->in.items[i]])
                                 : NULL);
  release_reads (self, statement, position);
  return inputs;
}

static gboolean
read_for_call (const PvHostCall *call, PvDatum *datum, GError **error)
{
  return pv_executor_read_datum (datum, call->executor, error);
}

static PvDatum *
join_for_call (const PvHostCall *call, PvDType dtype, const PvShape *shape, const GPtrArray *parts,
               GError **error)
{
  PvQueue *queue = pv_executor_open_queue (call->executor, call->device, error);

  return queue ? pv_queue_join (queue, dtype, shape, parts, error) : NULL;
}

static gboolean
call_on_host (PvPerformance *self, const PvStatement *statement, const GPtrArray *inputs, PvDatum **outputs,
              GError **error)
{
  g_autofree PvTensorInfo *types = g_new0 (PvTensorInfo, statement->n_out + 1);
  PvHostCall call = {
    .context = { .op = statement->op,
                 .node = statement->written,
                 .out = types,
                 .n_in = inputs->len,
                 .n_out = statement->n_out },
    .in = (PvDatum *const *) inputs->pdata,
    .out = outputs,
    .resources = self->state.resources,
    .device = statement->device,
    .read = read_for_call,
    .join = join_for_call,
    .executor = self->state.data,
  };

  for (guint i = 0; i < statement->n_out; i++)
    types[i].dtype = pv_script_get_value (self->state.script, statement->first_out + i)->dtype;
  for (guint i = 0; i < inputs->len && !statement->op->keeps_books; i++)
    if (inputs->pdata[i] && !read_for_call (&call, inputs->pdata[i], error))
      return FALSE;
  return statement->op->run (&call, error);
}

static gboolean
run_on_host (PvPerformance *self, const PvStatement *statement, guint position, GError **error)
{
  PvExecutor *executor = self->state.data;
  gboolean is_dead = reads_dead_value (self, statement);
  g_autoptr (GPtrArray) inputs = take_inputs (self, statement, position);
  g_autofree PvDatum **outputs = g_new0 (PvDatum *, statement->n_out + 1);
  PvEvent event = {
    .kind = PV_SPAN_HOST,
    .is_in_loop = statement->is_in_loop,
    .start = pv_executor_get_time (executor),
    .nodes = { statement->node },
    .n_nodes = 1,
    .device = statement->device,
    .receiver = statement->device,
  };
  gboolean is_done = is_dead || call_on_host (self, statement, inputs, outputs, error);

  for (guint i = 0; i < statement->n_out; i++)
    define (self, statement->first_out + i, outputs[i], position);
  if (statement->news != PV_NONE)
    define (self, statement->news, is_dead ? NULL : pv_datum_new (PV_DTYPE_UNKNOWN, &PV_SHAPE_SCALAR),
            position);
  if (!is_done)
    executor->culprit = statement->node;

  event.end = pv_executor_get_time (executor);
  if (executor->is_timed && !is_dead && !statement->op->keeps_books)
    pv_executor_report (executor, &event);
  return is_done;
}

/* What changes from turn to turn is no constant, or each turn would need a plan of its own. */
static void
go_round (PvPerformance *self, const PvStatement *statement, guint position)
{
  const PvStatement *loop = pv_script_get_statement (self->state.script, statement->start);
  g_autoptr (GPtrArray) next = take_inputs (self, statement, position);

  for (guint i = 0; i < loop->n_out; i++)
    {
      guint value = loop->first_out + i;

      if (!pv_script_get_value (self->state.script, value)->is_invariant)
        define (self, value, pv_datum_thaw (next->pdata[i]), statement->start);
      else
        define (self, value, pv_datum_ref (next->pdata[i]), statement->start);
    }
}

/* Sets @next to the position to go on at. */
static gboolean
test_loop (PvPerformance *self, const PvStatement *statement, guint position, guint *next, GError **error)
{
  g_autoptr (GPtrArray) inputs = take_inputs (self, statement, position);
  PvDatum *condition = inputs->pdata[0];

  if (condition && !pv_executor_read_datum (condition, self->state.data, error))
    return pv_executor_blame (self->state.data, statement->node, error);
  if (condition && pv_datum_is_true (condition))
    return TRUE;

  for (guint i = 0; i < statement->n_out; i++)
    define (self, statement->first_out + i, pv_datum_ref (inputs->pdata[i + 1]), position);
  *next = pv_script_get_statement (self->state.script, statement->start)->end;
  return TRUE;
}

static gboolean
run_routine (PvPerformance *self, guint position, guint *next, GError **error)
{
  PvRoutine *routine = find_routine (self, position, error);

  if (!routine || !pv_routine_run (routine, &self->state, error))
    return FALSE;

  *next = routine->plan->end;
  for (guint i = 0; i < routine->plan->imports->len; i++)
    if (!g_array_index (routine->plan->imports, PvImport, i).home.is_variable)
      release (self, g_array_index (routine->plan->imports, PvImport, i).home.index, *next - 1);
  return TRUE;
}

static gboolean
is_for_host (const PvStatement *statement)
{
  return statement->kind == PV_STATEMENT_OP && statement->op->run;
}

/* Does the statement at @position, and perhaps more. @next is the position to go on at. */
static gboolean
advance (PvPerformance *self, guint position, guint *next, GError **error)
{
  const PvStatement *statement = pv_script_get_statement (self->state.script, position);

  *next = position + 1;
  if (statement->kind == PV_STATEMENT_LOOP && reads_dead_value (self, statement))
    *next = statement->end;
  else if (statement->kind == PV_STATEMENT_LOOP || statement->kind == PV_STATEMENT_REPEAT)
    {
      go_round (self, statement, position);
      *next = statement->start + 1;
    }
  else if (statement->kind == PV_STATEMENT_TEST)
    return test_loop (self, statement, position, next, error);
  else if (statement->kind == PV_STATEMENT_END)
    for (guint i = statement->start; i < position; i++)
      release_reads (self, pv_script_get_statement (self->state.script, i), position);
  else if (is_for_host (statement))
    return run_on_host (self, statement, position, error);
  else
    return run_routine (self, position, next, error);
  return TRUE;
}

gboolean
pv_performance_set_up (PvPerformance *self, GError **error)
{
  const PvScript *script = self->state.script;

  if (script->statements->len == 0 || is_for_host (pv_script_get_statement (script, 0))
      || pv_statement_frames_loop (pv_script_get_statement (script, 0)))
    return TRUE;
  return find_routine (self, 0, error) != NULL;
}

gboolean
pv_performance_run (PvPerformance *self, GError **error)
{
  PvExecutor *executor = self->state.data;
  guint position = 0;

  while (position < self->state.script->statements->len && !g_atomic_int_get (&executor->stopped))
    {
      if (self == executor->step)
        g_atomic_int_set (&executor->position, (gint) position);
      if (!advance (self, position, &position, error))
        return FALSE;
    }
  return TRUE;
}

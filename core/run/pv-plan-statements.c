/* Lowers each kind of statement, and decides where a plan ends. */
#include "core/run/pv-planner.h"

static PvPlanned *
get_input (PvPlanner *self, const PvStatement *statement, guint input)
{
  return pv_planner_get (self, statement->in.items[input]);
}

/* Gives @to, which has the elements of @from, all that is known of those. */
static void
inherit (PvPlanned *to, const PvPlanned *from)
{
  to->facts = from->facts;
  to->layout = from->layout;
}

static void
forward (PvPlanner *self, const PvPlanned *from, guint value)
{
  inherit (pv_planner_define (self, value, &from->operand), from);
}

static void
mark_dead (PvPlanner *self, guint value)
{
  pv_planner_define (self, value, &PV_NO_OPERAND)->is_dead = TRUE;
}

static gboolean
is_passed_over (PvPlanner *self, const PvStatement *statement)
{
  guint n_dead = 0;

  for (guint i = 0; i < statement->awaited.n && statement->kind != PV_STATEMENT_MERGE; i++)
    if (pv_planner_get (self, statement->awaited.items[i])->is_dead)
      return TRUE;
  for (guint i = 0; i < statement->in.n; i++)
    if (statement->in.items[i] != PV_NONE && get_input (self, statement, i)->is_dead)
      n_dead++;
  return statement->kind == PV_STATEMENT_MERGE ? n_dead == statement->in.n : n_dead > 0;
}

static void
await_reads (PvPlanner *self, const PvStatement *statement)
{
  for (guint i = 0; i < pv_statement_count_reads (statement); i++)
    if (pv_statement_get_read (statement, i) != PV_NONE)
      pv_planner_await (self, pv_planner_get (self, pv_statement_get_read (statement, i)));
}

/* Even the strides of an empty tensor have to fit. */
static gboolean
check_sizes (const PvOpContext *context, GError **error)
{
  if (context->op->shapes_late)
    return TRUE;

  for (guint i = 0; i < context->n_out; i++)
    {
      PvShape extent = context->out[i].shape;

      for (int axis = 0; axis < extent.rank; axis++)
        if (extent.dim[axis] == 0)
          extent.dim[axis] = 1;
      if (pv_shape_bytes (&extent, PV_DTYPE_INT64) == PV_UNKNOWN)
        return pv_op_context_refuse (
            context, error,
            _ ("its output, of shape %s, is too large for any memory or has more than %d dimensions"),
            PV_SHAPE_TEXT (&context->out[i].shape), PV_MAX_RANK);
    }
  return TRUE;
}

/* The context of an op, with its outputs yet to be inferred. It lives in the arena. */
static PvOpContext
describe_op (PvPlanner *self, const PvStatement *statement)
{
  const PvTensorInfo **in = pv_arena_new0 (self->arena, const PvTensorInfo *, statement->in.n + 1);
  PvTensorInfo *out = pv_arena_new0 (self->arena, PvTensorInfo, statement->n_out + 1);

  for (guint i = 0; i < statement->in.n; i++)
    in[i] = statement->in.items[i] != PV_NONE ? &get_input (self, statement, i)->facts : &pv_absent_tensor;
  for (guint i = 0; i < statement->n_out; i++)
    out[i] = (PvTensorInfo){ .dtype = pv_script_get_value (self->script, statement->first_out + i)->dtype,
                             .shape = PV_SHAPE_UNKNOWN };
  return (PvOpContext){
    .op = statement->op,
    .node = statement->written,
    .in = in,
    .out = out,
    .n_in = statement->in.n,
    .n_out = statement->n_out,
    .arena = self->arena,
  };
}

/* An output that the node leaves out has no type. A tensor with no axis after its channels has only one
 * layout. */
static void
define_output (PvPlanner *self, guint value, const PvOperand *operand, PvTensorLayout layout,
               const PvTensorInfo *inferred)
{
  PvDType dtype = pv_script_get_value (self->script, value)->dtype;
  PvOperand result = dtype == PV_DTYPE_UNKNOWN ? PV_NO_OPERAND : *operand;
  const PvTensor *constant;
  PvPlanned *planned;

  if (!pv_operand_has_buffer (&result))
    {
      pv_planner_define (self, value, &result);
      return;
    }

  result = pv_emit_cast (self->program, &result, dtype);
  planned = pv_planner_define (self, value, &result);
  if (layout == PV_LAYOUT_CHANNELS_LAST && result.shape.rank > PV_CHANNEL_AXIS + 1)
    {
      planned->layout = layout;
      planned->facts.shape = inferred->shape;
    }
  if (pv_shape_equal (&inferred->shape, &planned->facts.shape))
    {
      planned->facts.values = inferred->values;
      planned->facts.reals = inferred->reals;
    }

  constant = pv_program_get_buffer (self->program, result.buffer)->constant;
  if (constant && planned->layout == PV_LAYOUT_AS_WRITTEN && !pv_planned_is_known (planned))
    pv_tensor_info_set_elements (&planned->facts, constant, self->arena);
}

/* For an @operand that is as written, and of which nothing has been inferred. */
static void
define_plain_output (PvPlanner *self, guint value, const PvOperand *operand)
{
  define_output (self, value, operand, PV_LAYOUT_AS_WRITTEN, &(PvTensorInfo){ .shape = operand->shape });
}

static gboolean
lower_op (PvPlanner *self, const PvStatement *statement, GError **error)
{
  PvOperand *operands = pv_arena_new0 (self->arena, PvOperand, statement->in.n + statement->n_out + 1);
  PvTensorLayout layout;
  PvLowering lowering = {
    .context = describe_op (self, statement),
    .program = self->program,
    .in = operands,
    .out = operands + statement->in.n,
    .layout = &layout,
    .resources = self->state->resources,
    .seed = self->state->seed,
    .restored = statement->restored,
  };

  if (!pv_op_infer (&lowering.context, error) || !check_sizes (&lowering.context, error))
    return FALSE;

  layout = pv_planner_gather_operands (self, statement, operands);
  if (!pv_op_lower (&lowering, error))
    return FALSE;

  for (guint i = 0; i < statement->n_out; i++)
    define_output (self, statement->first_out + i, &lowering.out[i], layout, &lowering.context.out[i]);
  return TRUE;
}

/* Gradients work out shapes with an op of the host, which is no reason to end a plan. */
static gboolean
try_to_fold (PvPlanner *self, const PvStatement *statement)
{
  PvOpContext context = describe_op (self, statement);

  for (guint i = 0; i < context.n_in; i++)
    if (!pv_tensor_info_is_known (context.in[i]))
      return FALSE;
  if (context.n_out == 0 || !pv_op_infer (&context, NULL))
    return FALSE;
  for (guint i = 0; i < context.n_out; i++)
    if (!context.out[i].values || !pv_tensor_info_is_known (&context.out[i]))
      return FALSE;

  for (guint i = 0; i < context.n_out; i++)
    {
      PvOperand folded = pv_emit_integers (self->program, context.out[i].dtype, &context.out[i].shape,
                                           context.out[i].values);

      define_output (self, statement->first_out + i, &folded, PV_LAYOUT_AS_WRITTEN, &context.out[i]);
    }
  return TRUE;
}

/* NULL if there is no room for random numbers. */
static PvTensor *
dup_fed_tensor (const PvFeed *feed)
{
  if (feed->is_random)
    return pv_tensor_new_random (feed->tensor->dtype, &feed->tensor->shape, feed->has_flags, feed->seed);
  return pv_tensor_ref (feed->tensor);
}

/* Each step brings a feed in again, as it would a new one. */
static gboolean
lower_feed (PvPlanner *self, const PvStatement *statement, GError **error)
{
  g_autoptr (PvTensor) tensor = dup_fed_tensor (&statement->feed);
  g_autoptr (PvDatum) datum = NULL;
  PvBuffer *buffer;
  PvOperand operand;

  if (!tensor)
    return pv_fail (error, PV_ERROR_RUN, _ ("out of memory for the random numbers of a feed"));

  datum = pv_resources_adopt_tensor (self->state->resources, tensor);
  operand = pv_emit_datum (self->program, datum);
  define_plain_output (self, statement->first_out, &operand);
  buffer = pv_program_get_buffer (self->program, operand.buffer);
  buffer->varies = TRUE;
  buffer->constant = NULL;
  return TRUE;
}

static void
lower_fetch (PvPlanner *self, const PvStatement *statement)
{
  PvOperand operand = pv_planner_arrange (self, get_input (self, statement, 0), PV_LAYOUT_AS_WRITTEN);

  pv_program_add_result (self->program, &operand, statement->fetch);
}

static gboolean
lower_read (PvPlanner *self, const PvStatement *statement, GError **error)
{
  const PvResource *variable = pv_resources_open (self->state->resources, self->program,
                                                  get_input (self, statement, 0)->operand.buffer);

  if (variable->value.buffer == PV_NONE)
    return pv_fail_as_uninitialised (variable->handle, variable, error);
  pv_planner_define (self, statement->first_out, &variable->value);
  return TRUE;
}

/* News of a node goes along with its first output, which keeps that from being fused into a later one. A
 * handle and a list are sent as news too: the items of a list follow when they are read. */
static void
lower_copy (PvPlanner *self, const PvStatement *statement)
{
  const PvPlanned *source = get_input (self, statement, 0);
  gboolean has_cargo = pv_dtype_is_in (source->operand.dtype, PV_ANY_MOVABLE);
  gboolean is_news = !has_cargo || statement->sent.port == PV_CONTROL;
  PvOperand arrived =
      is_news ? pv_program_add_buffer (self->program, PV_DTYPE_BOOL, &PV_SHAPE (0))
              : pv_program_add_buffer (self->program, source->operand.dtype, &source->operand.shape);
  PvPlanned *copy = pv_planner_define (self, statement->first_out, is_news ? &source->operand : &arrived);

  inherit (copy, source);
  copy->arrival = arrived.buffer;
  pv_program_get_buffer (self->program, arrived.buffer)->varies = !has_cargo;

  self->program->device = pv_script_get_value (self->script, statement->in.items[0])->device;
  await_reads (self, statement);
  pv_program_add (self->program, PV_INSTRUCTION_SEND, has_cargo ? source->operand.buffer : PV_NONE,
                  arrived.buffer)
      ->sent = statement->sent;
}

static guint
choose_output (const PvStatement *statement, const PvTensorInfo *selector)
{
  gint64 index = pv_tensor_info_get_value (selector, 0);

  if (statement->is_indexed)
    return index >= 0 && index < statement->n_out ? (guint) index : statement->n_out - 1;
  if (selector->shape.rank > 0)
    return pv_shape_count (&selector->shape) > 0;
  return selector->reals ? selector->reals[0] != 0 : index != 0;
}

static void
lower_switch (PvPlanner *self, const PvStatement *statement)
{
  guint chosen = choose_output (statement, &get_input (self, statement, 0)->facts);

  for (guint i = 0; i < statement->n_out; i++)
    if (i != chosen)
      mark_dead (self, statement->first_out + i);
    else if (statement->in.n > 1)
      forward (self, get_input (self, statement, 1), statement->first_out + i);
    else
      pv_planner_define (self, statement->first_out + i, &PV_NO_OPERAND);
}

static void
lower_merge (PvPlanner *self, const PvStatement *statement)
{
  guint input = 0;
  PvOperand index;

  while (get_input (self, statement, input)->is_dead)
    input++;
  forward (self, get_input (self, statement, input), statement->first_out);
  if (statement->n_out < 2)
    return;
  index = pv_emit_scalar (self->program, PV_DTYPE_INT32, input);
  define_plain_output (self, statement->first_out + 1, &index);
}

static gboolean
lower_statement (PvPlanner *self, const PvStatement *statement, GError **error)
{
  if (statement->kind != PV_STATEMENT_COPY)
    await_reads (self, statement);

  switch (statement->kind)
    {
    case PV_STATEMENT_OP:
      return lower_op (self, statement, error);
    case PV_STATEMENT_FEED:
      return lower_feed (self, statement, error);
    case PV_STATEMENT_READ:
      return lower_read (self, statement, error);
    case PV_STATEMENT_FETCH:
      lower_fetch (self, statement);
      return TRUE;
    case PV_STATEMENT_PASS:
      for (guint i = 0; i < statement->n_out; i++)
        forward (self, get_input (self, statement, i), statement->first_out + i);
      return TRUE;
    case PV_STATEMENT_COPY:
      lower_copy (self, statement);
      return TRUE;
    case PV_STATEMENT_SWITCH:
      lower_switch (self, statement);
      return TRUE;
    case PV_STATEMENT_MERGE:
      lower_merge (self, statement);
      return TRUE;
    case PV_STATEMENT_LOOP:
    case PV_STATEMENT_TEST:
    case PV_STATEMENT_REPEAT:
    case PV_STATEMENT_END:
      break;
    }
  g_return_val_if_reached (FALSE);
}

/* Whether the elements of that @input are not known, but have to be. */
static gboolean
lacks_value (PvPlanner *self, const PvStatement *statement, guint input)
{
  PvOpContext context = { .op = statement->op, .n_in = statement->in.n };
  const PvPlanned *value = statement->in.items[input] != PV_NONE ? get_input (self, statement, input) : NULL;

  if (!value || pv_planned_is_known (value))
    return FALSE;
  if (statement->kind == PV_STATEMENT_SWITCH)
    return input == 0 && value->operand.shape.rank == 0;
  return statement->kind == PV_STATEMENT_OP && pv_op_needs_input (&context, input);
}

typedef enum
{
  GO_ON,
  END_BEFORE,
  END_AFTER,
} Course;

/* An op that needs a value which may change, as a loop's counter does, gets a plan of its own. Only that has
 * to be made again for each value. A switch has few. */
static Course
find_course (PvPlanner *self, const PvStatement *statement, gboolean is_first)
{
  Course course = GO_ON;

  for (guint i = 0; i < statement->in.n; i++)
    {
      if (!lacks_value (self, statement, i))
        continue;
      if (is_first)
        course = statement->kind == PV_STATEMENT_OP ? END_AFTER : GO_ON;
      else if (statement->kind == PV_STATEMENT_OP
               || !pv_planner_can_learn (self, get_input (self, statement, i)))
        return END_BEFORE;
    }
  return course;
}

static gboolean
learn_values (PvPlanner *self, const PvStatement *statement, GError **error)
{
  for (guint i = 0; i < statement->in.n; i++)
    {
      if (!lacks_value (self, statement, i))
        continue;
      if (pv_shape_count (&get_input (self, statement, i)->operand.shape) > PV_MAX_KNOWN_VALUES)
        return pv_node_fail (statement->written, error, PV_ERROR_UNSUPPORTED,
                             _ ("an input that decides its shape has more than %d numbers"),
                             PV_MAX_KNOWN_VALUES);
      if (!pv_planner_can_learn (self, get_input (self, statement, i)))
        return pv_fail (error, PV_ERROR_UNSUPPORTED,
                        _ ("an input that decides a shape or a branch is no number"));
      if (!pv_planner_learn (self, get_input (self, statement, i), error))
        return FALSE;
    }
  return TRUE;
}

static void
tell_news (PvPlanner *self, const PvStatement *statement)
{
  if (statement->news != PV_NONE)
    pv_planner_define (self, statement->news,
                       statement->n_out > 0 ? &pv_planner_get (self, statement->first_out)->operand
                                            : &PV_NO_OPERAND);
}

static void
pass_over (PvPlanner *self, const PvStatement *statement)
{
  for (guint i = 0; i < statement->n_out; i++)
    mark_dead (self, statement->first_out + i);
  if (statement->news != PV_NONE)
    mark_dead (self, statement->news);
}

static gboolean
take_statement (PvPlanner *self, const PvStatement *statement, Course *course, GError **error)
{
  if (is_passed_over (self, statement))
    {
      pass_over (self, statement);
      return TRUE;
    }

  if (statement->kind == PV_STATEMENT_OP && statement->op->run)
    *course = try_to_fold (self, statement) ? GO_ON : END_BEFORE;
  else
    {
      *course = find_course (self, statement, self->plan->end == self->plan->start);
      if (*course != END_BEFORE
          && !(learn_values (self, statement, error) && lower_statement (self, statement, error)))
        return FALSE;
    }
  if (*course != END_BEFORE)
    tell_news (self, statement);
  return TRUE;
}

gboolean
pv_planner_lower (PvPlanner *self, GError **error)
{
  Course course = GO_ON;

  self->plan->end = self->plan->start;
  while (course == GO_ON && self->plan->end < self->script->statements->len)
    {
      const PvStatement *statement = pv_script_get_statement (self->script, self->plan->end);

      if (pv_statement_frames_loop (statement))
        break;
      self->program->node = statement->node;
      self->program->device = statement->device;
      if (!take_statement (self, statement, &course, error))
        return FALSE;
      if (course != END_BEFORE)
        self->plan->end++;
    }
  return TRUE;
}

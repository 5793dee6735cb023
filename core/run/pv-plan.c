#include <math.h>

#include "core/run/pv-planner.h"
#include "core/run/rewrite/pv-rewriter.h"

static gboolean
is_small (const PvDatum *datum)
{
  return pv_dtype_is_in (datum->dtype, PV_ANY_MOVABLE)
         && pv_shape_count (&datum->shape) <= PV_MAX_KNOWN_VALUES;
}

PvPlanned *
pv_planner_define (PvPlanner *self, guint value, const PvOperand *operand)
{
  const PvScriptValue *declared = pv_script_get_value (self->script, value);
  PvPlanned *planned = pv_arena_new0 (self->arena, PvPlanned, 1);

  *planned = (PvPlanned){ .operand = *operand,
                          .other = PV_NO_OPERAND,
                          .facts = { .dtype = declared->dtype, .shape = operand->shape },
                          .arrival = PV_NONE };
  if (declared->is_ref)
    planned->facts.shape = PV_SHAPE_UNKNOWN;
  else if (declared->dtype == PV_DTYPE_RESOURCE && operand->dtype == PV_DTYPE_RESOURCE)
    planned->facts = pv_resources_get (self->state->resources, operand->buffer)->facts;
  g_hash_table_insert (self->planned, GUINT_TO_POINTER (value), planned);
  return planned;
}

static void
add_import (PvPlanner *self, PvHome home, PvDatum *datum, const PvOperand *operand)
{
  PvImport import = { .home = home, .buffer = PV_NONE };

  if (datum && (datum->is_constant || datum->dtype == PV_DTYPE_RESOURCE))
    import.like = pv_datum_ref (datum);
  else if (datum)
    import.like = pv_datum_new (datum->dtype, &datum->shape);

  if (pv_operand_has_buffer (operand) && pv_program_get_buffer (self->program, operand->buffer)->is_imported)
    {
      import.buffer = operand->buffer;
      g_hash_table_insert (self->imports_by_buffer, GUINT_TO_POINTER (operand->buffer),
                           GUINT_TO_POINTER (self->plan->imports->len));
    }
  g_array_append_val (self->plan->imports, import);
}

static PvOperand
take_in (PvPlanner *self, PvDatum *datum, guint device)
{
  guint current_device = self->program->device;
  PvOperand operand;

  if (!datum || datum->dtype == PV_DTYPE_UNKNOWN)
    return PV_NO_OPERAND;
  if (datum->dtype == PV_DTYPE_RESOURCE)
    return pv_operand_for_handle (datum->resource);

  /* If it cannot be read now, it is read again where it is needed, and the error is told then. */
  if (datum->is_constant && is_small (datum))
    self->state->read (datum, self->state->data, NULL);
  self->program->device = device;
  operand = pv_emit_datum (self->program, datum);
  self->program->device = current_device;
  return operand;
}

PvPlanned *
pv_planner_get (PvPlanner *self, guint value)
{
  PvPlanned *planned = g_hash_table_lookup (self->planned, GUINT_TO_POINTER (value));
  PvDatum *datum = self->state->values[value];
  PvOperand operand;

  if (planned)
    return planned;

  operand = take_in (self, datum, pv_script_get_value (self->script, value)->device);
  add_import (self, (PvHome){ .index = value }, datum, &operand);
  planned = pv_planner_define (self, value, &operand);
  planned->is_dead = datum == NULL;
  if (datum && datum->is_constant && datum->tensor)
    pv_tensor_info_set_elements (&planned->facts, datum->tensor, self->arena);
  return planned;
}

void
pv_planner_await (PvPlanner *self, PvPlanned *value)
{
  if (value->arrival == PV_NONE
      || pv_program_get_buffer (self->program, value->arrival)->device != self->program->device)
    return;
  pv_program_add (self->program, PV_INSTRUCTION_AWAIT, value->arrival, PV_NONE);
  value->arrival = PV_NONE;
}

gboolean
pv_planned_is_known (const PvPlanned *self)
{
  if (!self->facts.reals)
    return pv_tensor_info_is_known (&self->facts);

  for (gint64 i = 0; i < pv_shape_count (&self->facts.shape); i++)
    if (isnan (self->facts.reals[i]))
      return FALSE;
  return TRUE;
}

gboolean
pv_planner_can_learn (const PvPlanner *self, const PvPlanned *value)
{
  return pv_operand_has_buffer (&value->operand)
         && g_hash_table_contains (self->imports_by_buffer, GUINT_TO_POINTER (value->operand.buffer));
}

gboolean
pv_planner_learn (PvPlanner *self, PvPlanned *value, GError **error)
{
  gpointer index = g_hash_table_lookup (self->imports_by_buffer, GUINT_TO_POINTER (value->operand.buffer));
  PvImport *import = &g_array_index (self->plan->imports, PvImport, GPOINTER_TO_UINT (index));
  PvDatum *datum = *pv_run_state_locate (self->state, import->home);
  g_autoptr (PvDatum) seen = NULL;

  if (!self->state->read (datum, self->state->data, error))
    return FALSE;
  pv_datum_replace (&import->like, pv_datum_new_for_tensor (datum->dtype, datum->tensor));
  seen = pv_datum_new_view (import->like, value->operand.dtype, &value->operand.shape, 0);
  pv_tensor_info_set_elements (&value->facts, seen->tensor, self->arena);
  return TRUE;
}

/* What needs no device to hand it on: news, a handle, or a constant of the host. NULL for anything else. */
static PvDatum *
dup_fixed (const PvPlanner *self, const PvOperand *operand)
{
  PvTensor *constant = pv_operand_has_buffer (operand)
                           ? pv_program_get_buffer (self->program, operand->buffer)->constant
                           : NULL;
  g_autoptr (PvDatum) whole = NULL;
  PvDatum *fixed;

  if (constant)
    {
      whole = pv_datum_new_for_tensor (constant->dtype, constant);
      fixed = pv_datum_new_view (whole, operand->dtype, &operand->shape, 0);

      /* Devices know a constant that they have already by its tensor. */
      if (fixed->tensor->dtype == constant->dtype && pv_shape_equal (&fixed->shape, &constant->shape))
        {
          pv_tensor_unref (fixed->tensor);
          fixed->tensor = pv_tensor_ref (constant);
        }
    }
  else if (pv_operand_has_buffer (operand))
    return NULL;
  else
    fixed = pv_datum_new (operand->dtype, &PV_SHAPE_SCALAR);

  fixed->resource = operand->buffer;
  fixed->is_constant = TRUE;
  return fixed;
}

static void
add_export (PvPlanner *self, PvHome home, const PvOperand *operand)
{
  PvExport export = { .home = home, .fixed = dup_fixed (self, operand), .operand = *operand };

  if (!export.fixed)
    pv_program_get_buffer (self->program, operand->buffer)->is_exported = TRUE;
  g_array_append_val (self->plan->exports, export);
}

static void
export_value (PvPlanner *self, guint value)
{
  PvPlanned *planned;
  PvOperand operand;
  PvExport dead = { .home.index = value, .operand = PV_NO_OPERAND };

  if (value == PV_NONE || pv_script_get_value (self->script, value)->last_use < self->plan->end)
    return;

  planned = pv_planner_get (self, value);
  if (planned->is_dead)
    g_array_append_val (self->plan->exports, dead);
  else if (pv_script_get_value (self->script, value)->dtype == PV_DTYPE_UNKNOWN)
    add_export (self, dead.home, &PV_NO_OPERAND);
  else
    {
      operand = pv_planner_arrange (self, planned, PV_LAYOUT_AS_WRITTEN);
      add_export (self, dead.home, &operand);
    }
}

static void
export_values (PvPlanner *self)
{
  for (guint position = self->plan->start; position < self->plan->end; position++)
    {
      const PvStatement *statement = pv_script_get_statement (self->script, position);

      for (guint i = 0; i < statement->n_out; i++)
        export_value (self, statement->first_out + i);
      export_value (self, statement->news);
    }
}

static gboolean
is_changed (const PvResource *variable)
{
  return variable->value.buffer != variable->before.buffer
         || !pv_shape_equal (&variable->value.shape, &variable->before.shape);
}

/* Returns FALSE if the plan has taken a variable for a constant, and then assigned to it. */
static gboolean
exchange_variables (PvPlanner *self)
{
  const PvResources *resources = self->state->resources;
  gboolean is_sound = TRUE;

  for (guint i = 0; i < resources->opened->len; i++)
    {
      PvHome home = { .is_variable = TRUE, .index = g_array_index (resources->opened, guint, i) };
      PvResource *variable = pv_resources_get (resources, home.index);

      add_import (self, home, variable->datum, &variable->before);
      if (!is_changed (variable))
        continue;

      add_export (self, home, &variable->value);
      is_sound &= !variable->datum || !variable->datum->is_constant;
      pv_datum_replace (&variable->datum, pv_datum_thaw (variable->datum));
    }
  return is_sound;
}

/* By buffer: the position of the last instruction that reads it or, with @writes, that fills it. */
static guint *
dup_last_positions (const PvProgram *program, gboolean writes)
{
  guint *positions = g_new0 (guint, program->buffers->len + 1);

  for (guint i = 0; i < program->instructions->len; i++)
    {
      const PvInstruction *instruction = pv_program_get_instruction (program, i);

      for (guint k = 0; k < instruction->n_in && !writes; k++)
        positions[instruction->in[k]] = i;
      if (writes && instruction->out != PV_NONE)
        positions[instruction->out] = i;
    }
  return positions;
}

/* The new value of a variable can take the place of the old one if nothing reads that afterwards. */
static void
update_in_place (PvPlanner *self)
{
  const PvResources *resources = self->state->resources;
  g_autofree guint *last_reads = dup_last_positions (self->program, FALSE);
  g_autofree guint *writes = dup_last_positions (self->program, TRUE);

  for (guint i = 0; i < resources->opened->len; i++)
    {
      const PvResource *variable = pv_resources_get (resources, g_array_index (resources->opened, guint, i));
      const PvBuffer *old;
      PvBuffer *fresh;

      if (!is_changed (variable) || variable->before.buffer == PV_NONE)
        continue;
      old = pv_program_get_buffer (self->program, variable->before.buffer);
      fresh = pv_program_get_buffer (self->program, variable->value.buffer);
      if (old->is_exported || fresh->is_imported || !fresh->varies || fresh->size == 0
          || last_reads[variable->before.buffer] > writes[variable->value.buffer])
        continue;
      if (pv_program_can_overwrite (
              self->program, pv_program_get_instruction (self->program, writes[variable->value.buffer]),
              variable->before.buffer))
        fresh->replaced = variable->before.buffer;
    }
}

static void
clear_import (gpointer import)
{
  pv_datum_unref (((PvImport *) import)->like);
}

static void
clear_export (gpointer export)
{
  pv_datum_unref (((PvExport *) export)->fixed);
}

static PvPlan *
start_plan (guint start)
{
  PvPlan *self = g_new (PvPlan, 1);

  *self = (PvPlan){
    .start = start,
    .program = pv_program_new (),
    .imports = g_array_new (FALSE, FALSE, sizeof (PvImport)),
    .exports = g_array_new (FALSE, FALSE, sizeof (PvExport)),
  };
  g_array_set_clear_func (self->imports, clear_import);
  g_array_set_clear_func (self->exports, clear_export);
  return self;
}

/* Sets @is_sound to whether @plan can be used. */
static gboolean
fill_plan (PvPlan *plan, const PvRunState *state, gboolean *is_sound, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GHashTable) planned = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) imports_by_buffer = g_hash_table_new (NULL, NULL);
  PvPlanner self = {
    .state = state,
    .script = state->script,
    .plan = plan,
    .program = plan->program,
    .arena = arena,
    .planned = planned,
    .imports_by_buffer = imports_by_buffer,
  };

  if (!pv_planner_lower (&self, error))
    return FALSE;
  export_values (&self);
  *is_sound = exchange_variables (&self);
  if (!*is_sound)
    return TRUE;

  pv_rewrite (plan->program, state->n_devices, pv_recognise_pattern);
  pv_rewrite (plan->program, state->n_devices, pv_join_chain);
  pv_rewrite (plan->program, state->n_devices, pv_fold_copies);
  pv_note_narrow_products (plan->program);
  update_in_place (&self);
  return TRUE;
}

PvPlan *
pv_plan_new (const PvRunState *state, guint start, guint *culprit, GError **error)
{
  g_return_val_if_fail (start < state->script->statements->len, NULL);

  for (;;)
    {
      g_autoptr (PvPlan) self = start_plan (start);
      gboolean is_sound = FALSE;
      gboolean is_filled = fill_plan (self, state, &is_sound, error);

      pv_resources_close (state->resources);
      if (is_sound)
        return g_steal_pointer (&self);
      if (!is_filled)
        {
          *culprit = self->program->node;
          return NULL;
        }
    }
}

void
pv_plan_free (PvPlan *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->imports);
  g_array_unref (self->exports);
  pv_program_free (self->program);
  g_free (self);
}

static gboolean
is_alike (const PvRunState *state, PvDatum *datum, const PvDatum *like)
{
  if (!datum || !like || datum == like)
    return datum == like;
  if (datum->dtype != like->dtype || !pv_shape_equal (&datum->shape, &like->shape))
    return FALSE;
  if (like->dtype == PV_DTYPE_RESOURCE)
    return datum->resource == like->resource;
  if (like->dtype == PV_DTYPE_UNKNOWN || (!like->tensor && !like->is_constant))
    return TRUE;

  if (!like->tensor || (is_small (like) && !state->read (datum, state->data, NULL)))
    return FALSE;
  return datum->tensor == like->tensor
         || (is_small (like) && g_bytes_equal (datum->tensor->data, like->tensor->data));
}

gboolean
pv_plan_fits (const PvPlan *self, const PvRunState *state)
{
  for (guint i = 0; i < self->imports->len; i++)
    {
      const PvImport *import = &g_array_index (self->imports, PvImport, i);

      if (!is_alike (state, *pv_run_state_locate (state, import->home), import->like))
        return FALSE;
    }
  return TRUE;
}

gboolean
pv_plan_is_outdated (const PvPlan *self, const PvRunState *state)
{
  for (guint i = 0; i < self->imports->len; i++)
    {
      const PvImport *import = &g_array_index (self->imports, PvImport, i);

      if (import->home.is_variable && import->like && import->like->is_constant
          && !(*pv_run_state_locate (state, import->home))->is_constant)
        return TRUE;
    }
  return FALSE;
}

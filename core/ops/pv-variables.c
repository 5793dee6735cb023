#include "core/ops/pv-variables.h"

struct PvVariables
{
  GArray *list;       /* PvVariable */
  GHashTable *by_key; /* to the index in @list */
};

PvVariables *
pv_variables_new (void)
{
  PvVariables *self = g_new (PvVariables, 1);

  self->list = g_array_new (FALSE, FALSE, sizeof (PvVariable));
  self->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
pv_variables_free (PvVariables *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->list);
  g_hash_table_unref (self->by_key);
  g_free (self);
}

guint
pv_variables_declare (PvVariables *self, PvProgram *program, const char *key, const PvNode *handle,
                      PvTensor *restored)
{
  PvVariable variable = { .handle = handle,
                          .device = program->device,
                          .value = { .buffer = PV_NONE },
                          .kept = { .buffer = PV_NONE },
                          .writer = PV_NONE };
  gpointer index;

  g_return_val_if_fail (key != NULL && handle != NULL, PV_NONE);

  if (g_hash_table_lookup_extended (self->by_key, key, NULL, &index))
    return GPOINTER_TO_UINT (index);

  if (restored)
    {
      variable.value = pv_emit_constant (program, restored);
      variable.writer = program->node;
    }
  g_hash_table_insert (self->by_key, g_strdup (key), GUINT_TO_POINTER (self->list->len));
  g_array_append_val (self->list, variable);
  return self->list->len - 1;
}

PvVariable *
pv_variables_get (PvVariables *self, guint index)
{
  g_return_val_if_fail (index < self->list->len, NULL);

  return &g_array_index (self->list, PvVariable, index);
}

/* Has @program add its next instructions for that variable. NULL if the variable has no value. */
static PvVariable *
turn_to (PvVariables *self, guint index, PvProgram *program)
{
  PvVariable *variable = &g_array_index (self->list, PvVariable, index);

  program->node = variable->writer;
  program->device = variable->device;
  return variable->value.buffer != PV_NONE ? variable : NULL;
}

void
pv_variables_keep (PvVariables *self, PvProgram *program)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (program != NULL);

  for (guint i = 0; i < self->list->len; i++)
    {
      PvVariable *variable = turn_to (self, i, program);

      if (variable)
        variable->value = variable->kept = pv_emit_duplicate (program, &variable->value);
    }
}

gboolean
pv_variables_store (PvVariables *self, PvProgram *program, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (program != NULL, FALSE);

  for (guint i = 0; i < self->list->len; i++)
    {
      PvVariable *variable = turn_to (self, i, program);
      PvBuffer *buffer;

      if (!variable || variable->kept.buffer == PV_NONE || variable->kept.buffer == variable->value.buffer)
        continue;
      if (!pv_shape_equal (&variable->kept.shape, &variable->value.shape))
        return pv_node_fail (variable->handle, error, PV_ERROR_UNSUPPORTED,
                             _ ("the step changes its shape from %s to %s, which Placeviz cannot follow"),
                             PV_SHAPE_TEXT (&variable->kept.shape), PV_SHAPE_TEXT (&variable->value.shape));

      buffer = pv_program_get_buffer (program, variable->kept.buffer);
      buffer->varies = buffer->is_variable = TRUE;
      pv_emit_paste (program, &variable->kept, NULL, &variable->value, &variable->value.shape);
    }
  return TRUE;
}

/* The resource variables of a step, as it is being lowered. Within a step a variable is only a name for the
 * tensor last assigned to it, so one that no step changes is a constant like any other. */
#pragma once

#include "core/ops/pv-op.h"

typedef struct
{
  const PvNode *handle; /* the node that declared it first */
  guint device;
  PvOperand value; /* what was last assigned to it; its buffer is PV_NONE until there is one */
  PvOperand kept;  /* what lasts from step to step; its buffer is PV_NONE until there is one */
  guint writer;    /* the node that assigned @value */
} PvVariable;

/* An empty set of variables, owned by the caller. */
PvVariables *pv_variables_new (void);
void pv_variables_free (PvVariables *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvVariables, pv_variables_free)

/* The index of the variable that is known by @key. If there is none, it is added on the current device of
 * @program, with the value @restored unless that is NULL. @handle has to outlive @self. */
guint pv_variables_declare (PvVariables *self, PvProgram *program, const char *key, const PvNode *handle,
                            PvTensor *restored);

/* The variable at @index. It is borrowed, and valid until the next one is declared. */
PvVariable *pv_variables_get (PvVariables *self, guint index);

/* After the initialisers: gives each variable that has a value a buffer that lasts from step to step. */
void pv_variables_keep (PvVariables *self, PvProgram *program);

/* After the step: stores what it changed in the buffers that last. On failure, @program is left at the node
 * to blame.
 */
gboolean pv_variables_store (PvVariables *self, PvProgram *program, GError **error);

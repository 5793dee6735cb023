/* What lasts from step to step of a run: variables, tables and strings. Within one program a variable is only
 * a name for the tensor last assigned to it, so one that no step changes is a constant like any other. */
#pragma once

#include "core/ops/pv-op-context.h"
#include "core/program/pv-datum.h"
#include "core/program/pv-emit.h"
#include "core/program/pv-strings.h"

typedef struct
{
  const PvNode *handle; /* the node that declared it first */
  PvTensorInfo facts;   /* of a handle to it */
  guint device;
  PvDatum *datum; /* the value of a variable; NULL until it has one */
  GHashTable
      *table; /* of a table, from a gint64 key to the gint64 position of its value in @datum; or NULL */

  /* While a program is made. Each buffer is PV_NONE if there is no value. */
  gboolean is_open;
  PvOperand before; /* what it holds as the program starts */
  PvOperand value;  /* what was last assigned to it */
} PvResource;

typedef struct
{
  GPtrArray *list; /* PvResource */
  PvStrings *strings;
  GArray *opened; /* guint: the variables that the program being made has used */

  /*< private >*/
  GHashTable *by_key;
} PvResources;

/* An empty set, owned by the caller. */
PvResources *pv_resources_new (void);
void pv_resources_free (PvResources *self);

#define pv_resources_get(self, index) ((PvResource *) (self)->list->pdata[index])

/* The index of the resource that is known by @key on that @device. If there is none, it is added, with the
 * value
 * @first unless that is NULL. The node of @context has to outlive @self, and its first output is the handle.
 */
guint pv_resources_declare (PvResources *self, const PvOpContext *context, guint device, const char *key,
                            PvTensor *first);

/* Borrows the variable at @index, and has @program take its value in. */
PvResource *pv_resources_open (PvResources *self, PvProgram *program, guint index);

/* Ends the making of a program. */
void pv_resources_close (PvResources *self);

/* Makes the value of each variable a constant, until a program assigns to it. */
void pv_resources_freeze (PvResources *self);

/* A new constant with the elements of @tensor, which may be strings. */
PvDatum *pv_resources_adopt_tensor (PvResources *self, PvTensor *tensor);

/* The operand of a handle, which has the index of its resource in place of a buffer. */
static inline PvOperand
pv_operand_for_handle (guint resource)
{
  return (PvOperand){ .buffer = resource, .dtype = PV_DTYPE_RESOURCE, .shape = PV_SHAPE_SCALAR };
}

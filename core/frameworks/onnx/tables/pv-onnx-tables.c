#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

#include <stdlib.h>
#include <string.h>

#define N_POSITIONS 64

static int
compare_ops (gconstpointer a, gconstpointer b)
{
  const PvOnnxOp *x = a;
  const PvOnnxOp *y = b;
  int by_domain = strcmp (x->domain, y->domain);

  return by_domain != 0 ? by_domain : strcmp (x->name, y->name);
}

const PvOnnxOp *
pv_onnx_find_op (const char *domain, const char *name)
{
  PvOnnxOp wanted = { .domain = domain, .name = name };

  g_return_val_if_fail (domain != NULL && name != NULL, NULL);

  return bsearch (&wanted, pv_onnx_table, pv_onnx_table_length, sizeof wanted, compare_ops);
}

const PvOnnxSchema *
pv_onnx_op_find_schema (const PvOnnxOp *self, gint64 opset)
{
  for (guint i = self->n_schemas; i-- > 0;)
    if (self->schemas[i].since <= opset)
      return self->schemas[i].is_deprecated ? NULL : &self->schemas[i];
  return NULL;
}

const PvOnnxSlot *
pv_onnx_slots_find (PvOnnxSlots self, guint position)
{
  if (position < self.n)
    return &self.items[position];
  if (self.n > 0 && self.items[self.n - 1].arity >= PV_ONNX_VARIADIC)
    return &self.items[self.n - 1];
  return NULL;
}

const PvOnnxConstraint *
pv_onnx_find_constraint (const PvOnnxConstraint *constraints, const char *name)
{
  for (const PvOnnxConstraint *constraint = constraints; constraint->name; constraint++)
    if (g_str_equal (constraint->name, name))
      return constraint;
  return NULL;
}

static const char *
find_type (PvOnnxSlots slots, const char *const *types, guint n_types, const char *name)
{
  for (guint i = 0; i < MIN (slots.n, n_types); i++)
    if (types[i] && (g_str_equal (slots.items[i].type, name) || g_str_equal (slots.items[i].name, name)))
      return types[i];
  return NULL;
}

const char *
pv_onnx_signature_get_type (const PvOnnxSignature *self, const char *name)
{
  const char *type = find_type (self->schema->inputs, self->inputs, self->n_inputs, name);

  return type ? type : find_type (self->schema->outputs, self->outputs, self->n_outputs, name);
}

gboolean
pv_onnx_kernel_serves (const PvOnnxKernel *self, const PvOnnxSchema *schema)
{
  return self->first <= schema->since && schema->since <= self->last;
}

gboolean
pv_onnx_constraint_holds (const PvOnnxConstraint *self, const PvOnnxSignature *signature)
{
  const char *type = pv_onnx_signature_get_type (signature, self->name);

  return !type || type[0] == '\0' || g_strv_contains (self->types, type);
}

static gboolean
fits (const PvOnnxKernel *kernel, const PvOnnxSignature *signature)
{
  if (!pv_onnx_kernel_serves (kernel, signature->schema))
    return FALSE;
  for (const PvOnnxConstraint *constraint = kernel->constraints; constraint->name; constraint++)
    if (!pv_onnx_constraint_holds (constraint, signature))
      return FALSE;
  return TRUE;
}

const PvOnnxKernel *
pv_onnx_kernels_find (PvOnnxKernels self, const PvOnnxSignature *signature)
{
  g_return_val_if_fail (signature->schema != NULL, NULL);

  for (guint i = 0; i < self.n; i++)
    if (fits (&self.items[i], signature))
      return &self.items[i];
  return NULL;
}

gboolean
pv_onnx_kernel_reads_on_host (const PvOnnxKernel *self, guint position)
{
  return self && position < N_POSITIONS && (self->memory.host_inputs >> position & 1);
}

gboolean
pv_onnx_kernel_writes_on_host (const PvOnnxKernel *self, guint position)
{
  return self && position < N_POSITIONS && (self->memory.host_outputs >> position & 1);
}

#include "core/ops/pv-kernel-text.h"

#include "core/base/pv-error.h"

#define ANY_TYPE G_MAXUINT64

static GPtrArray *
list_kernels (const PvOpDef *self, const char *device_type)
{
  GPtrArray *kernels = g_ptr_array_new ();

  for (guint i = 0; i < self->n_kernel_sets; i++)
    {
      const PvKernelSet *set = &self->kernel_sets[i];

      if (!pv_kernel_set_serves (set, device_type))
        continue;
      for (guint k = 0; k < set->n_kernels; k++)
        if (!set->kernels[k].label[0])
          g_ptr_array_add (kernels, (gpointer) &set->kernels[k]);
    }
  return kernels;
}

static guint64
get_allowed_types (const PvKernel *kernel, const char *attr)
{
  for (guint i = 0; i < kernel->n_constraints; i++)
    if (g_str_equal (kernel->constraints[i].attr, attr))
      return kernel->constraints[i].dtypes;
  return ANY_TYPE;
}

static void
append_types (GString *out, guint64 dtypes)
{
  gboolean is_first = TRUE;

  for (guint dtype = 1; dtype < PV_N_DTYPES; dtype++)
    {
      guint64 rest = dtypes >> dtype;
      gboolean is_last = rest == 1;

      if (!(rest & 1))
        continue;
      if (!is_first)
        g_string_append (out, is_last ? _ (" or ") : ", ");
      g_string_append (out, pv_dtype_get_name ((PvDType) dtype));
      is_first = FALSE;
    }
}

/* An attribute that the first kernel leaves free is free. */
char *
pv_op_def_describe_kernel_types (const PvOpDef *self, const char *device_type)
{
  g_autoptr (GPtrArray) kernels = list_kernels (self, device_type);
  g_autoptr (GString) out = g_string_new (NULL);
  const PvKernel *first;

  if (kernels->len == 0)
    return NULL;

  first = kernels->pdata[0];
  for (guint i = 0; i < first->n_constraints; i++)
    {
      const char *attr = first->constraints[i].attr;
      guint64 dtypes = 0;

      for (guint k = 0; k < kernels->len; k++)
        dtypes |= get_allowed_types (kernels->pdata[k], attr);
      if (dtypes == 0 || dtypes == ANY_TYPE)
        continue;
      g_string_append_printf (out, out->len > 0 ? _ (", and %s is ") : _ ("%s is "), attr);
      append_types (out, dtypes);
    }
  if (out->len == 0)
    return NULL;
  return g_string_free (g_steal_pointer (&out), FALSE);
}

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

/* "int8, int32 or int64". */
static char *
describe_types (guint64 dtypes)
{
  g_autoptr (GString) start = g_string_new (NULL);
  const char *last = "";

  for (guint dtype = 1; dtype < PV_N_DTYPES; dtype++)
    {
      if (!(dtypes >> dtype & 1))
        continue;
      if (start->len > 0)
        g_string_append (start, ", ");
      g_string_append (start, last);
      last = pv_dtype_get_name ((PvDType) dtype);
    }
  if (start->len == 0)
    return g_strdup (last);

  /* Translators: the start of a list, such as "int8, int32", and its last item. */
  return g_strdup_printf (_ ("%s or %s"), start->str, last);
}

/* Takes @earlier, the conditions so far, which may be NULL. */
static char *
add_condition (char *earlier, const char *attr, guint64 dtypes)
{
  g_autofree char *start = earlier;
  g_autofree char *types = describe_types (dtypes);

  if (!start)
    /* Translators: an attribute and its types: "T is int32 or int64". */
    return g_strdup_printf (_ ("%s is %s"), attr, types);

  /* Translators: a clause such as "T is float32", and then another attribute and its types. */
  return g_strdup_printf (_ ("%s, and %s is %s"), start, attr, types);
}

/* An attribute that the first kernel leaves free is free. */
char *
pv_op_def_describe_kernel_types (const PvOpDef *self, const char *device_type)
{
  g_autoptr (GPtrArray) kernels = list_kernels (self, device_type);
  char *conditions = NULL;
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
      if (dtypes != 0 && dtypes != ANY_TYPE)
        conditions = add_condition (conditions, attr, dtypes);
    }
  return conditions;
}

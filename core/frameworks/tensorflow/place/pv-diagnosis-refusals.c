/* Picks the cause out of a "Cannot assign a device" error, and says what mends it. */
#include "core/base/pv-error.h"
#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/frameworks/tensorflow/place/pv-diagnosis.h"
#include "core/ops/pv-kernel-text.h"

#define MAX_DEVICES_LISTED 8
#define MAX_CULPRITS_NAMED 3

/* "GPU:0" for a device of this computer. */
static char *
dup_label (const char *device)
{
  PvDeviceName name;

  if (!pv_device_name_parse (device, &name))
    return g_strdup (device);
  if (g_strcmp0 (pv_device_name_get_job (&name), "localhost") == 0)
    pv_device_name_unset (&name, 1u << PV_FIELD_JOB | 1u << PV_FIELD_REPLICA | 1u << PV_FIELD_TASK);
  return pv_device_name_describe (&name);
}

/* NULL if it names none. */
static const char *
get_type (const char *device)
{
  PvDeviceName name;

  return device && pv_device_name_parse (device, &name) ? pv_device_name_get_type (&name) : NULL;
}

static const char *
get_wanted_type (const PvRefusal *self)
{
  return get_type (self->device) ? get_type (self->device) : "GPU";
}

static gboolean
has_device_of_type (const PvRefusal *self, const char *type)
{
  for (guint i = 0; i < self->available->len; i++)
    if (g_strcmp0 (get_type (self->available->pdata[i]), type) == 0)
      return TRUE;
  return FALSE;
}

/* Here and below, @device is NULL if the error does not name it. */
static void
explain_missing_device (const PvRefusal *self, const char *node, const char *device, GString *out)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *list = NULL;

  for (guint i = 0; i < self->available->len; i++)
    g_ptr_array_add (labels, dup_label (self->available->pdata[i]));
  list = pv_text_list (labels, MAX_DEVICES_LISTED);

  if (device)
    pv_text_add_sentence (out, _ ("'%s' asks for %s, which the process does not have."), node, device);
  else
    pv_text_add_sentence (out, _ ("'%s' asks for a device, which the process does not have."), node);
  if (labels->len > 0)
    /* Translators: "it" is a process, and %s a list of devices. */
    pv_text_add_sentence (out, _ ("It has %s."), list);
  if (labels->len > 0 && g_str_equal (get_wanted_type (self), "GPU") && !has_device_of_type (self, "GPU"))
    pv_text_add_sentence (
        out, _ ("TensorFlow found no GPU at all: see whether tf.config.list_physical_devices('GPU') "
                "lists one, and whether CUDA_VISIBLE_DEVICES hides it."));
  pv_text_add_sentence (out, _ ("Ask for a device that it has, or turn soft placement on."));
}

/* What @op lacks. Where TensorFlow found no kernel although the tables have some, it is the type. */
static void
append_lack (const PvRefusedOp *op, const char *type, GString *out)
{
  const PvOpDef *def = pv_tf_find_op_def (op->op);
  g_autofree char *types = def ? pv_op_def_describe_kernel_types (def, type) : NULL;
  g_autofree char *subject = NULL;

  if (op->node && !g_str_equal (op->node, op->op))
    subject = g_strdup_printf ("%s ('%s')", op->op, op->node);
  else
    subject = g_strdup (op->op);

  if (!def)
    pv_text_add_sentence (out, _ ("%s has no %s kernel."), subject, type);
  else if (!pv_op_def_has_kernels (def, type))
    pv_text_add_sentence (out, _ ("%s has only a CPU kernel."), subject);
  else if (types && op->types)
    /* Translators: an op, a device type, data types, and a clause such as "T is int32 or int64". */
    pv_text_add_sentence (out, _ ("%s found no %s kernel for %s. The tables have some where %s."), subject,
                          type, op->types, types);
  else if (types)
    /* Translators: an op, a device type, and a clause such as "T is int32 or int64". */
    pv_text_add_sentence (out, _ ("%s found no %s kernel for its type. The tables have some where %s."),
                          subject, type, types);
  else
    pv_text_add_sentence (
        out, _ ("%s found no %s kernel in that version of TensorFlow, though the tables have one."), subject,
        type);
}

static void
append_culprits (const PvRefusal *self, GString *out)
{
  const char *type = get_wanted_type (self);
  guint n_named = 0;

  for (guint i = 0; i < self->group->len && n_named < MAX_CULPRITS_NAMED; i++)
    {
      const PvRefusedOp *op = &g_array_index (self->group, PvRefusedOp, i);

      if (g_strv_contains ((const char *const *) op->device_types, type))
        continue;
      append_lack (op, type, out);
      n_named++;
    }
  if (n_named == 0)
    pv_text_add_sentence (out,
                          _ ("The text names no op that lacks a %s kernel; the lines after \"Colocation "
                             "Debug Info\" would."),
                          type);
}

static void
explain_missing_kernel (const PvRefusal *self, const char *node, const char *device, GString *out)
{
  append_culprits (self, out);
  if (device)
    pv_text_add_sentence (out, _ ("'%s' asks for %s all the same."), node, device);
  else
    pv_text_add_sentence (out, _ ("'%s' asks for a device all the same."), node);
  pv_text_add_sentence (out, _ ("Ask for the CPU there, or turn soft placement on."));
}

static void
append_binding (GString *out, const char *device, const char *bound_node)
{
  if (device && bound_node)
    pv_text_add_sentence (out,
                          _ ("Its group, which shares one device, is bound to %s, where '%s' already is."),
                          device, bound_node);
  else if (device)
    pv_text_add_sentence (out, _ ("Its group, which shares one device, is bound to %s."), device);
  else if (bound_node)
    pv_text_add_sentence (
        out, _ ("Its group, which shares one device, is bound to a device, where '%s' already is."),
        bound_node);
  else
    pv_text_add_sentence (out, _ ("Its group, which shares one device, is bound to a device."));
}

static void
explain_bound_group (const PvRefusal *self, const char *device, GString *out)
{
  append_culprits (self, out);
  append_binding (out, device, self->bound_node);
  if (self->bound_node)
    pv_text_add_sentence (out, _ ("Soft placement does not move that. Create the variable under "
                                  "tf.device('/CPU:0'), or use an op that has a kernel there."));
  else
    pv_text_add_sentence (out, _ ("Put the whole group on the CPU, or turn soft placement on."));
}

static void
explain_moved_group (const PvRefusal *self, const char *device, GString *out)
{
  append_culprits (self, out);
  if (device)
    pv_text_add_sentence (out, _ ("So its group, with the variable, was moved off %s."), device);
  else
    pv_text_add_sentence (out, _ ("So its group, with the variable, was moved off a device."));
  pv_text_add_sentence (out, _ ("This is only a warning."));
}

char *
pv_refusal_explain (const PvRefusal *self)
{
  g_autofree char *device = self->device && self->device[0] ? dup_label (self->device) : NULL;
  const char *node = self->node ? self->node : "?";
  GString *out = g_string_new (NULL);

  switch (self->kind)
    {
    case PV_REFUSAL_NO_DEVICE:
      explain_missing_device (self, node, device, out);
      break;
    case PV_REFUSAL_NO_KERNEL:
      explain_missing_kernel (self, node, device, out);
      break;
    case PV_REFUSAL_BOUND:
      explain_bound_group (self, device, out);
      break;
    case PV_REFUSAL_MOVED:
      explain_moved_group (self, device, out);
      break;
    case PV_REFUSAL_OTHER:
      pv_text_add_sentence (
          out, _ ("The text stops before the cause, or gives one that is not known here. Paste all of "
                  "it, with the lines after \"Colocation Debug Info\"."));
      break;
    }
  return g_string_free (out, FALSE);
}

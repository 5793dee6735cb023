#include "core/ops/pv-given.h"

#include <math.h>
#include <string.h>

const PvPrototype pv_given_prototype = { .outputs =
                                             &(const PvArg){ .name = "output", .dtype = PV_DTYPE_UINT8 },
                                         .n_outputs = 1 };

gboolean
pv_node_is_given (const PvNode *self)
{
  return g_str_equal (self->op, PV_GIVEN_OP);
}

/* The exact spelling wins over one in another letter case. NULL if there is neither. */
static const char *
find_time (const PvNode *self, const char *device_type)
{
  const char *found = NULL;

  for (const PvAttr *attr = self->attrs; attr < self->attrs + self->n_attrs; attr++)
    {
      const char *type;

      if (attr->value.kind != PV_VALUE_STRING || !g_str_has_prefix (attr->name, PV_GIVEN_TIME_ATTR))
        continue;
      type = attr->name + strlen (PV_GIVEN_TIME_ATTR);
      if (g_str_equal (type, device_type))
        return attr->value.s;
      if (g_ascii_strcasecmp (type, device_type) == 0)
        found = attr->value.s;
    }
  return found;
}

double
pv_node_get_given_time (const PvNode *self, const char *device_type)
{
  const char *text = find_time (self, device_type);
  char *end;
  double time;

  if (!text)
    return HUGE_VAL;
  time = g_ascii_strtod (text, &end);
  return end > text && *end == '\0' && time >= 0 ? time : HUGE_VAL;
}

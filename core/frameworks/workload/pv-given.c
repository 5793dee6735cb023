#include "core/frameworks/workload/pv-given.h"

#include <math.h>
#include <string.h>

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

static double
get_time (const PvNode *self, const char *device_type)
{
  const char *text = find_time (self, device_type);
  char *end;
  double time;

  if (!text)
    return HUGE_VAL;
  time = g_ascii_strtod (text, &end);
  if (end == text || *end != '\0')
    return HUGE_VAL;
  return time >= 0 ? time : HUGE_VAL;
}

static double
get_memory (const PvNode *self)
{
  return (double) MAX (pv_node_get_int (self, PV_GIVEN_MEMORY_ATTR, 0), 0);
}

/* Any inputs, and one output of bytes. */
static const PvArg output = { .name = "output", .dtype = PV_DTYPE_UINT8 };
static const PvPrototype prototype = { .outputs = &output, .n_outputs = 1 };

const PvGivenCosts *
pv_node_find_given_costs (const PvNode *self)
{
  static const PvGivenCosts costs = { .prototype = &prototype,
                                      .get_time = get_time,
                                      .get_memory = get_memory };

  return g_str_equal (self->op, PV_GIVEN_OP) ? &costs : NULL;
}

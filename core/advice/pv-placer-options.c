/* Reads --placer, and the options that go with it. */
#include "core/advice/pv-proposal.h"
#include "core/device/pv-machine-edit.h"

#define MAX_EFFORT 1e4

static const char *const placer_names[] = {
  [PV_PLACER_RULES] = "rules",
  [PV_PLACER_GREEDY] = "greedy",
  [PV_PLACER_SEARCH] = "search",
};

static gboolean
parse_placer (const char *typed, PvPlacerKind *kind, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (placer_names); i++)
    if (g_ascii_strcasecmp (typed, placer_names[i]) == 0)
      {
        *kind = (PvPlacerKind) i;
        return TRUE;
      }
  return pv_fail (error, PV_ERROR_USAGE, _ ("--placer takes rules, greedy or search, not '%s'"), typed);
}

static gboolean
parse_effort (const char *typed, double *effort, GError **error)
{
  char *end;
  double number = g_ascii_strtod (typed, &end);
  gboolean is_in_range = number >= 0 && number <= MAX_EFFORT;

  if (end == typed || *end != '\0' || !is_in_range)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--effort takes a number from 0 to %g, such as 0.5, not '%s'"),
                    MAX_EFFORT, typed);
  *effort = number;
  return TRUE;
}

static gboolean
parse_count (const char *option, const char *typed, guint most, guint *count, GError **error)
{
  guint64 number;

  if (!g_ascii_string_to_unsigned (typed, 10, 0, most, &number, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("%s takes a number from 0 to %u, not '%s'"), option, most,
                    typed);
  *count = (guint) number;
  return TRUE;
}

gboolean
pv_placer_options_parse (PvPlacerOptions *self, const PvOptions *typed, GError **error)
{
  g_return_val_if_fail (self != NULL && typed != NULL, FALSE);

  *self = PV_PLACER_OPTIONS (PV_PLACER_RULES);
  if (typed->placer && !parse_placer (typed->placer, &self->kind, error))
    return FALSE;
  if (self->kind != PV_PLACER_SEARCH && (typed->effort || typed->max_pins))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--effort and --max-pins need --placer search"));
  if (self->kind != PV_PLACER_SEARCH && typed->keeps_layers_whole)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--whole-layers needs --placer search"));
  if (self->kind == PV_PLACER_RULES && typed->use)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--use needs --placer search or --placer greedy"));

  self->use = g_intern_string (typed->use);
  self->keeps_layers_whole = typed->keeps_layers_whole;
  if (typed->effort && !parse_effort (typed->effort, &self->effort, error))
    return FALSE;
  if (typed->seed && !parse_count ("--seed", typed->seed, G_MAXUINT32, &self->seed, error))
    return FALSE;
  if (typed->max_pins && !parse_count ("--max-pins", typed->max_pins, G_MAXINT32, &self->max_pins, error))
    return FALSE;
  return TRUE;
}

static PvDeviceSet
find_named (const PvMachine *machine, const char *name)
{
  PvDeviceSet named = 0;

  for (guint device = 0; device < MIN (machine->n_devices, PV_MAX_SEARCH_DEVICES); device++)
    if (pv_device_is_named (&machine->devices[device], name))
      named |= PV_DEVICE_BIT (device);
  return named;
}

gboolean
pv_placer_options_find_usable (const PvPlacerOptions *self, const PvMachine *machine, PvDeviceSet *usable,
                               GError **error)
{
  g_auto (GStrv) names = NULL;

  *usable = self->use ? 0 : PV_ALL_DEVICES;
  if (!self->use)
    return TRUE;

  names = g_strsplit_set (self->use, ",; ", -1);
  for (guint i = 0; names[i]; i++)
    {
      PvDeviceSet named = names[i][0] ? find_named (machine, names[i]) : 0;
      g_autofree char *labels = NULL;

      *usable |= named;
      if (named != 0 || !names[i][0])
        continue;
      labels = pv_machine_dup_labels (machine);
      return pv_fail (error, PV_ERROR_USAGE, _ ("--use: the machine has no device '%s'; it has %s"), names[i],
                      labels);
    }
  if (*usable == 0)
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("--use takes a type or a list of devices, such as GPU or GPU:0,GPU:2"));
  return TRUE;
}

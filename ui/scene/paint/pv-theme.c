#include "ui/scene/paint/pv-theme.h"

const PvTheme pv_theme_light = {
  .background = 0xffffff,
  .text = 0x22272e,
  .dim_text = 0x5f6872,
  .edge = 0x98a1ab,
  .border = 0xa9b0b8,
  .card = 0xffffff,
  .copy = 0xd55e00,
  .copy_text = 0xa34700,
  .error = 0xc01c28,
  .selection = 0x3584e4,
  .tint = 0.12,
  .lift = 0,
};

const PvTheme pv_theme_dark = {
  .background = 0x232528,
  .text = 0xeceef0,
  .dim_text = 0xadb4bc,
  .edge = 0x7b848e,
  .border = 0x666e77,
  .card = 0x303338,
  .copy = 0xf58a2e,
  .copy_text = 0xffb26b,
  .error = 0xf66151,
  .selection = 0x78aeed,
  .tint = 0.26,
  .lift = 0.4,
};

static const PvColour palette[PV_PALETTE_SIZE] = { 0x0072b2, 0x00875f, 0xa6508c, 0x7d7400, 0x42338f,
                                                   0x882255, 0x1f7f92, 0x5c6675, 0x24531f, 0x7a5bd0 };

static guint
find_fixed_place (const PvMachine *machine, const PvDevice *device)
{
  const char *type = machine->types[device->type];
  guint index = (guint) device->name.value[PV_FIELD_INDEX];

  if (device->is_local && g_str_equal (type, "CPU") && index == 0)
    return 0;
  if (device->is_local && g_str_equal (type, "GPU") && index < PV_PALETTE_SIZE - 1)
    return index + 1;
  return PV_PALETTE_SIZE;
}

guint *
pv_palette_assign (const PvMachine *machine)
{
  guint *places = g_new0 (guint, machine->n_devices);
  guint taken = 0, next = 0;

  for (guint i = 0; i < machine->n_devices; i++)
    {
      places[i] = find_fixed_place (machine, &machine->devices[i]);
      taken |= 1u << places[i];
    }
  for (guint i = 0; i < machine->n_devices; i++)
    if (places[i] == PV_PALETTE_SIZE)
      {
        while (next < PV_PALETTE_SIZE && (taken >> next & 1))
          next++;
        places[i] = next++;
      }
  return places;
}

PvColour
pv_palette_get (guint place)
{
  return palette[place % PV_PALETTE_SIZE];
}

PvColour
pv_theme_get_device_colour (const PvTheme *self, guint place)
{
  return pv_colour_mix (pv_palette_get (place), PV_WHITE, self->lift);
}

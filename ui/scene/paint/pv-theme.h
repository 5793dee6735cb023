#pragma once

#include "core/device/pv-machine.h"

/* 0xRRGGBB. */
typedef guint32 PvColour;

#define PV_NO_COLOUR 0xff000000u
#define PV_WHITE 0xffffffu
#define PV_PALETTE_SIZE 10

typedef struct
{
  PvColour background;
  PvColour text;
  PvColour dim_text;
  PvColour edge;
  PvColour border;
  PvColour card;
  PvColour copy; /* orange, which nothing else is */
  PvColour copy_text;
  PvColour error;
  PvColour selection;
  double tint; /* how much of a device's colour the inside of its nodes gets */
  double lift; /* how much lighter lines in a device's colour are than its badge */
} PvTheme;

extern const PvTheme pv_theme_light, pv_theme_dark;

/* @amount of @over on top of @under. */
static inline PvColour
pv_colour_mix (PvColour under, PvColour over, double amount)
{
  guint32 share = (guint32) (256 * amount), rest = 256 - share;

  /* Red and blue have room to be multiplied side by side. */
  return ((((under & 0xff00ff) * rest + (over & 0xff00ff) * share) & 0xff00ff00)
          | (((under & 0xff00) * rest + (over & 0xff00) * share) & 0xff0000))
         >> 8;
}

/* A new array with each device's place in the palette. CPU:0 and the GPUs of the first task have the same in
 * every machine. */
guint *pv_palette_assign (const PvMachine *machine);

/* The colour at @place in the palette. It is dark enough for white text, and told apart by colour-blind
 * readers too. */
PvColour pv_palette_get (guint place);

/* The colour at @place in the palette, made light enough for lines and text on the theme's background. */
PvColour pv_theme_get_device_colour (const PvTheme *self, guint place);

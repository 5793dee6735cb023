/* Pins as text to paste elsewhere, a line each. One for a node alone is written as one for its scope. */
#pragma once

#include "core/device/pv-pins.h"

/* @pins, an array of PvPin, as values of @option for a shell: --pin 'encoder=/device:GPU:1'. The caller frees
 * the result. */
char *pv_pins_to_options (const GArray *pins, const char *option);

/* @pins, an array of PvPin, as a Python decorator that gives each op of a graph the device of its pins.
 * The caller frees the result. */
char *pv_pins_to_python (const GArray *pins);

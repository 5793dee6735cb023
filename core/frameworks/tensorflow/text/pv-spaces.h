/* What TensorFlow takes for a space. Unlike GLib, it counts the vertical tab. */
#pragma once

#include <glib.h>

static inline gboolean
pv_is_space (char byte)
{
  return g_ascii_isspace (byte) || byte == '\v';
}

/* The first byte from @start on that is no space; @end if there is none before that. */
static inline const char *
pv_skip_spaces (const char *start, const char *end)
{
  while (start < end && pv_is_space (*start))
    start++;
  return start;
}

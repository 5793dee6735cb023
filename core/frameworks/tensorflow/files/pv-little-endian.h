#pragma once

#include <glib.h>

/* The little-endian number in the @size bytes at @at, which need not be aligned. @size is at most 8. */
static inline guint64
pv_read_little_endian (const guint8 *at, guint size)
{
  guint64 value = 0;

  while (size-- > 0)
    value = value << 8 | at[size];
  return value;
}

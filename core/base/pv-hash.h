#pragma once

#include <glib.h>
#include <string.h>

/* 2^64 divided by the golden ratio. */
#define PV_HASH_MULTIPLIER G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)

/* The hash of what @hash stands for, followed by @word. */
static inline guint64
pv_hash_mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * PV_HASH_MULTIPLIER;
  return hash ^ hash >> 29;
}

/* Eight bytes at a time: g_str_hash takes one, and was a tenth of the time to place a graph of long names. */
static inline guint
pv_hash_bytes (gconstpointer data, gsize size)
{
  const guint8 *bytes = data;
  guint64 hash = size;
  guint64 word = 0;

  for (gsize at = 0; at + sizeof word < size; at += sizeof word)
    {
      memcpy (&word, bytes + at, sizeof word);
      hash = pv_hash_mix (hash, word);
    }

  /* The last word may overlap the one before it. */
  if (size >= sizeof word)
    memcpy (&word, bytes + size - sizeof word, sizeof word);
  else
    for (gsize at = 0; at < size; at++)
      word = word << 8 | bytes[at];
  return (guint) (pv_hash_mix (hash, word) * PV_HASH_MULTIPLIER >> 32);
}

/* A GHashFunc for the names of nodes. */
static inline guint
pv_hash_name (gconstpointer name)
{
  return pv_hash_bytes (name, strlen (name));
}
